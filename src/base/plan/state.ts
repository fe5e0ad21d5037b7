/**
 * What a base's object stores. New fields must be optional, or be filled in by `../decode.ts`.
 *
 * The line is everyone who waits to land. The train is its front: the members that have been merged,
 * in order, onto the base's tip. A run tests a prefix of the train, which is its first `length` members.
 */
import type { RedBase } from '../../core/inputs/base.ts'
import type { Dropped, Setback, TrainMode } from '../../core/messages/gates/base.ts'
import type { OwnBranch } from '../../github/base/names.ts'
import type { RunOutcome, Waiter } from '../../services/base.ts'

/** A pull request that only the base still holds. An entry is replaced, and never changed. */
export interface Entry extends Waiter {
  number: number
  head: string
  /** When it joined the line. */
  since: number
  /** When the pass that last reported it began. */
  readAt: number
  /** It failed on this tip while the tip was failing too, so others go first. A higher `turn` is further back. */
  late?: { tip: string; turn: number }
  /** It conflicts with the train up to this head, and waits until that has left the train. */
  behind?: string
  dropped?: Dropped
  /** The key of the view that it last got, or was woken to get. */
  told?: string
}

/** What the train remembers of a head, even when its pull request leaves the line. */
export interface HeadRecord {
  at: number
  /** It was in a run that failed, so it needs one that passes. */
  failed?: true
  /** Why it is kept off the train. */
  setback?: Setback
  /** Another pull request calls an owner about the same setback. */
  ownerKnows?: boolean
  /** The base's tip when the setback came. */
  tip?: string
  /** When the setback ends by itself. */
  until?: number
  /** How many times its train has stalled, and how many times in a row its branch was tampered with. */
  stalls?: number
  tampered?: number
  /** The key of the last `retry` command that ended its setback. */
  retriedBy?: string
}

export interface Member {
  number: number
  head: string
  /** The tree that the base must have once it has landed. Unset until it has been merged. */
  tree?: string
  /** No run reaches past it. */
  alone?: boolean
}

/** What a run's members ask of its results. `Candidate` describes each field. */
export type Demands = Required<Pick<Waiter, 'side' | 'ran' | 'scopeChecks' | 'outside'>> &
  Pick<Waiter, 'idle'>
export const NO_DEMANDS: Demands = { side: [], ran: [], scopeChecks: [], outside: [] }

export interface Run {
  id: number
  /** Each landing makes it one less. At 0, the run tests the base's own tree. */
  length: number
  /** Those that it was built with, some of which may have landed. A control run has none. */
  members: Member[]
  /** `stalled`: a check never reported or was skipped, so another try would not help. */
  phase: 'building' | 'testing' | 'passed' | 'failed' | 'stalled' | 'landed'
  /** When its CI began, and when it was seen to pass. */
  since: number
  endedAt?: number
  /** The commit that CI tests, and its tree. A lone member that contains the tip has none. */
  commit?: string
  tree?: string
  /** GitHub confirmed that its branch exists. */
  published?: true
  /** Kept here, since a member's entry goes when it lands. */
  demands: Demands
  /** Of a control run: the checks that it is to try. */
  asks?: string[]
  /** Once it has passed: the checks that really succeeded. */
  succeeded?: string[]
  /** Once it has stalled: what its members are told. */
  setback?: Setback
  /** A member has landed on the strength of this run. */
  begun?: true
}

/** One try of a prefix that did not pass. It outlasts its run. */
export interface Failure {
  run: number
  length: number
  kind: 'failed' | 'timeout' | 'cancelled'
  /** The checks, those of them that are jobs of Actions, and a key for each of their results. */
  names: string[]
  actions: string[]
  results: string[]
  url: string | null
  /** When the try began, and when it was seen to fail. */
  from: number
  at: number
}

/** Every member is in a run, or in a prefix that has failed. */
export interface Train {
  members: Member[]
  runs: Run[]
  failures: Failure[]
}

/** Without the train, it is one pull request's turn, and begins at `landing`. */
export interface Landing {
  /** 0 for a mere turn. */
  run: number
  phase: 'rereading' | 'landing'
  /** When the phase began, or the last member landed. */
  since: number
  /** Those that have yet to land. */
  members: Member[]
  /** The pull request whose turn it is asked to land on an old read, and was made to wait for a new one. */
  reread?: true
}

/** The base's tip fails with nobody on it, so CI is down or the base is red. */
export interface Outage {
  names: string[]
  url: string | null
  /** How many times in a row that was found, when it last was, and when the line tries again. */
  count: number
  at: number
  until: number
  /** The one pull request that calls an owner. */
  caller: number
}

/** A merge call that may be under way. While there is one, nobody else may land. */
export interface MergeCall {
  number: number
  head: string
  run: number
  at: number
  tip: string
  expected?: string
  merged?: { commit: string | null }
}

/** What the last read of GitHub showed. */
interface Known {
  at: number
  tip: string
  url: string
  policy: string
  train: TrainMode
  longLived: boolean
  /** The policy's `batch`, `parallel` and `timeout_minutes`, the last in milliseconds. */
  size: number
  parallel: number
  timeout: number
  pauses: boolean
  /** When the freezes end: null if there is none, and `MAX_SAFE_INTEGER` if one has no end. */
  frozenUntil: number | null
}

export interface Health {
  /** Each check whose newest finished result is a failure, with the commit of that result. */
  failing: Record<string, string>
  merges: string[]
  hidden?: true
  /** None of the commits that were read has a finished result. */
  untried?: true
}

/** What must be told to others, and is kept until it has been. */
export type News =
  | { kind: 'health'; red: boolean; key: string; names: string[]; merges: string[] }
  | { kind: 'flake'; tree: string; checks: { name: string; actions: boolean }[] }
  | {
      kind: 'landing'
      number: number
      batch: number
      sha: string
      commit: string
      expected: string
      found: string
    }

export interface BaseState {
  entries: Map<number, Entry>
  heads: Record<string, HeadRecord>
  known: Known | null
  health: Health
  /** Each recent change of the base while it was red, or to green, oldest first. Merges are judged by it. */
  redHistory: { at: number; red: RedBase | null }[]
  /** The tip that the train and the landing rest on, the tips before its latest landings, and when it moved. */
  tip: { sha: string; earlier: string[]; since: number }
  train: Train
  /** Those who are asked whether they are still cleared, before they join the train. */
  boarding: { since: number; members: Member[] } | null
  landing: Landing | null
  /** How many runs there have been, when the newest began, and how long the last one that passed took. */
  runCount: number
  lastRunAt: number
  runTakes: number | null
  outage: Outage | null
  /** How many times in a row others moved the base under a run, and the latest who did. */
  moves: { count: number; by: string[]; caller: number } | null
  /** Who made the latest pushes to the base, as webhooks told. */
  pushers: { sha: string; login: string }[]
  /** Until then runs go one at a time, because they cancelled each other. */
  oneAtATimeUntil: number
  /** The commit that a landing left between two members of a run. */
  untestedTip: string | null
  call: MergeCall | null
  recent: { id: number; members: number[]; outcome: RunOutcome; url: string | null; at: number }[]
  /**
   * The branches that may exist. One whose creation was not confirmed may still appear until `doubtUntil`,
   * and is Clearhead's only if it points at the commit in `unconfirmed`.
   * No branch is deleted before its `doubtUntil`, and `failures` counts the deletions that failed.
   */
  branches: {
    name: OwnBranch
    run: number
    doubtUntil: number
    unconfirmed?: string
    createdAt?: number
    failures?: number
  }[]
  /** Until then GitHub seems to want branches up to date, under a rule that Clearhead cannot read. */
  strictUntil: number
  updates: { number: number; since: number; priority: boolean; minutes: number }[]
  turn: { number: number; until: number } | null
  /** When GitHub must next be read, and when the latest reason to read it came. */
  readAt: number | null
  askedAt: number
  /** When a webhook last told of a failure, or a read proved too old to land on. Either voids the permit to land. */
  doubtAt: number
  /** The failures that webhooks told of, and that GitHub's API has not shown yet. */
  unshown: { sha: string; name: string; at: number }[]
  /** When a pull request last showed another policy than this object knew. */
  policyDoubtAt: number
  /** After how many reads in a row one did. */
  policyDoubts: number
  wakes: number[]
  news: News[]
  /** Reading and building, telling the news, and waking each back off by themselves, so that one's failure stops no other. */
  failures: number
  problem: string | null
  retryAt: number
  tellFailures: number
  tellRetryAt: number
  wakeFailures: number
  wakeRetryAt: number
  /** The pull requests whose last wake failed. Only these wait for `wakeRetryAt`. */
  unreached: number[]
}

export function emptyState(): BaseState {
  return {
    entries: new Map(),
    heads: {},
    known: null,
    health: { failing: {}, merges: [] },
    redHistory: [],
    tip: { sha: '', earlier: [], since: 0 },
    train: { members: [], runs: [], failures: [] },
    boarding: null,
    landing: null,
    runCount: 0,
    lastRunAt: 0,
    runTakes: null,
    outage: null,
    moves: null,
    pushers: [],
    oneAtATimeUntil: 0,
    untestedTip: null,
    call: null,
    recent: [],
    branches: [],
    strictUntil: 0,
    updates: [],
    turn: null,
    readAt: null,
    askedAt: 0,
    doubtAt: 0,
    unshown: [],
    policyDoubtAt: 0,
    policyDoubts: 0,
    wakes: [],
    news: [],
    failures: 0,
    problem: null,
    retryAt: 0,
    tellFailures: 0,
    tellRetryAt: 0,
    wakeFailures: 0,
    wakeRetryAt: 0,
    unreached: [],
  }
}

/** Gives the state that `change` makes of a copy, and leaves the given state as it was. */
export function changed(
  { entries, ...rest }: BaseState,
  change: (draft: BaseState) => void,
): BaseState {
  const draft = { ...structuredClone(rest), entries: new Map(entries) }
  change(draft)
  return draft
}

export function updateEntry({ entries }: BaseState, number: number, fields: Partial<Entry>): void {
  const entry = entries.get(number)
  if (entry) entries.set(number, { ...entry, ...fields })
}

export function readBy(state: BaseState, at: number, now: number): void {
  state.readAt = Math.min(state.readAt ?? Infinity, at)
  state.askedAt = now
}

/** A read that succeeds proves nothing about building, so failures count on until the run has its branch. */
export function noteSuccess(state: BaseState): void {
  const lacksBranch = ({ phase, published }: Run): boolean =>
    !published && (phase === 'building' || phase === 'testing')
  state.retryAt = 0
  if (state.boarding || state.train.runs.some(lacksBranch)) return
  Object.assign(state, { failures: 0, problem: null })
}

export function runUrl({ known }: BaseState, commit: string | undefined): string | null {
  return known && commit ? `${known.url}/commit/${commit}/checks` : null
}
