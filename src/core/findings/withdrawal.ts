/**
 * Says what a source's later review is worth. If the finding's file has changed, any clean review
 * ends the finding. If not, the author is only disputing it, and that takes more.
 */
import { botNamed, REVIEWERS } from '../../reviewers/index.ts'
import type { Severity } from '../../reviewers/types.ts'
import type { Signal } from '../heads/attribution.ts'
import type { Comparisons } from '../heads/comparisons.ts'
import type { Heads } from '../heads/heads.ts'
import { type Account, isApp } from '../inputs/account.ts'
import type { Trust } from '../trust/trust.ts'

export interface WithdrawalContext {
  trust: Trust
  heads: Heads
  comparisons: Comparisons
  approvalsByPerson: Signal[]
}

interface Disputed {
  by: Account
  at: number
  severity: Severity
}

/**
 * `partial`: the source has reviewed only the newer commits. `needs-person`: a bot has taken back its
 * critical finding about code that did not change, which may be chance, or it never repeats a finding.
 */
export type Withdrawal = 'withdrawn' | 'none' | 'partial' | 'needs-person'

/** Whether a signal says, for a known head, that its reviewer has no objection. */
export function isClearance(signal: Signal): boolean {
  return (
    signal.certain &&
    (signal.kind === 'approval' || signal.kind === 'clean' || !!signal.nonBlocking)
  )
}

/** `reviews` are the source's, and would end the finding if its file had changed. */
export function withdrawalOf(
  finding: Disputed,
  reviews: Signal[],
  c: WithdrawalContext,
): Withdrawal {
  if (reviews.length === 0) return 'none'
  if (!reviews.some((review) => isOfWholeChange(review, c.heads))) return 'partial'
  return outlastsReview(finding, c) ? 'needs-person' : 'withdrawn'
}

/** Whether a clean review of the unchanged file would still leave it to a person. */
export function outlastsReview(finding: Disputed, c: WithdrawalContext): boolean {
  const bot = botNamed(finding.by.login)
  const saysNothing = !!bot && REVIEWERS[bot].neverRepeats && !isVouchedFor(finding, c)
  return saysNothing || needsPerson(finding, c)
}

export function needsPerson(finding: Disputed, c: WithdrawalContext): boolean {
  const { by, severity } = finding
  return isMachine(by, c.trust) && severity === 'critical' && !isVouchedFor(finding, c)
}

/** An agent that reviews under an account of its own is a bot in all but name. */
export function isMachine(account: Account, trust: Trust): boolean {
  return isApp(account) || trust.isAgent(account)
}

function isVouchedFor({ at }: Disputed, c: WithdrawalContext): boolean {
  return c.approvalsByPerson.some((one) => one.at > at)
}

/** A review of the whole change starts at a commit of the base, and not at an earlier head. */
function isOfWholeChange({ record, kind }: Signal, heads: Heads): boolean {
  const since = record?.post.reading.since
  return kind === 'approval' || !since || !heads.all.some(({ sha }) => sha.startsWith(since))
}
