/**
 * Decides which findings are still open. A finding can be open although GitHub shows it as closed,
 * for example when the author resolved its thread and pushed no fix. A push is a fix only if it
 * changed the finding's file, or for a finding with no file, anything at all.
 */

import { botNamed, REVIEWERS } from '../../reviewers/index.ts'
import { SEVERITIES } from '../../reviewers/types.ts'
import type { Basics } from '../basics.ts'
import type { Signal } from '../heads/attribution.ts'
import type { Head } from '../heads/heads.ts'
import { isApp } from '../inputs/account.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { isReleased } from '../inputs/obstacle.ts'
import { tamperKey, writtenAt } from '../inputs/records.ts'
import { isContested, isResolvedByUs } from './fixed.ts'
import {
  changedAfter,
  type Finding,
  isBlocking,
  isTamperingReleased,
  retractedFindings,
  unfixedHeads,
} from './raised.ts'
import { versionsThatCount } from './tampering.ts'
import type { Threads } from './threads.ts'
import {
  isClearance,
  isMachine,
  needsPerson,
  type Withdrawal,
  type WithdrawalContext,
  withdrawalOf,
} from './withdrawal.ts'

export interface OpenFinding extends Finding {
  /**
   * Why the finding is open. `thread`: its thread is unresolved. `unthreaded`: it has no thread,
   * and no later review has replaced it. `rebutted`: the author's side resolved it without a fix.
   * `resolved-by-other`: someone without the right resolved it. `deleted`: its comment is gone.
   * `needs-person`: see `Withdrawal`.
   */
  openAs: 'thread' | 'unthreaded' | 'rebutted' | 'resolved-by-other' | 'deleted' | 'needs-person'
  obstacle: Obstacle | null
  /** What its source's later reviews come to. For an open thread, that is if it were resolved. */
  withdrawal: Withdrawal
}

interface Context extends Basics, WithdrawalContext {
  raised: Finding[]
  signals: Signal[]
  /** Judge each finding on the code that it was raised on, as if nothing had been pushed since. */
  unpushed?: boolean
}

export function openFindings(c: Context, threads: Threads): OpenFinding[] {
  const byReviewer = new Map<string, Signal[]>()
  for (const signal of c.signals) {
    if (byReviewer.has(signal.reviewerKey)) byReviewer.get(signal.reviewerKey)?.push(signal)
    else byReviewer.set(signal.reviewerKey, [signal])
  }
  return [...c.raised, ...retractedFindings(c).filter(isBlocking)]
    .flatMap((raised) => {
      const at = threads.reopenedAt(raised.thread)
      // GitHub's times are whole seconds, so a reopening may share the finding's.
      const finding =
        at > 0 && at >= raised.at
          ? { ...raised, at, head: threads.reopenedOn(raised.thread, c.heads) }
          : raised
      const since = (byReviewer.get(finding.reviewerKey) ?? []).filter(
        ({ since, head }) => since > finding.at && head.index >= finding.head.index,
      )
      return judge(finding, since, c, threads) ?? []
    })
    .sort(
      (a, b) =>
        +isBlocking(b) - +isBlocking(a) ||
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        a.at - b.at,
    )
}

/** Whether its file differs from the commit that it was raised on. For a warning, any push will do. */
function hasChanged(finding: Finding, { heads, comparisons, unpushed }: Context): boolean {
  const { head, path } = finding
  if (unpushed) return false
  return isBlocking(finding) ? comparisons.changedSince(head.sha, path) : !heads.covers(head.sha)
}

/** Whether what was said or done on `head` was about the code as it is now. */
function stillApplies(head: Head, finding: Finding, c: Context): boolean {
  const { heads, comparisons } = c
  if (c.unpushed) return comparisons.between(finding.head.sha, head.sha) === false
  if (heads.covers(head.sha)) return true
  // If the branch has gone back to the fault, a review of its fix says nothing of it.
  if (unfixedHeads(finding, heads).some((sha) => heads.covers(sha))) return false
  return (
    hasChanged(finding, c) ||
    comparisons.between(finding.head.sha, head.sha, finding.path) === false
  )
}

/** `reviews` are those of its source's that would end the finding after a fix. */
function withdrawalBy(reviews: Signal[], finding: Finding, c: Context): Withdrawal {
  const counting = reviews.filter(
    ({ head, by, form }) =>
      stillApplies(head, finding, c) &&
      c.trust.speaksForItself(by, {
        comment: form === 'comment',
        afterPush: () => head.sha !== finding.head.sha && hasChanged(finding, c),
      }),
  )
  if (counting.length === 0) return 'none'
  const suffices = !isBlocking(finding) || hasChanged(finding, c)
  return suffices ? 'withdrawn' : withdrawalOf(finding, counting, c)
}

/** `since` is what its source has said since, about the same head or a newer one. */
function judge(
  finding: Finding,
  since: Signal[],
  c: Context,
  threads: Threads,
): OpenFinding | null {
  const { heads, trust } = c
  const { record, by } = finding
  // A release outlasts the circumstances that made the finding an obstacle.
  const keys = [orphanKey(finding), criticalKey(finding)]
  if (keys.some((key) => isReleased({ key }, c))) return null
  if (finding.retracted) return afterBotsOwnAct(finding, c)
  const gone = !record.live && record.post.kind !== 'check'
  const obstacle = obstacleOf(finding, gone, since, c)

  if (!finding.thread) {
    // An App that the policy does not name has no later review that could end its warning.
    if (!finding.counts && trust.isUnnamedApp(by) && !heads.covers(finding.head.sha)) return null
    const askedAt = since.find((signal) => signal.kind === 'request')?.at ?? Infinity
    const reviews = since.filter((signal) => completes(signal, finding, askedAt, c))
    return unless(withdrawalBy(reviews, finding, c), finding, 'unthreaded', obstacle)
  }
  const clearances = since.filter(isClearance)
  const thread = threads.get(finding.thread)
  if (!thread || gone)
    return unless(withdrawalBy(clearances, finding, c), finding, 'deleted', obstacle)
  if (thread.resolved)
    return isBlocking(finding) ? judgeResolved(finding, clearances, c, threads) : null

  const ofLaterHead = clearances.filter(
    ({ head, status }) => status === 'counted' && head.index > finding.head.index,
  )
  return {
    ...finding,
    openAs: 'thread',
    obstacle,
    withdrawal: withdrawalBy(ofLaterHead, finding, c),
  }
}

/** The finding stays open in the given way, unless it was withdrawn. */
function unless(
  withdrawal: Withdrawal,
  finding: Finding,
  openAs: OpenFinding['openAs'],
  obstacle: Obstacle | null,
): OpenFinding | null {
  if (withdrawal === 'withdrawn') return null
  if (withdrawal !== 'needs-person') return { ...finding, openAs, obstacle, withdrawal }
  const { by, title, at, severity } = finding
  const name = { code: 'finding', by: by.login, severity, title } as const
  const decision = { key: criticalKey(finding), at, name }
  return { ...finding, openAs: withdrawal, obstacle: decision, withdrawal }
}

/** A bot that resolves, deletes or rewrites its own finding says no more than a clean answer does. */
function afterBotsOwnAct(finding: Finding, c: Context): OpenFinding | null {
  const doubted = needsPerson(finding, c) && !hasChanged(finding, c)
  return doubted ? unless('needs-person', finding, 'needs-person', null) : null
}

function judgeResolved(
  finding: Finding,
  clearances: Signal[],
  c: Context,
  threads: Threads,
): OpenFinding | null {
  const { heads, trust } = c
  const { record, by, title } = finding
  const resolution = threads.resolution(finding)
  // Clearhead joins the author's side by updating the branch, but gains none of that side's rights.
  const ours = isResolvedByUs(finding, c, threads)
  const applies = !c.unpushed || stillApplies(heads.at(resolution.at), finding, c)
  if (!ours && applies && trust.lifts(resolution)) {
    const byItself =
      isMachine(by, trust) && trust.liftsAsSource(resolution) && !trust.requestBehind(resolution)
    return byItself ? afterBotsOwnAct(finding, c) : null
  }

  const mayResolve = !ours && trust.may('resolve-after-push', resolution.by, by)
  if (mayResolve && isApprovedRemark(finding, c.signals, threads)) return null
  if (mayResolve && !c.unpushed && changedAfter(finding, finding.path, c)) return null

  const rebuttedAt = Math.min(resolution.at, ...threads.rebuttals(finding).map(({ at }) => at))
  const answers = clearances.filter(
    ({ at, head }) => at >= rebuttedAt || head.index > finding.head.index,
  )
  // Someone who objected in a thread that Clearhead resolved can still withdraw that objection.
  const contested = ours && !!trust.bot(by) && isContested(finding, resolution.at, c, threads)
  const withdrawal = contested ? 'none' : withdrawalBy(ours ? clearances : answers, finding, c)
  const about = { by: by.login, title }
  // A resolution can show before it has a date, and a release must outlast its getting one.
  const undated = `rebutted:${record.key}:since:${finding.at}`
  const obstacle: Obstacle = {
    key: resolution.at === Infinity ? undated : `rebutted:${record.key}:${resolution.at}`,
    at: Math.min(rebuttedAt, finding.at),
    name: mayResolve
      ? { code: 'finding-resolved-unpushed', ...about }
      : { code: 'finding-resolved-by-other', ...about, resolver: resolution.by?.login ?? null },
    source: by,
    selfLifted: trust.isSelfLift(resolution.by, by),
  }
  if (isReleased(obstacle, c) || isReleased({ key: undated }, c)) return null
  return unless(withdrawal, finding, mayResolve ? 'rebutted' : 'resolved-by-other', obstacle)
}

/** An ungraded thread, such as "Nice!", whose source approved this head and never reopened it. */
export function isApprovedRemark(finding: Finding, signals: Signal[], threads: Threads): boolean {
  if (finding.graded || threads.reopenedAt(finding.thread)) return false
  return signals.some(
    ({ kind, status, reviewerKey }) =>
      kind === 'approval' && status === 'counted' && reviewerKey === finding.reviewerKey,
  )
}

function orphanKey({ record, at }: Finding): string {
  return `orphaned:${record.key}:${at}`
}

function criticalKey({ record, at }: Finding): string {
  return `critical:${record.key}:${at}`
}

/**
 * The obstacle that a release would lift here: an edit or deletion that does not count, or a finding
 * whose source cannot withdraw it.
 */
function obstacleOf(finding: Finding, gone: boolean, since: Signal[], c: Context): Obstacle | null {
  const { trust, heads } = c
  const { record, by, title, at, severity } = finding
  const about = { by: by.login, title }
  if (trust.hasLeft(by)) {
    return { key: orphanKey(finding), at, name: { code: 'finding-orphaned', ...about } }
  }
  if (!finding.thread && since.some(isClearance) && trust.isSelfLift(by, by)) {
    const name = { code: 'finding', severity, ...about } as const
    return { key: orphanKey(finding), at, name, source: by, selfLifted: true }
  }
  const edited = versionsThatCount(record, trust, heads).at(-1) !== record.post
  if (!(gone || edited) || isTamperingReleased(record, c)) {
    // GitHub lets no author approve, so no later review of theirs can end it.
    const name = { code: 'finding', severity, ...about } as const
    const own = !finding.thread && !isApp(by) && trust.isAuthor(by)
    return own ? { key: orphanKey(finding), at, name, source: by } : null
  }
  return {
    key: tamperKey(record),
    at: writtenAt(record.post),
    name: { code: gone ? 'finding-deleted' : 'finding-edited', ...about },
    source: by,
    selfLifted: trust.isSelfLift(gone ? record.deletion?.by : record.post.edited?.by, by),
  }
}

/**
 * Whether a signal ends a later review than the finding's. One review may arrive in several posts,
 * and some bots follow their findings with a summary or check that says "no comments".
 */
function completes(signal: Signal, finding: Finding, askedAt: number, c: Context): boolean {
  const { kind, form, by, head, at } = signal
  if (!signal.certain || signal.record?.key === finding.batch) return false
  // A bot's approval also comes as a clean signal, unless its rating outweighs it.
  if (kind === 'approval' && finding.negative && botNamed(by.login)) return false
  if (kind === 'approval' || kind === 'changes-requested') return true
  if (kind !== 'clean' && kind !== 'findings' && kind !== 'reviewed') return false
  if (head.index > finding.head.index && (isClearance(signal) || hasChanged(finding, c)))
    return true
  const bot = botNamed(by.login)
  if (kind === 'clean' && (form === 'review' || (bot && REVIEWERS[bot].reacts))) return true
  return askedAt < at
}
