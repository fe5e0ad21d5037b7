import { short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { isIndependent } from '../reviews/approvals.ts'
import { awaiting, outageNotice } from './support/awaiting.ts'
import { earliest, type GateResult, pass, wait } from './support/result.ts'

export function externalReviewGate(c: GateContext, ciPassed: boolean): GateResult {
  const { external, trust, approvals } = c
  if (!external) return pass('The lane is internal.')
  if (c.routine && external.routine) return pass('A routine Dependabot update needs no review.')

  const head = short(c.heads.current.sha)
  // A bot on the author's side would be reviewing its own work.
  const bots = c.bots.filter(({ name, policy }) => policy.role === 'clears' && trust.mayClear(name))
  const cleared = bots.find((bot) => bot.clears)
  if (cleared) return pass(`${cleared.title} cleared ${head}.`)
  const independent = approvals.find((approval) => isIndependent(approval, trust))
  if (independent?.signOff) return pass(`${independent.by.login}, an owner, approved ${head}.`)
  if (independent)
    return pass(`${independent.by.login}, outside the author's side, approved ${head}.`)

  const why = `The lane is external: ${external.text}.`
  const own = approvals[0] ? ` ${approvals[0].by.login}'s approval is not independent.` : ''
  const fallback = "an approval from outside the author's side"
  const waits = bots.map((bot) => awaiting(c, bot, ciPassed))
  const [bot, first] = [bots[0], waits.find((other) => !other.escalates) ?? waits[0]]
  if (!bot || !first) return wait(`${why}${own}`, `Get ${fallback}.`)

  const outcome: GateResult = {
    ...wait(
      `${why} ${waits.map((w) => w.reason).join(' ')}${own}`,
      `${first.next}; or get ${fallback}.`,
    ),
    // Any one of them can clear the head, so an owner is needed only when none is left.
    escalates: waits.some((w) => w.escalates) && bots.every((b) => b.state === 'unavailable'),
    ask: waits.flatMap((w) => w.ask ?? []),
    nextPassAt: earliest(waits.map((w) => w.nextPassAt)),
    pollSince: earliest(waits.map((w) => w.pollSince)),
  }
  return outcome.escalates ? outageNotice(c, bot, outcome) : outcome
}
