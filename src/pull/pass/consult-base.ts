/** A pass's exchange with its base's object: it reports what the pull request wants, and is told where it stands. */

import { mergeWaitsFor } from '../../core/auto-merge.ts'
import { hasPriority } from '../../core/gates/base.ts'
import { anyWaitsFor, awaitsApproval } from '../../core/gates/registry.ts'
import { type BaseView, passedOnThisBase, usesLine } from '../../core/inputs/base.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { ACTIVITY_LAG } from '../../github/gather/gather.ts'
import { contains } from '../../github/pull/comparisons.ts'
import type { BaseReport } from '../../services/base.ts'
import { messageOf } from '../../services/services.ts'
import { timesRefused } from '../memory.ts'
import { wasBehind } from './mergeability.ts'
import { type DecidedPull, type Pass, subjectOfMerge } from './pass.ts'

/** After GitHub has refused a merge this often, the pull request makes way between its tries. */
const REFUSALS_IN_TURN = 3
const REST_PER_REFUSAL = 30 * 60_000

/** Decides again with what the base's object says. It asks nothing where the policy has no use for it. */
export async function consultBase(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  const { memory } = pass
  const { pull } = decided.snapshot
  if (memory.base && memory.base !== pull.base) {
    await leave(pass, memory.base, decided)
    // The old base keeps its turn for it until it has heard, so a later pass tells it first.
    if (memory.base) return pass.decide(decided)
  }
  const report = reportOf(pass, decided)
  if (!concernsBase(pass, decided, report)) return decided
  await send(pass, pull.base, report)

  const { red, hidden, train } = pass.baseView ?? {}
  const { waiter } = report
  if (
    (red || hidden) &&
    waiter &&
    waiter !== 'unchanged' &&
    passedOnThisBase(waiter) &&
    // A pull request that skipped the failing check has not shown that it mends the base.
    !waiter.idle?.some((name) => red?.names.includes(name)) &&
    !(train === 'on' && waiter.lands)
  ) {
    const { baseTip: tip } = decided.live
    if ((await contains(pass, pull.head, tip)) && pass.containedTip !== tip) {
      pass.containedTip = tip
      await send(pass, pull.base, reportOf(pass, decided))
    }
  }
  return pass.decide(decided)
}

/** Asks once more for the permit to land. Until the next report, the base lets nobody else land. */
export async function beginLanding(pass: Pass, decided: DecidedPull): Promise<void> {
  if (!decided.decision.plan.candidate?.lands) return
  await send(pass, decided.snapshot.pull.base, { ...reportOf(pass, decided), call: 'begins' })
}

/** Reports how the attempt to merge ended. */
export async function endLanding(pass: Pass, decided: DecidedPull): Promise<void> {
  if (!pass.memory.base) return
  pass.mergeUnsettled = !!(await pass.context.storage.get('intent'))
  if (pass.memory.base !== decided.snapshot.pull.base) return leave(pass, pass.memory.base, decided)
  await send(pass, pass.memory.base, reportOf(pass, decided))
}

function concernsBase(
  { memory, facts, byOutsider }: Pass,
  { activePolicy, snapshot }: DecidedPull,
  report: BaseReport,
): boolean {
  const { merge } = activePolicy.policy
  if (memory.base || report.update || (report.waiter && report.waiter !== 'unchanged')) return true
  // A restart can lose the memory of having reported.
  if (report.merged)
    return (
      factsOf(facts, 'merge').length > 0 && (report.usesLine || factsOf(facts, 'update').length > 0)
    )
  // With `pause_on_red`, a pull request's first pass starts the base's object, so that a red base is noticed before anyone waits to land.
  const introduces = merge.pause_on_red && memory.seen?.base !== snapshot.pull.base
  return !byOutsider && (introduces || (report.behind && merge.train.enabled))
}

async function send(pass: Pass, name: string, report: BaseReport): Promise<void> {
  const { services, key, memory } = pass
  if (memory.base !== name && (report.waiter || report.update)) await pass.context.joining(name)
  memory.base = name
  try {
    pass.baseView = await services.base({ repoId: key.repoId, name }).report(report)
    if (!report.waiter && !report.update && !report.call) memory.base = undefined
  } catch (error) {
    const problem = messageOf(error)
    services.log('object-unreachable', { object: `base:${key.repoId}:${name}`, problem })
    pass.baseView = UNREACHABLE
    pass.lagging = true
  }
}

const UNREACHABLE: BaseView = { train: null, problem: "The base's Durable Object did not answer." }

async function leave(pass: Pass, base: string, decided: DecidedPull): Promise<void> {
  await send(pass, base, {
    ...reportOf(pass, decided),
    waiter: null,
    update: null,
    behind: false,
    merged: undefined,
  })
  if (pass.baseView === UNREACHABLE) return
  pass.memory.base = undefined
  pass.baseView = undefined
}

function reportOf(pass: Pass, decided: DecidedPull): BaseReport {
  const { memory, mergeUnsettled } = pass
  const { activePolicy, snapshot, live, decision } = decided
  const { policy } = activePolicy
  const { pull, labels } = snapshot
  const wish = decision.plan.updateBranch ? 'asks' : keepsUpdateTurn(pass, decided) && 'keeps'
  const resting =
    memory.refusal?.subject === subjectOfMerge(decided) &&
    pass.services.now() < memory.refusal.retryAt
  return {
    address: memory.address,
    origin: memory.origin,
    number: pull.number,
    head: pull.head,
    readAt: pass.began,
    tip: live.baseTip,
    policy: activePolicy.digest,
    usesLine: usesLine(policy),
    waiter: waiterOf(pass, decided),
    update:
      wish && !(resting && memory.refusal?.message)
        ? {
            wish,
            priority: hasPriority(policy, labels),
            minutes: policy.merge.update_timeout_minutes,
          }
        : null,
    behind: pull.state === 'open' && pull.mergeable === 'behind',
    ...(mergeUnsettled && { call: 'unsettled' }),
    ...(pull.merged && { merged: { commit: pull.merged.sha } }),
  }
}

function waiterOf(pass: Pass, decided: DecidedPull): BaseReport['waiter'] {
  const { decision, live, activePolicy } = decided
  const { candidate, passingSince } = decision.plan
  if (!usesLine(activePolicy.policy) || decided.snapshot.pull.state !== 'open') return null
  // Only the time to settle has started again, as after a failed pass. That is no reason to give up a batch.
  const settles = passingSince !== null && anyWaitsFor(decision.gates, 'other-gates')
  if (!candidate) return settles && pass.memory.base ? 'unchanged' : null
  // A merge into the base makes mergeability unknown, but brings no branch up to date. A run would be wasted.
  if (live.pull.mergeable === 'unknown' && wasBehind(pass.memory, live)) return null
  // The event that overtook this pass may be a hold, and a report can put code on the train.
  if (pass.context.overtaken()) return 'unchanged'
  // Anyone can open a pull request with this head, and until it has been read it may be a maintainer's.
  if (mergeWaitsFor(decision.auto_merge, 'twin') && pass.sharing.every(({ status }) => !status))
    return 'unchanged'
  const commits = [...new Set([live.pull.head, ...live.commits])].map((sha) => sha.slice(0, 12))
  const contains = pass.containedTip === live.baseTip ? live.baseTip : undefined
  return makesWay(pass, decided) ? null : { ...candidate, commits, contains }
}

/** Each try on the train costs a run of CI, so there the pauses are longer. An outage adds nothing to them. */
function makesWay(
  { memory: { refusal }, services, nextPassTimes }: Pass,
  decided: DecidedPull,
): boolean {
  if (
    refusal?.subject !== subjectOfMerge(decided) ||
    refusal.count < REFUSALS_IN_TURN ||
    !refusal.message ||
    !refusal.retryAt
  )
    return false
  const rests = decided.activePolicy.policy.merge.train.enabled
    ? Math.min(Math.max(timesRefused(refusal) - REFUSALS_IN_TURN, 0), 16)
    : 0
  const until = refusal.retryAt + rests * REST_PER_REFUSAL
  if (services.now() >= until) return false
  nextPassTimes.push(until)
  return true
}

/** A pull request keeps its turn to update while it waits only for machines, such as CI. */
export function keepsUpdateTurn(
  { facts, services }: Pass,
  { decision, snapshot }: DecidedPull,
): boolean {
  const { state, gates, auto_merge, evidence } = decision
  const updates = factsOf(facts, 'update').filter(({ early }) => !early)
  if (updates.length === 0 || !auto_merge.eligible || (state !== 'waiting' && state !== 'cleared'))
    return false
  if (snapshot.pull.draft || anyWaitsFor(gates, 'unfreeze', 'dependency')) return false
  const previous = evidence.heads.at(-2)?.sha
  // Reviews carry over once GitHub says that Clearhead pushed the update, which for a fork it may never.
  const undecided =
    updates.some(({ from, at }) => from === previous && services.now() < at + ACTIVITY_LAG) &&
    !evidence.heads.at(-1)?.pushed_by
  return undecided || !gates.some(awaitsApproval)
}
