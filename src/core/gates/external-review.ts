/** In the external lane, a `clears` bot or a reviewer outside the author's side must have cleared this head. */

import type { GateContext } from '../context.ts'
import { whyNotRoutine } from '../dependabot.ts'
import type { Reason } from '../messages/gates/index.ts'
import { isIndependent } from '../reviews/approvals.ts'
import { awaiting, planOfWaits, standingIn } from './awaiting-bots.ts'
import { defineGate, type GateResult, type Progress, pass, wait } from './gate.ts'

export const externalReviewGate = defineGate({
  id: 'external-review',
  passesWhen:
    "The change is in the internal lane. Otherwise, a bot with the role `clears` has cleared this head, or a reviewer outside the author's side has approved it.",
  order: 80,
  override: 'waives',
  needs: { wait: 'outside-review', fail: 'withdrawal' },
  judge,
})

function judge(c: GateContext, { ciPassed }: Progress): GateResult {
  const { external, trust, approvals } = c
  if (!external) return pass({ code: 'lane-internal' })
  if (c.routine && external.routine) return pass({ code: 'external-routine-update' })
  const waiver = c.policy.scoped.waived['external-review']
  if (waiver && external.routine) return pass({ code: 'scope-waives', ...waiver })

  const head = c.heads.current.sha
  // A bot on the author's side would be reviewing its own work.
  const bots = c.bots.filter(({ name, policy }) => policy.role === 'clears' && trust.mayClear(name))
  const cleared = bots.find((bot) => bot.clears)
  if (cleared) return pass({ code: 'external-cleared-by-bot', bot: cleared.title, head })
  for (const first of bots) {
    const standIn = standingIn(c, first)
    if (standIn?.clears)
      return pass({
        code: 'external-cleared-by-stand-in',
        bot: standIn.title,
        first: first.title,
        head,
      })
  }
  const independent = approvals.find((approval) => isIndependent(approval, trust))
  if (independent) {
    const code = independent.signOff ? 'external-cleared-by-owner' : 'external-cleared-by-reviewer'
    return pass({ code, by: independent.by.login, head })
  }

  const { cause } = external
  const notes = approvals
    .slice(0, 1)
    .map(({ by }): Reason => ({ code: 'approval-not-independent', by: by.login }))
  const note = !c.routine && whyNotRoutine(c.policy.dependabot.auto, c.snapshot)
  if (note) notes.push(note)
  const waits = bots.map((bot) => awaiting(c, bot, ciPassed))
  const first = waits.find((other) => !other.givenUp) ?? waits[0]
  if (!first) return { ...wait('reviewer', { code: 'external-needs-reviewer', cause }), notes }

  // Any one of the bots can clear the head, so an owner is needed only when none is left.
  const escalates = waits.every((w) => w.givenUp) && waits.some((w) => w.escalates)
  const awaited = waits.map((w) => w.awaited)
  const reason: Reason = { code: 'external-awaits-bot', cause, bots: awaited, advice: first.advice }
  const notices = escalates ? waits.slice(0, 1).map(({ notice }) => notice) : []
  return {
    ...wait(escalates ? 'owner' : first.actor, reason),
    ...planOfWaits(waits),
    notes,
    escalates,
    notices,
  }
}
