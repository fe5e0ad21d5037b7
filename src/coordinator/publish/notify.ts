/**
 * Tells people that a pull request needs them. Every pass works the occasions out again, and the
 * outbox and the comments' markers drop the repeats, so a restart loses none.
 */

import { sayStuck } from '../../clearance/messages/notices.ts'
import { holdingGates } from '../../clearance/status/gate.ts'
import { type NotifyEvent, notificationOf } from '../../notify/notification.ts'
import { hasReceiver } from '../../notify/send.ts'
import type { DecidedPull, Pass, PassContext } from '../pass/pass.ts'
import { pageUrl } from '../render/render.ts'
import { postNotices } from './publish.ts'

/** With the pauses between them, so many failed passes in a row take half a minute. */
const FAILURES_TO_NOTIFY = 5

interface Occasion {
  event: NotifyEvent
  /** Tells this occasion from the pull request's others of the same event. */
  key: string
  lines: string[]
  /** A comment of Clearhead's already says this, and mentions `notify.mention`. */
  announced?: boolean
}

export async function notify(pass: Pass, decided: DecidedPull, occasion: Occasion): Promise<void> {
  const { mode, notify: wanted } = decided.activePolicy.policy
  if (mode === 'observe') return
  const { event, key, lines, announced } = occasion
  await addToOutbox(pass.context, occasion, decided.snapshot.pull)
  if (wanted.mention[0] && !announced)
    await postNotices(pass, decided, [{ key: `${event}:${key}`, lines, mentions: true }])
}

export async function notifyOfTurn(pass: Pass, decided: DecidedPull): Promise<void> {
  const { decision, snapshot, activePolicy } = decided
  const { mode, notify: wanted } = activePolicy.policy
  const { actor, state, plan, gates, auto_merge, head } = decision
  if (!hasReceiver(pass.services.settings) && !wanted.mention[0]) return
  if (!actor || mode === 'observe' || (snapshot.pull.draft && state !== 'escalated')) return
  const gate = holdingGates(gates).find(({ next }) => next === decision.next)
  const lines = gate
    ? [gate.reason, gate.next ?? ''].filter(Boolean)
    : ['Every gate passes, but Clearhead has not merged it.', auto_merge.reason]
  if (plan.ownerCall)
    return notify(pass, decided, { event: 'needs-owner', lines, ...plan.ownerCall })

  // Once the fixer has been called, it has a time limit of its own.
  const withFixer = plan.fixer && pass.facts.some(({ key }) => key.startsWith(`fixer:${head.sha}`))
  const waitsToAge = !holdingGates(gates)[0] && auto_merge.code === 'no-rule-matches'
  if (withFixer || waitsToAge || (pass.byOutsider && actor === 'author')) return
  const now = pass.services.now()
  const since = Math.max(pass.storedPull.row?.actorSince ?? now, Date.parse(head.arrived_at))
  const stuckAt = since + wanted.stuck_minutes * 60_000
  if (now < stuckAt) return void pass.nextPassTimes.push(stuckAt)
  await notify(pass, decided, {
    event: 'stuck',
    key: `${actor}:${pass.byOutsider ? '' : head.sha}`,
    lines: [sayStuck(actor, wanted.stuck_minutes), ...lines],
  })
}

/** Called after each failed pass whose cause will not end at a known time. */
export async function notifyOfFault(
  context: PassContext,
  problem: string,
  pull?: { title: string; url: string } | null,
): Promise<void> {
  const { memory } = context
  if (memory.failures < FAILURES_TO_NOTIFY || memory.seen?.mode === 'observe') return
  const lines = [problem, 'Nothing merges meanwhile. Clearhead keeps trying.']
  await addToOutbox(context, { event: 'fault', key: `${memory.failingSince}`, lines }, pull)
}

function addToOutbox(
  { outbox, memory }: PassContext,
  { event, key, lines }: Occasion,
  pull?: { title: string; url: string } | null,
): Promise<void> {
  const { address, number } = memory
  return outbox.add(
    notificationOf(`${address.id}:${number}:${key}`, {
      event,
      repo: `${address.owner}/${address.name}`,
      number,
      title: pull?.title ?? '',
      text: lines.join(' '),
      url: pull?.url || pageUrl(memory),
    }),
  )
}
