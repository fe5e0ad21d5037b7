/** What a base's object stores. New fields must be optional. */
import type { RedBase } from '../../core/inputs/base.ts'
import type { Dropped, Setback, TrainMode } from '../../core/messages/gates/base.ts'
import type { OwnBranch } from '../../github/base/names.ts'
import type { BatchOutcome, BatchPhase, Waiter } from '../../services/base.ts'

/** A pull request that only the base still holds. An entry is replaced, and never changed. */
export interface Entry extends Waiter {
  number: number
  head: string
  /** When it joined the line. */
  since: number
  /** When the pass that last reported it began. */
  readAt: number
  /** After a batch is halved, each half stays together. */
  group?: string
  /** It failed on this tip while the tip was failing too, so others go first. */
  lateAt?: string
  dropped?: Dropped
  /** The key of the view that it last got, or was woken to get. */
  told?: string
}

/** What the train remembers of a head, even when its pull request leaves the line. */
export interface HeadRecord {
  at: number
  /** It was in a batch that failed. */
  failed?: true
  setback?: Setback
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
  /** The tree that the base must have once it has landed. */
  tree?: string
}

/** Without the train, a batch is one pull request's turn to land, and begins at `landing`. */
export interface Batch {
  /** 0 for a mere turn. */
  id: number
  phase: BatchPhase
  /** When the phase began, or the last member landed. */
  since: number
  members: Member[]
  /** How many of them have landed. */
  landed: number
  /** The tip that the next member lands on, and the one before the last landing. */
  tip: string
  before?: string
  /** The commit that CI tests. A lone member that contains the tip has none. */
  commit?: string
  /** GitHub confirmed that the train's branch exists. */
  published?: true
  /** The pull request whose turn it is asked to land on an old read, and was made to wait for a new one. */
  reread?: true
}

/** A merge call that may be under way. While there is one, nobody else may land. */
export interface MergeCall {
  number: number
  head: string
  batch: number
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
  size: number
  pauses: boolean
  /** When the freezes end: null if there is none, and `MAX_SAFE_INTEGER` if one has no end. */
  frozenUntil: number | null
}

export interface Health {
  /** Each check whose newest finished result is a failure, with the commit of that result. */
  failing: Record<string, string>
  merges: string[]
  hidden?: true
}

/** What must be told to others, and is kept until it has been. */
export type News =
  | { kind: 'health'; red: boolean; key: string; names: string[]; merges: string[] }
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
  marks: Record<string, HeadRecord>
  known: Known | null
  health: Health
  /** Each recent change of the base while it was red, or to green, oldest first. Merges are judged by it. */
  redHistory: { at: number; red: RedBase | null }[]
  /** How many batches there have been. */
  batches: number
  batch: Batch | null
  call: MergeCall | null
  recent: { id: number; members: number[]; outcome: BatchOutcome; url: string | null; at: number }[]
  /**
   * The branches that may exist. One whose creation was not confirmed may still appear until `doubtUntil`,
   * and is Clearhead's only if it points at the commit in `unconfirmed`.
   * No branch is deleted before its `doubtUntil`, and `failures` counts the deletions that failed.
   */
  branches: {
    name: OwnBranch
    batch: number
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
    marks: {},
    known: null,
    health: { failing: {}, merges: [] },
    redHistory: [],
    batches: 0,
    batch: null,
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

/** A read that succeeds proves nothing about building, so failures count on until the batch has its branch. */
export function noteSuccess(state: BaseState): void {
  const { batch } = state
  state.retryAt = 0
  if (batch?.id && batch.phase !== 'landing' && !batch.published) return
  Object.assign(state, { failures: 0, problem: null })
}

export function runUrl({ known }: BaseState, commit: string | undefined): string | null {
  return known && commit ? `${known.url}/commit/${commit}/checks` : null
}
