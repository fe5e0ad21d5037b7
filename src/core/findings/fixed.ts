/**
 * `resolve_fixed`: once a bot clears a later head, Clearhead resolves that bot's earlier threads.
 * This file picks those threads. Clearhead has no right of its own to end a finding, so `open.ts`
 * checks the condition again in every pass.
 */

import type { Basics } from '../basics.ts'
import type { Signal } from '../heads/attribution.ts'
import { isApp } from '../inputs/account.ts'
import { factsOf } from '../inputs/facts.ts'
import { isOwnText } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import { changedAfter, type Finding, isBlocking, unfixedHeads } from './raised.ts'
import type { Threads } from './threads.ts'

interface Context extends Basics {
  raised: Finding[]
  threads: Threads
  bots: { name: string; clears: boolean; signal: Signal | null }[]
}

const MAX_ATTEMPTS = 3

/** The threads that Clearhead is to resolve now. */
export function fixedThreads(c: Context): number[] {
  const { policy, snapshot, heads, trust, threads } = c
  if (policy.mode === 'observe' || snapshot.pull.state !== 'open') return []
  return c.bots.flatMap(({ name, clears, signal }) => {
    if (!policy.bots[name]?.resolve_fixed || !clears || !signal || !trust.mayClear(name)) return []
    const fixed = (finding: Finding): boolean =>
      finding.reviewerKey === name &&
      signal.since > finding.at &&
      (isBlocking(finding)
        ? changedAfter(finding, finding.path, c)
        : !unfixedHeads(finding, heads).some((sha) => heads.covers(sha)))
    const unfixed = new Set(c.raised.filter((one) => !fixed(one)).map(({ thread }) => thread))
    return c.raised.flatMap((finding) => {
      const { thread, record } = finding
      if (!thread || record.post.kind !== 'inline' || !record.live || unfixed.has(thread)) return []
      const open = threads.get(thread)?.resolved === false
      return open && mayTry(thread, c) && !isContested(finding, Infinity, c, threads) ? thread : []
    })
  })
}

/** A request that may have worked is not repeated later, since a person may have reopened the thread. */
function mayTry(thread: number, { ledger, now }: Context): boolean {
  const attempts = factsOf(ledger.facts, 'resolve').filter((fact) => fact.thread === thread)
  const failures = factsOf(ledger.facts, 'resolve-failure')
  return (
    attempts.length < MAX_ATTEMPTS &&
    attempts.every(({ key }, nth) =>
      failures.some(
        ({ attempt, retryUntil }) =>
          attempt === key && (now < retryUntil || nth < attempts.length - 1),
      ),
    )
  )
}

/** Whether Clearhead resolved the finding's thread. GitHub does not always name an App that did. */
export function isResolvedByUs(finding: Finding, c: Basics, threads: Threads): boolean {
  const { by } = threads.resolution(finding)
  if (by) return c.trust.isUs(by)
  return factsOf(c.ledger.facts, 'resolve').some(({ thread }) => thread === finding.thread)
}

/**
 * Whether the thread was ever reopened, or a reviewer wrote in it until `until`. Clearhead cannot
 * tell agreement from objection in prose, so any reply leaves the thread to people.
 */
export function isContested(
  { thread, reviewerKey }: Finding,
  until: number,
  { records, trust, snapshot }: Basics,
  threads: Threads,
): boolean {
  if (!thread || threads.reopenedAt(thread) > 0 || threads.get(thread)?.truncated) return true
  const objects = ({ author, at }: Post): boolean => {
    if (trust.reviewerKey(author) === reviewerKey || author.id === snapshot.pull.author.id)
      return false
    // A person who objected and then pushed has still objected.
    if (isApp(author) || trust.isAgent(author)) return !trust.onAuthorsSide(author)
    return !trust.isOutsider(author) || trust.mayRequestChanges(author, at)
  }
  return [...records.values()].some(({ versions, post }) => {
    if (post.thread !== thread || post.at > until) return false
    return post.kind === 'inline' ? !isOwnText(post) : versions.some(objects)
  })
}
