/** No blocking finding may be open, and every bot that is awaited must have answered. */

import type { GateContext } from '../context.ts'
import { fixedThreads } from '../findings/fixed.ts'
import { isIndependent } from '../reviews/approvals.ts'
import type { BotStanding } from '../reviews/bots.ts'
import { awaiting, planOfWaits } from './support/awaiting.ts'
import { defineGate, type Progress } from './support/define.ts'
import { findingsOpen, findingsToPassOn } from './support/open-findings.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

export const findingsGate = defineGate({
  id: 'findings',
  order: 90,
  override: 'ends-wait',
  needs: { wait: 'findings', fail: 'findings' },
  afterMerge: 'races',
  passesOn: { kind: 'finding', find: findingsToPassOn },
  judge: withFixed,
})

/** Nobody is asked to act on a thread that Clearhead is about to resolve. */
function withFixed(c: GateContext, progress: Progress): GateResult {
  const resolve = fixedThreads(c)
  if (resolve.length === 0) return judge(c, progress)
  const open = c.open.filter(({ thread }) => !thread || !resolve.includes(thread))
  const rest = judge({ ...c, open }, progress)
  if (rest.status !== 'pass') return { ...rest, resolve }
  return { ...wait('machine', { code: 'resolving-fixed', threads: resolve.length }), resolve }
}

function judge(c: GateContext, { ciPassed }: Progress): GateResult {
  const blocking = c.open.filter((finding) => finding.counts && finding.severe)
  const awaited = c.override ? [] : c.bots.filter((bot) => isAwaited(c, bot))
  const waits = awaited.map((bot) => awaiting(c, bot, ciPassed))
  const outages = waits.filter(({ escalates }) => escalates)
  const pending = {
    ...planOfWaits(waits),
    escalates: outages.length > 0,
    notices: outages.map(({ notice }) => notice),
  }

  if (blocking[0]) {
    const obstacles = blocking.flatMap((finding) => finding.obstacle ?? [])
    const open = findingsOpen(c, blocking, ciPassed)
    return { ...open, ...pending, ask: [...pending.ask, ...(open.ask ?? [])], obstacles }
  }
  if (c.override && c.openThreads > 0)
    return fail('author', { code: 'threads-after-override', threads: c.openThreads })
  const first = outages[0] ?? waits[0]
  if (first) {
    const code = first.escalates ? 'bot-unavailable' : 'bot-awaited'
    const bots = waits.map((one) => one.awaited)
    return { ...wait(first.actor, { code, bots, advice: first.advice }), ...pending }
  }
  return pass(
    c.open[0] ? { code: 'only-warnings', warnings: c.open.length } : { code: 'no-findings' },
  )
}

function isAwaited(c: GateContext, bot: BotStanding): boolean {
  const { role, on_unavailable } = bot.policy
  if (role === 'clears') return bot.state === 'reviewing'
  if (role === 'advises' || bot.answered || c.routine) return false
  if (bot.state !== 'unavailable') return true
  if (on_unavailable === 'proceed') return false
  return !c.approvals.some(
    (approval) => approval.at > bot.since && isIndependent(approval, c.trust),
  )
}
