/**
 * Decides which head a signal belongs to. A signal is something that was said about a review, such
 * as an approval, a bot's 👍 or a request to review. The ledger stores what was said, and each pass
 * places it afresh, because a late webhook can change the list of heads.
 *
 * A signal that names a commit is easy to place. A 👍 names none. Suppose that you push A, then B a
 * minute later, and a 👍 appears: it may be for A. So Clearhead accepts it for B only when every
 * earlier head is quiet, which means that no review of it can still be running.
 */
import type { BotPolicy } from '../../policy/index.ts'
import type { Account } from '../inputs/account.ts'
import { type PostRecord, writtenAt } from '../inputs/records.ts'
import type { PlacementReason } from '../messages/placements.ts'
import { type Head, type Heads, isBaseChange } from './heads.ts'

/** `reviewed` is an answer that neither clears nor raises anything, from a bot with no parser. */
type SignalKind =
  | 'reviewed'
  | 'approval'
  | 'changes-requested'
  | 'clean'
  | 'findings'
  | 'progress'
  | 'unavailable'
  | 'request'

/** The head that a signal was placed on, and whether the signal counts there. */
export interface Placement {
  /** The head that the signal belongs to. If that is unknown, the head that stood at the time. */
  head: Head
  /** Whether it certainly belongs to `head`. */
  certain: boolean
  /**
   * A `counted` signal is about the current head, and a `stale` one is not. An `ambiguous` signal
   * may be about either. An `ignored` one does not count for some other reason.
   */
  status: 'counted' | 'stale' | 'ambiguous' | 'ignored'
  /** Why it has that status. */
  why: PlacementReason
}

export interface Signal extends Placement {
  kind: SignalKind
  form: 'review' | 'comment' | 'reaction' | 'check'
  by: Account
  /** See `Trust.reviewerKey`. */
  reviewerKey: string
  at: number
  /** When the post first said this. It is earlier than `at` for a summary that was edited since. */
  since: number
  record?: PostRecord
  /** For `findings`: all of the review's findings are known, and none of them blocks. */
  nonBlocking?: boolean
  /** Of an approval: it shows that a person looked at the current head. */
  byPerson?: boolean
  /** Of an approval: it is an owner's `approve` command. */
  signOff?: boolean
  /** Of a bot's approval: someone without the right told the bot to give it. */
  ordered?: boolean
  /** Of `progress`: it announces findings, and GitHub lists none. */
  empty?: boolean
  /** Of an answer that may be for an earlier base: until this time, so may another. */
  quietAt?: number
}

/** Places a post by the commit that its text names, else by the one that GitHub attached. */
export function placePost(record: PostRecord, heads: Heads, since: number): Placement | null {
  const { post, commit } = record
  const named = post.reading.sha
  if (named) return placeNamed(named, since, heads)
  if (!commit) return null

  const placement = placeNamed(commit, post.at, heads)
  if (mayHaveMoved(record, commit, heads)) {
    const why = { code: 'before-return', head: commit } as const
    return { head: heads.before(post.at), certain: false, status: 'stale', why }
  }
  const arrival = heads.firstArrival(commit)
  if (!arrival || post.kind === 'check' || post.at > arrival.at) return placement
  // After some rebases, GitHub moves an approval to the new head and keeps its date. So a review
  // dated in the very second of the push may have been moved. Only the review's own webhook, or the
  // lack of any older head, rules that out.
  const tie =
    post.at === arrival.at && (record.announced || (arrival.index === 0 && !arrival.afterGap))
  // A request for changes counts as a review round of its commit. Placing it on the previous commit
  // would lose that round.
  const objects = post.state === 'changes_requested' || post.state === 'dismissed'
  if (tie || (objects && post.at === arrival.at)) return placement
  const why = { code: 'before-known', head: commit } as const
  return { head: heads.before(post.at), certain: false, status: 'stale', why }
}

/**
 * Whether GitHub may have moved this approval to a commit that came back. Suppose that the head
 * goes from A to B, someone approves B, and A is pushed again. GitHub may now show that approval on
 * A.
 */
function mayHaveMoved({ post, announced }: PostRecord, commit: string, heads: Heads): boolean {
  if (announced || post.state !== 'approved') return false
  const since = heads.all.slice(heads.before(post.at).index)
  const away = since.findIndex((head) => head.sha !== commit && head.at <= post.at)
  const left = since[away] && (heads.firstArrival(commit)?.index ?? Infinity) < since[away].index
  return !!left && since.slice(away).some((head) => head.sha === commit)
}

/** Places a signal by the commit that it names. */
export function placeNamed(sha: string, at: number, heads: Heads): Placement {
  const head = heads.named(sha, at)
  if (!head) {
    const why = { code: 'on-replaced-head', sha, head: heads.current.sha } as const
    return { head: heads.before(at), certain: false, status: 'stale', why }
  }
  return standing(head, at, heads)
}

/**
 * Places a request or a notice by its time. A tie goes to the newer head. That is safe, because
 * such a signal is never taken for a favourable answer.
 */
export function placeByTime(at: number, heads: Heads): Placement {
  const head = heads.at(at)
  return standing(head, at === heads.reviewsSince ? at + 1 : at, heads)
}

function standing(head: Head, at: number, heads: Heads): Placement {
  const { sha, base } = heads.current
  if (!heads.covers(head.sha)) {
    const why = { code: 'on-replaced-head', sha: head.sha, head: sha } as const
    return { head, certain: true, status: 'stale', why }
  }
  if (at <= heads.reviewsSince) {
    const rewritten = heads.at(heads.reviewsSince).baseRewritten
    const moved = rewritten ? 'before-base-rewrite' : 'before-retarget'
    const code = heads.undoings.includes(heads.reviewsSince) ? 'before-undoing' : moved
    const why = { code, sha: head.sha, base } as const
    return { head, certain: true, status: 'stale', why }
  }
  return { head, certain: true, status: 'counted', why: { code: 'on-head', sha: head.sha } }
}

/**
 * Discounts a favourable signal that was given while a stack was moving, or before it led to this
 * base. An unfavourable one from that time still counts.
 */
export function unlessOfOtherChange(signal: Signal, heads: Heads): Signal {
  const { kind, status, since, nonBlocking, head } = signal
  const favourable = kind === 'approval' || kind === 'clean' || nonBlocking
  if (!favourable || status !== 'counted' || heads.crossed.length === 0) return signal
  if (heads.showedThisChange(since)) return signal
  const why = { code: 'before-retarget', sha: head.sha, base: heads.current.base } as const
  return { ...signal, status: 'stale', why, byPerson: false }
}

/**
 * An answer names a commit and no base. Suppose that a bot starts on A, and the base is changed before it
 * answers. It may have read the old diff, so its answers about A are ambiguous until that review must be over.
 * `endings` are the bot's words that end a review. One review may use several forms.
 */
export function unlessOfEarlierBase(
  signal: Signal,
  endings: Pick<Signal, 'head' | 'at' | 'form'>[],
  { all, reviewsSince }: Heads,
  { starts, timeout }: ReviewHistory,
): Signal {
  if (signal.status !== 'counted' || !isAnswer(signal)) return signal
  const isChange = (head?: Head): boolean =>
    !!head && head.at >= reviewsSince && isBaseChange(all, head)
  // A push in the second of the change may have come first, and so may the next if nothing dates it.
  const mayPrecede = (head: Head, at: number): boolean =>
    at === head.at && head.source === 'first-sight' && isChange(all[head.index - 1])
  // In a stack, `reviewsSince` may be when the parent was opened, which came first.
  const ownChange = all.some((head) => head.at === reviewsSince && isChange(head))
  const precedes = (head: Head, at: number): boolean =>
    at < reviewsSince || (ownChange && (at === reviewsSince || mayPrecede(head, at)))
  const isEarlier = ({ head, at }: { head: Head; at: number }): boolean =>
    head.sha === signal.head.sha && !isChange(head) && precedes(head, at)
  const begun = starts.filter(isEarlier).map(({ at }) => at)
  const ended = endings.filter(isEarlier)
  const timesIn = (form: Signal['form']): number =>
    new Set(ended.flatMap((one) => (one.form === form ? one.at : []))).size
  const over = ended.some(({ form }) => timesIn(form) >= begun.length)
  const quietAt = Math.max(...begun) + timeout
  if (over || signal.since >= quietAt) return signal
  return { ...signal, status: 'ambiguous', why: { code: 'maybe-earlier-base' }, quietAt }
}

export function isAnswer(
  signal: Signal,
): signal is Signal & { kind: 'clean' | 'findings' | 'reviewed' } {
  const { kind } = signal
  return kind === 'clean' || kind === 'findings' || kind === 'reviewed'
}

/**
 * What is known of one bot's reviews. A start is anything that may have set off a review, such as a
 * push or a request. `endings` lists the reviews that are known to have ended. After `timeout`
 * milliseconds, a review is taken to be over.
 */
export interface ReviewHistory {
  starts: { head: Head; at: number }[]
  endings: { sha: string; at: number }[]
  timeout: number
}

export function startsOf(
  heads: Heads,
  bot: BotPolicy,
  openedAt: number,
  requests: number[],
): ReviewHistory['starts'] {
  return [
    ...heads.all
      .filter((head) => head.index === 0 || bot.on_push)
      .map((head) => ({ head, at: Math.max(head.at, openedAt) })),
    ...requests.flatMap((at) =>
      // Within the second of a push, the review may be of any head that stood in it.
      heads.all.slice(heads.before(at).index, heads.at(at).index + 1).map((head) => ({ head, at })),
    ),
  ]
}

/**
 * Gives the time from which every head before `head` is quiet, going by what had happened at `at`.
 *
 * A commit is quiet once each of its starts has been answered by a review that ended, or once
 * the timeout has passed since its last start. For example, if A was pushed and a review was also
 * requested, one review with findings is not enough. A gap in the history always costs a full
 * timeout, because an unseen head may have started a review.
 *
 * A clean answer does not make a commit quiet. One review can post a clean comment and then a 👍,
 * and the 👍 would be mistaken for an answer about the next head. See also `withThumbs`.
 */
export function quietAt(head: Head, at: number, heads: Heads, history: ReviewHistory): number {
  const earlier = history.starts.filter((start) => start.head.index < head.index)
  const deadlines = [...new Set(earlier.map((start) => start.head.sha))].map((sha) => {
    const starts = earlier.filter((start) => start.head.sha === sha).map((start) => start.at)
    const answers = history.endings.filter((review) => review.sha === sha && review.at <= at)
    return answers.length >= starts.length ? 0 : Math.max(...starts) + history.timeout
  })
  const gaps = heads.all.filter((other) => other.afterGap && other.index <= head.index)
  return Math.max(0, ...deadlines, ...gaps.map((other) => other.at + history.timeout))
}

/**
 * Adds the reviews that ended with a 👍. One review gives at most one, so a 👍 that certainly belongs
 * to a head ends one of that head's reviews. The result may place only a later 👍, because the same
 * review can still post a clean comment. `thumbs` holds the time of each reaction.
 */
export function withThumbs(history: ReviewHistory, thumbs: number[], heads: Heads): ReviewHistory {
  const known = { ...history, endings: [...history.endings] }
  for (const at of [...new Set(thumbs)].sort((a, b) => a - b)) {
    const { head, certain } = placeUnnamed(at, heads, known)
    const starts = history.starts.flatMap((one) => (one.head.sha === head.sha ? one.at : []))
    const startedBy = (time: number): number => starts.filter((start) => start < time).length
    const ended = known.endings.filter((one) => one.sha === head.sha && one.at <= at)
    // Findings with no start between them and the 👍 may be another part of the same review.
    const besideFindings = history.endings.some(
      (one) => one.sha === head.sha && startedBy(one.at) === startedBy(at),
    )
    if (certain && ended.length < startedBy(at) && !besideFindings)
      known.endings.push({ sha: head.sha, at })
  }
  return known
}

/**
 * Places a clean answer that names no commit, such as a 👍. It is stale if it came before the head
 * arrived, and ambiguous if a review of an earlier head could still have been running.
 */
export function placeUnnamed(at: number, heads: Heads, history: ReviewHistory): Placement {
  const head = heads.before(at)
  const { oldestCovered, current } = heads
  const certain = at > head.at && quietAt(head, at, heads, history) <= at
  if (at <= oldestCovered.at) {
    const why = { code: 'before-arrival', head: current.sha } as const
    return { head, certain, status: 'stale', why }
  }
  if (quietAt(oldestCovered, at, heads, history) > at) {
    const why = { code: 'maybe-earlier-head' } as const
    return { head, certain: false, status: 'ambiguous', why }
  }
  return { head, certain: true, status: 'counted', why: { code: 'on-head', sha: head.sha } }
}

/** When a post first said what it says now. */
export function saidSince({ post, versions }: PostRecord): number {
  const { type, sha, since } = post.reading
  // A clean answer about more commits than before is a new one.
  const differs = versions.findLastIndex(
    ({ reading }) =>
      reading.type !== type || reading.sha !== sha || (type === 'clean' && reading.since !== since),
  )
  return writtenAt(versions[differs + 1] ?? post)
}
