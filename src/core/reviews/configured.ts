/**
 * Reads the answers of a bot that has no parser. Its prose proves nothing, so it has answered when
 * it submits a review or its check finishes, and it clears only by an approval or a SHIP verdict.
 */

import type { Policy } from '../../policy/index.ts'
import type { Basics } from '../basics.ts'
import { placePost, type Signal } from '../heads/attribution.ts'
import type { PostRecord } from '../inputs/records.ts'
import type { Trust } from '../trust/trust.ts'

type Context = Pick<Basics, 'heads' | 'trust' | 'records'>

/** `signals` is what the rules for every bot made of `own`, the bot's posts. */
export function withPlainAnswers(signals: Signal[], own: PostRecord[], context: Context): Signal[] {
  // A comment that names no commit raises its findings, but answers for no head.
  const kept = signals.filter((s) => s.kind !== 'findings' || s.form !== 'comment' || s.certain)
  const understood = new Set(kept.map(({ record }) => record?.key))
  return [
    ...kept.map((s) => (s.nonBlocking ? { ...s, nonBlocking: approves(s, context.trust) } : s)),
    ...plainAnswers(own, context).filter(({ record }) => !understood.has(record?.key)),
  ]
}

function approves({ record, head }: Signal, trust: Trust): boolean {
  const post = record?.post
  if (!post || post.state === 'dismissed') return false
  const says = post.state === 'approved' || post.reading.type === 'clean'
  return says && !trust.orderedApproval(post.author, post.at, head.at)
}

/** One signal for each review and finished check, whatever it says. */
function plainAnswers(posts: PostRecord[], { heads, trust }: Context): Signal[] {
  const reviewsWith = (kind: string): Set<number | undefined> =>
    new Set(posts.flatMap(({ post }) => (post.kind === kind ? [post.review] : [])))
  const [opening, replying] = [reviewsWith('inline'), reviewsWith('reply')]
  return posts.flatMap((record): Signal | [] => {
    const { kind, id, author: by, at, comments, state } = record.post
    if (!record.live || (kind !== 'review' && kind !== 'check')) return []
    // GitHub wraps each reply in an empty review of the current head.
    if (state === 'commented' && replying.has(id) && !opening.has(id)) return []
    const placement = placePost(record, heads, at)
    if (!placement) return []
    const base = { ...placement, by, reviewerKey: trust.reviewerKey(by), at, since: at, record }
    // GitHub can list a review before its threads.
    const whole = !comments || opening.has(id) || replying.has(id)
    return { ...base, form: kind, kind: whole ? 'reviewed' : 'progress' }
  })
}

/**
 * Drops the plain answers that only follow another answer. A bot may approve and then finish its
 * check, and the check must not take the approval's place. `sorted` is oldest first.
 */
export function withoutAfterwords(sorted: Signal[]): Signal[] {
  let answered = false
  return sorted.filter(({ kind, status, record }) => {
    if (status !== 'counted') return true
    const neutral = (record?.post.state ?? 'commented') === 'commented'
    if (kind === 'reviewed' && neutral && answered) return false
    answered = kind === 'clean' || kind === 'findings'
    return true
  })
}

/** Under `review.other_bots: block`, an App's review of a later head ends its findings that have no thread. */
export function otherAppSignals(policy: Policy, context: Context): Signal[] {
  if (policy.review.other_bots !== 'block') return []
  const { records, trust } = context
  const theirs = [...records.values()].filter(({ post }) => trust.isUnnamedApp(post.author))
  return plainAnswers(theirs, context).filter(({ kind }) => kind === 'reviewed')
}
