/**
 * Decides which findings are still open. A finding can be open although GitHub shows it as closed,
 * for example when the author resolved its thread and pushed no fix.
 */
import { botNamed, REVIEWERS } from '../../reviewers/index.ts'
import { SEVERITIES } from '../../reviewers/types.ts'
import type { Signal } from '../heads/attribution.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { tamperKey, writtenAt } from '../inputs/records.ts'
import { type FixedContext, isResolvedByUs, ownResolutionCounts } from './fixed.ts'
import { type Finding, unfixedHeads } from './raised.ts'
import { versionsThatCount } from './tampering.ts'
import type { Threads } from './threads.ts'

export interface OpenFinding extends Finding {
  /**
   * Why the finding is open. `thread`: its thread is unresolved. `unthreaded`: it has no thread,
   * and no later review has replaced it. `rebutted`: the author's side resolved it without a push.
   * `resolved-by-other`: someone without the right resolved it. `deleted`: its comment is gone.
   */
  openAs: 'thread' | 'unthreaded' | 'rebutted' | 'resolved-by-other' | 'deleted'
  obstacle: Obstacle | null
}

interface Context extends FixedContext {
  released: Set<string>
  raised: Finding[]
  signals: Signal[]
}

/** Whether a signal says, for a known head, that its reviewer has no objection. */
export function isClearance(signal: Signal): boolean {
  return (
    signal.certain &&
    (signal.kind === 'approval' || signal.kind === 'clean' || !!signal.nonBlocking)
  )
}

export function openFindings(context: Context, threads: Threads): OpenFinding[] {
  const { heads, trust } = context
  const byReviewer = new Map<string, Signal[]>()
  for (const signal of context.signals) {
    if (byReviewer.has(signal.reviewerKey)) byReviewer.get(signal.reviewerKey)?.push(signal)
    else byReviewer.set(signal.reviewerKey, [signal])
  }
  const blocks = ({ counts, severe }: Finding): number => +(counts && severe)
  return context.raised
    .flatMap((raised) => {
      const at = threads.reopenedAt(raised.thread)
      // GitHub's times are whole seconds, so a reopening may share the finding's.
      const finding = at > 0 && at >= raised.at ? { ...raised, at, head: heads.at(at) } : raised
      // If the head has gone back to the finding's commit, a review of its fix says nothing of it.
      const unfixed = unfixedHeads(finding, heads).some((sha) => heads.covers(sha))
      const later = (byReviewer.get(finding.reviewerKey) ?? []).filter(
        ({ since, head, by, form }) =>
          since > finding.at &&
          head.index >= finding.head.index &&
          (!unfixed || heads.covers(head.sha)) &&
          trust.speaksForItself(by, {
            comment: form === 'comment',
            afterPush: head.sha !== finding.head.sha,
          }),
      )
      return judge(finding, later, context, threads) ?? []
    })
    .sort(
      (a, b) =>
        blocks(b) - blocks(a) ||
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        a.at - b.at,
    )
}

/** `later` is what its source has said since, about the same head or a newer one. */
function judge(
  finding: Finding,
  later: Signal[],
  context: Context,
  threads: Threads,
): OpenFinding | null {
  const { heads, trust, released } = context
  const { record, by } = finding
  const gone = !record.live && record.post.kind !== 'check'
  if (released.has(orphanKey(finding))) return null
  const obstacle = obstacleOf(finding, gone, context)

  if (!finding.thread) {
    // An App that the policy does not name has no later review that could end its warning.
    if (!finding.counts && trust.isUnnamedApp(by) && !heads.covers(finding.head.sha)) return null
    const askedAt = later.find((signal) => signal.kind === 'request')?.at ?? Infinity
    return later.some((signal) => completes(signal, finding, askedAt))
      ? null
      : { ...finding, openAs: 'unthreaded', obstacle }
  }
  const thread = threads.get(finding.thread)
  if (!thread || gone) {
    return later.some(isClearance) ? null : { ...finding, openAs: 'deleted', obstacle }
  }
  if (!thread.resolved) return { ...finding, openAs: 'thread', obstacle }
  return finding.severe && finding.counts ? judgeResolved(finding, later, context, threads) : null
}

function judgeResolved(
  finding: Finding,
  later: Signal[],
  context: Context,
  threads: Threads,
): OpenFinding | null {
  const { heads, trust, released } = context
  const { record, by, title } = finding
  const resolution = threads.resolution(finding)
  // Clearhead joins the author's side by updating the branch, but gains none of that side's rights.
  const ours = isResolvedByUs(finding, context, threads)
  const lifted = ours
    ? ownResolutionCounts(finding, later.filter(isClearance), context, threads)
    : trust.lifts(resolution)
  if (lifted) return null
  const unpushed = context.unpushed || unfixedHeads(finding, heads).some((sha) => heads.covers(sha))
  const mayResolve = !ours && trust.may('resolve-after-push', resolution.by, by)
  if (mayResolve && (!unpushed || isApprovedRemark(finding, context.signals, threads))) return null

  const rebuttedAt = Math.min(resolution.at, ...threads.rebuttals(finding).map(({ at }) => at))
  const cleared = (signal: Signal): boolean =>
    isClearance(signal) && (signal.at >= rebuttedAt || signal.head.index > finding.head.index)
  if (!ours && later.some(cleared)) return null
  const about = { by: by.login, title }
  const obstacle: Obstacle = {
    key: `rebutted:${record.key}:${resolution.at}`,
    at: Math.min(rebuttedAt, finding.at),
    name: mayResolve
      ? { code: 'finding-resolved-unpushed', ...about }
      : { code: 'finding-resolved-by-other', ...about, resolver: resolution.by?.login ?? null },
  }
  if (released.has(obstacle.key)) return null
  return { ...finding, openAs: mayResolve ? 'rebutted' : 'resolved-by-other', obstacle }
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

/**
 * The obstacle that an owner's `release` would lift here: an edit or deletion that does not count,
 * or a finding whose source has lost access.
 */
function obstacleOf(finding: Finding, gone: boolean, context: Context): Obstacle | null {
  const { trust, heads, released } = context
  const { record, by, title, at } = finding
  const about = { by: by.login, title }
  if (trust.hasLeft(by)) {
    return { key: orphanKey(finding), at, name: { code: 'finding-orphaned', ...about } }
  }
  const edited = versionsThatCount(record, trust, heads).at(-1) !== record.post
  const key = tamperKey(record)
  if (!(gone || edited) || released.has(key)) return null
  return {
    key,
    at: writtenAt(record.post),
    name: { code: gone ? 'finding-deleted' : 'finding-edited', ...about },
  }
}

/**
 * Whether a signal ends a later review than the finding's. One review may arrive in several posts,
 * and some bots follow their findings with a summary or check that says "no comments".
 */
function completes(signal: Signal, finding: Finding, askedAt: number): boolean {
  const { kind, form, by, head, at } = signal
  if (!signal.certain || signal.record?.key === finding.batch) return false
  if (kind === 'approval' || kind === 'changes-requested') return true
  if (kind !== 'clean' && kind !== 'findings' && kind !== 'reviewed') return false
  if (head.index > finding.head.index) return true
  const bot = botNamed(by.login)
  if (kind === 'clean' && (form === 'review' || (bot && REVIEWERS[bot].reacts))) return true
  return askedAt < at
}
