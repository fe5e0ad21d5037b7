/** Which head a signal belongs to. Signals are stored raw and attributed afresh on every pass. */
import type { BotPolicy } from '../../policy/index.ts'
import type { Account } from '../inputs/account.ts'
import { type PostRecord, writtenAt } from '../inputs/records.ts'
import type { PlacementReason } from '../messages/placements.ts'
import type { Head, Heads } from './heads.ts'

export type SignalKind =
  'approval' | 'changes-requested' | 'clean' | 'findings' | 'progress' | 'unavailable' | 'request'

export interface Placement {
  /** The head that it belongs to, or else the one that stood at the time. */
  head: Head
  /** Whether it certainly belongs to `head`. */
  certain: boolean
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
  /** When it first said this. Earlier than `at` for a summary that was edited since. */
  since: number
  record?: PostRecord
  /** Of `findings`: all of them are known, and none blocks. */
  nonBlocking?: boolean
  /** Of an approval: it shows that a person looked at the current head. */
  byPerson?: boolean
  /** Of an approval: it is an owner's `approve` command. */
  signOff?: boolean
  /** Of a bot's approval: someone without the right told the bot to give it. */
  ordered?: boolean
  /** Of `progress`: it announces findings, and GitHub lists none. */
  empty?: boolean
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
  // GitHub moves an approval to the new head after some rebases, and keeps its date. Within the
  // second of the push, only the review's own webhook or the lack of an older head rules that out.
  const tie = post.at === arrival.at && (record.announced || (arrival.index === 0 && !arrival.gap))
  // A request for changes is a round of its commit, and giving it to the one before would lose it.
  const objects = post.state === 'changes_requested' || post.state === 'dismissed'
  if (tie || (objects && post.at === arrival.at)) return placement
  const why = { code: 'before-known', head: commit } as const
  return { head: heads.before(post.at), certain: false, status: 'stale', why }
}

/** A commit that returns can draw in an approval that was given while it was away. */
function mayHaveMoved({ post, announced }: PostRecord, commit: string, heads: Heads): boolean {
  if (announced || post.state !== 'approved') return false
  const since = heads.all.slice(heads.before(post.at).index)
  const away = since.findIndex((head) => head.sha !== commit && head.at <= post.at)
  const left = since[away] && (heads.firstArrival(commit)?.index ?? Infinity) < since[away].index
  return !!left && since.slice(away).some((head) => head.sha === commit)
}

export function placeNamed(sha: string, at: number, heads: Heads): Placement {
  const head = heads.named(sha, at)
  if (!head) {
    const why = { code: 'on-replaced-head', sha, head: heads.current.sha } as const
    return { head: heads.before(at), certain: false, status: 'stale', why }
  }
  return standing(head, at, heads)
}

/** Places a request or a notice by its time. A tie goes to the newer head, which it can only hold. */
export function placeByTime(at: number, heads: Heads): Placement {
  const head = heads.at(at)
  return standing(head, at === heads.retargetedAt ? at + 1 : at, heads)
}

function standing(head: Head, at: number, heads: Heads): Placement {
  const { sha, base } = heads.current
  if (!heads.covers(head.sha)) {
    const why = { code: 'on-replaced-head', sha: head.sha, head: sha } as const
    return { head, certain: true, status: 'stale', why }
  }
  if (at <= heads.retargetedAt) {
    const why = { code: 'before-retarget', sha: head.sha, base } as const
    return { head, certain: true, status: 'stale', why }
  }
  return { head, certain: true, status: 'counted', why: { code: 'on-head', sha: head.sha } }
}

/** What may have started a bot's reviews, and which of them ended in findings. */
export interface Workload {
  starts: { head: Head; at: number }[]
  findings: { sha: string; at: number }[]
  timeout: number
}

export function startsOf(
  heads: Heads,
  bot: BotPolicy,
  openedAt: number,
  requests: number[],
): Workload['starts'] {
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
 * When every head before `head` is quiet, going by what had happened at `at`. A clean answer quiets
 * nothing: one review can give a comment and then a 👍, and the second would pass for a new answer.
 */
export function quietAt(head: Head, at: number, heads: Heads, load: Workload): number {
  const earlier = load.starts.filter((start) => start.head.index < head.index)
  const deadlines = [...new Set(earlier.map((start) => start.head.sha))].map((sha) => {
    const starts = earlier.filter((start) => start.head.sha === sha).map((start) => start.at)
    const answers = load.findings.filter((review) => review.sha === sha && review.at <= at)
    return answers.length >= starts.length ? 0 : Math.max(...starts) + load.timeout
  })
  const gaps = heads.all.filter((other) => other.gap && other.index <= head.index)
  return Math.max(0, ...deadlines, ...gaps.map((gap) => gap.at + load.timeout))
}

/** Places a clean answer that names no commit. */
export function placeUnnamed(at: number, heads: Heads, load: Workload): Placement {
  const head = heads.before(at)
  const { anchor, current } = heads
  const certain = at > head.at && quietAt(head, at, heads, load) <= at
  if (at <= anchor.at) {
    const why = { code: 'before-arrival', head: current.sha } as const
    return { head, certain, status: 'stale', why }
  }
  if (quietAt(anchor, at, heads, load) > at) {
    const why = { code: 'maybe-earlier-head' } as const
    return { head, certain: false, status: 'ambiguous', why }
  }
  return { head, certain: true, status: 'counted', why: { code: 'on-head', sha: head.sha } }
}

/** When a post first said what it says now. */
export function saidSince({ post, versions }: PostRecord): number {
  const differs = versions.findLastIndex(
    ({ reading }) => reading.type !== post.reading.type || reading.sha !== post.reading.sha,
  )
  return writtenAt(versions[differs + 1] ?? post)
}
