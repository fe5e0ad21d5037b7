/** What a finished pass leaves in memory: what it saw, and when to look or poll again. */

import { usesLine } from '../../clearance/base/uses.ts'
import { isSuiteKey, sameContext, suiteKey } from '../../clearance/inputs/checks.ts'
import { holdingGates } from '../../clearance/status/gate.ts'
import { usesReactions } from '../../github/gather/gather.ts'
import { botProfile, listedBots, type Policy } from '../../policy/index.ts'
import { earliest } from '../../util/time.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import {
  CONFIRM_AFTER,
  heartbeatDelay,
  KEPT_AFTER,
  lagDelay,
  pollDelay,
} from '../state/schedule.ts'
import { digestOfReactions } from './poll.ts'

/** `routine`: no event led to this pass. */
export function planNext(pass: Pass, decided: DecidedPull, routine: boolean): void {
  const { live, decision, snapshot } = decided
  const { policy } = decided.activePolicy
  const { memory, services } = pass
  const { plan, state } = decision
  const { pull, checks, suites, reactions } = snapshot
  const now = services.now()
  const open = pull.state === 'open'

  const shown = [
    ...(checks ?? []),
    ...(suites ?? []).map(({ id, conclusion }) => ({ name: suiteKey(id), conclusion })),
  ]
  const unshown = (memory.expected?.checks ?? []).filter(
    ({ sha, name, conclusion }) =>
      sha === pull.head &&
      !shown.some((check) => sameContext(check.name, name) && check.conclusion === conclusion),
  )
  if (!open || unshown.length === 0 || now > (memory.expected?.until ?? 0))
    memory.expected = undefined
  const lagging =
    pass.lagging || (open && plan.lagging) || (state === 'merged' && !live.pull.merged)
  // Each merge into the base makes GitHub work out mergeability anew.
  if (memory.seen?.baseTip !== live.baseTip) memory.lags = 0
  // The base's object has it read again before its turn, so until then nothing is urgent or needs confirming.
  const inLine = decision.gates.some(waitsInLine) && !pass.baseView?.permit
  const urgent = !inLine && !!(plan.passingSince || memory.expected)
  const lag = (lagging || memory.expected) && lagDelay(memory.lags, urgent)
  memory.lags = lag ? memory.lags + 1 : 0

  const { pollSince } = plan
  const pause = pollSince === null ? null : pollDelay(now - pollSince)
  memory.poll =
    pollSince === null || pause === null
      ? undefined
      : { since: pollSince, at: now + pause, digest: digestOfReactions(reactions) }

  const needed = earliest([
    ...pass.nextPassTimes,
    open ? plan.nextPassAt : null,
    lag ? now + lag : null,
  ])
  // The base's object wakes it when its turn comes.
  const awaitsTurn = decision.gates.some(({ code }) => code === 'awaiting-update-turn')
  const waits = pull.queue === 'entered' ? 'queue' : awaitsTurn ? 'turn' : 'alone'
  const heartbeat =
    open && escapesSweep(decided) ? now + heartbeatDelay(now - memory.changedAt, waits) : null
  const confirmation = open && !routine && !inLine ? now + CONFIRM_AFTER : null
  memory.lookAt = earliest([needed, heartbeat, confirmation])
  const close = state === 'cleared' || (state === 'waiting' && decision.actor === 'machine')
  const priority = memory.lookAt !== needed ? 'background' : close || !open ? 'urgent' : 'ordinary'
  const author = memory.crowd?.author
  memory.demand =
    author && !close && state !== 'merged'
      ? { guests: { logins: [author], priority } }
      : { own: priority }
  memory.forgetAt = state === 'merged' || state === 'closed' ? now + KEPT_AFTER[state] : undefined
  const merges = open && policy.mode === 'merge' && (decision.auto_merge.eligible || plan.merge)
  // A review bot's own check is a signal, required or not.
  const matter = plan.checks.matter && [...plan.checks.matter, ...botChecks(policy)]
  memory.seen = {
    sha: pull.head,
    base: pull.base,
    baseTip: live.baseTip,
    mode: policy.mode,
    reactions: usesReactions(policy),
    close,
    settles: policy.merge.settle_seconds > 0,
    landing: merges && plan.passingSince !== null && pull.queue === 'none' && !usesLine(policy),
    checks: open ? { ...plan.checks, matter } : { matter: [], awaited: [] },
  }
  Object.assign(memory, { failures: 0, problem: undefined, resumedFrom: undefined })
}

/** Whether what holds the pull request can end, or what clears it can, without the sweep noticing. */
function escapesSweep({ live, decision }: DecidedPull): boolean {
  const holding = holdingGates(decision.gates).filter(({ id }) => id !== 'settle')
  const { awaited } = decision.plan.checks
  if (live.fingerprint.partial || live.pull.queue === 'entered') return true
  if (holding.length === 0) return decision.plan.merge || decision.state !== 'cleared'
  // The base's object wakes those who wait in its line.
  if (holding.every(waitsInLine)) return false
  // While a person must act, nothing else matters, and what people do moves `updatedAt`.
  return holding.every(
    ({ id, actor }) =>
      id === 'mergeable' || (id === 'ci' ? awaited.some(isSuiteKey) : actor === 'machine'),
  )
}

function waitsInLine({ code }: { code: string }): boolean {
  return code === 'in-line' || code === 'in-batch'
}

function botChecks(policy: Policy): string[] {
  return listedBots(policy).flatMap(([name]) => botProfile(policy, name).checks)
}
