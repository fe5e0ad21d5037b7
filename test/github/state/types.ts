// Times are milliseconds; only what goes on the wire is cut to seconds. Every `id` comes from one
// counter, so ids order records of different kinds even when the clock stands still.
import type { Call, Faults } from './faults.ts'
import type { PullState, QueueEntry } from './pull-types.ts'
import type { Quirks } from './quirks.ts'

export type * from './pull-types.ts'
export type { Quirks }

export interface Account {
  id: number
  login: string
  type: 'User' | 'Bot' | 'Organization'
  deleted?: boolean
}

export interface App {
  id: number
  slug: string
  bot: Account
}

export interface Installation {
  id: number
  account: Account
  createdAt: number
  suspendedAt?: number
  removed?: boolean
  permissions: Record<string, 'read' | 'write' | undefined>
  /** The webhook events that the App subscribes to. */
  events: string[]
  teams: Map<string, string[]>
  faults: Faults
}

export interface Change {
  path: string
  status: 'added' | 'modified' | 'removed' | 'renamed'
  additions: number
  deletions: number
  previousPath?: string
  text: string
}

export type Tree = Map<string, string>

export interface Commit {
  sha: string
  parents: Commit[]
  changes: Change[]
  tree: Tree
  message: string
  author: Account
  committer: Account
  date: number
  verified: boolean
}

export interface Push {
  id: number
  branch: string
  before: string
  after: string
  by: Account
  at: number
  visibleAt: number
  type:
    | 'push'
    | 'force_push'
    | 'branch_creation'
    | 'branch_deletion'
    | 'pr_merge'
    | 'merge_queue_merge'
}

export type Role = 'admin' | 'maintain' | 'write' | 'triage' | 'read' | 'none'
export type MergeMethod = 'squash' | 'merge' | 'rebase'

export interface Rules {
  id: number
  kind: 'ruleset' | 'classic'
  /** A name, a pattern such as `clearhead/**`, or `~ALL`. */
  branch: string
  required: { name: string; appId?: number }[]
  strict?: boolean
  approvals?: number
  /** One of these logins must approve. */
  codeOwners?: string[]
  dismissStale?: boolean
  resolveThreads?: boolean
  /** Only listed accounts may push to the branch, and the App is not among them. */
  restrictPushes?: boolean
  /** Nobody may create such a branch through the API. */
  restrictCreations?: boolean
  /** Every commit that a push adds must have a verified signature. */
  signatures?: boolean
  /** Without this, nobody may delete such a branch through the API. */
  deletable?: boolean
  methods?: MergeMethod[]
  queue?: 'ALLGREEN' | 'HEADGREEN'
}

export interface Suite {
  id: number
  sha: string
  app: App
  workflow?: { id: number; name: string; event: string }
  /** The branch whose push or pull request started it. Default: a branch with that commit. */
  branch?: string
  /** The fork whose pull request started this workflow run. */
  fork?: RepoState
  createdAt: number
  updatedAt: number
  /** What a test said of the suite. Without it, the suite's state follows from its runs. */
  stated?: SuiteState
  /** Who asked through the API for each re-run of its failed jobs. */
  reruns?: Account[]
}

export interface SuiteState {
  status: string
  conclusion: string | null
}

export interface CheckRun {
  id: number
  suite: Suite
  name: string
  status: string
  conclusion: string | null
  title?: string
  summary?: string
  text?: string
  externalId?: string
  detailsUrl?: string
  annotations?: { path: string; line: number; message: string; level?: string }[]
  /** Of an Actions job. A step ends with the job, unless it says when. */
  steps?: { name: string; conclusion: string; completedAt?: number }[]
  /** What the storage host serves. A function gives a stream, for a log too large to hold. */
  log?: string | { expired: true } | (() => ReadableStream<Uint8Array>)
  startedAt: number
  completedAt?: number
  pendingUntil?: number
}

export interface Status {
  id: number
  sha: string
  context: string
  state: string
  description?: string
  targetUrl?: string
  by: Account
  at: number
}

export interface Issue {
  id: number
  number: number
  title: string
  body: string
  author: Account
  labels: string[]
  state: 'open' | 'closed'
  createdAt: number
  updatedAt: number
  closedAt?: number
}

export interface RepoState {
  id: number
  owner: Account
  name: string
  private: boolean
  defaultBranch: string
  createdAt: number
  installation?: Installation
  /** The installation exists, but no longer covers this repository. */
  deselected?: boolean
  parent?: RepoState
  branches: Map<string, Commit>
  pushes: Push[]
  /** Until when the API denies each branch that it has just created. */
  unseenBranches: Map<string, number>
  roles: Map<string, Role>
  methods: MergeMethod[]
  rules: Rules[]
  quirks: Quirks
  suites: Suite[]
  checkRuns: CheckRun[]
  statuses: Status[]
  pulls: PullState[]
  issues: Issue[]
  /** Hears of each push to a branch, and of each new head of a pull request. */
  ci?: {
    onPush(branch: string, commit: Commit): void
    onHead(pull: PullState): void
    onRerun?(suite: Suite): void
  }
}

export interface Delivery {
  id: bigint
  guid: string
  event: string
  action: string | null
  body: string
  installation?: Installation
  repo?: RepoState
  at: number
  redelivery: boolean
  /** Unset until it has been tried; 0 if it never arrived. */
  status?: number
}

/** A reply or a webhook, named as the OpenAPI descriptions name it. */
export type Sample =
  | { method: string; route: string; status: number; body: unknown }
  | { event: string; action: string | null; body: unknown }

export interface Host {
  now(): number
  sleep(ms: number): Promise<void>
  deliver(request: Request): Promise<{ status: number }> | { status: number }
  inspect?(sample: Sample): void
}

export interface Hub {
  host: Host
  counter: number
  app: App
  apps: Map<string, App>
  accounts: Map<string, Account>
  installations: Installation[]
  repos: RepoState[]
  /** By lower-case `owner/name`, former names included. */
  repoNames: Map<string, RepoState>
  commits: Map<string, Commit>
  pulls: Map<string, PullState>
  queue: QueueEntry[]
  /** A fine-grained personal token cannot read check runs. */
  tokens: Map<
    string,
    { account: Account; installation?: Installation; expiresAt: number; fineGrained?: boolean }
  >
  faults: Faults
  calls: Call[]
  outbox: Delivery[]
  deliveries: Delivery[]
  background: Set<Promise<unknown>>
  /** Requests that the simulator cannot answer, and its own crashes. */
  problems: string[]
}
