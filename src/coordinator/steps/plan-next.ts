/** What a finished pass leaves in memory: what it saw, and when to look or poll again. */

import { suiteKey } from '../../clearance/inputs/checks.ts'
import { usesReactions } from '../../github/gather/gather.ts'
import { botProfile, listedBots, type Policy } from '../../policy/index.ts'
import { earliest } from '../../util/time.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { heartbeatDelay, lagDelay, pollDelay } from '../state/schedule.ts'
import { digestOfReactions } from './poll.ts'

export function planNext(
  pass: Pass,
  { live, decision, snapshot, activePolicy: { policy } }: DecidedPull,
): void {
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
      !shown.some((check) => check.name === name && check.conclusion === conclusion),
  )
  if (!open || unshown.length === 0 || now > (memory.expected?.until ?? 0))
    memory.expected = undefined
  const lagging =
    pass.lagging || (open && plan.lagging) || (state === 'merged' && !live.pull.merged)
  // Each merge into the base makes GitHub work out mergeability anew.
  if (memory.seen?.baseTip !== live.baseTip) memory.lags = 0
  const lag =
    (lagging || memory.expected) && lagDelay(memory.lags, !!(plan.passingSince || memory.expected))
  memory.lags = lag ? memory.lags + 1 : 0

  const { pollSince } = plan
  memory.poll =
    pollSince === null
      ? undefined
      : {
          since: pollSince,
          at: now + pollDelay(now - pollSince),
          digest: digestOfReactions(reactions),
        }
  memory.lookAt = earliest([
    ...pass.nextPassTimes,
    open ? plan.nextPassAt : null,
    lag ? now + lag : null,
    open ? now + heartbeatDelay(now - memory.changedAt) : null,
  ])
  // A review bot's own check is a signal, required or not.
  const matter = plan.checks.matter && [...plan.checks.matter, ...botChecks(policy)]
  memory.seen = {
    sha: pull.head,
    base: pull.base,
    baseTip: live.baseTip,
    mode: policy.mode,
    reactions: usesReactions(policy),
    checks: open ? { ...plan.checks, matter } : { matter: [], awaited: [] },
  }
  Object.assign(memory, { failures: 0, problem: undefined, resumedFrom: undefined })
}

function botChecks(policy: Policy): string[] {
  return listedBots(policy).flatMap(([name]) => botProfile(policy, name).checks)
}
