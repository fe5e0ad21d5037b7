/** Every other gate must have passed for a while, since a fast bot can approve just before a blocking label lands. */

import { matchesName } from '../../policy/index.ts'
import type { GateContext } from '../context.ts'
import { guardedLabelTest } from '../inputs/labels.ts'
import { defineGate, type GateResult, type Progress, pass, wait } from './gate.ts'

export const settleGate = defineGate({
  id: 'settle',
  passesWhen: 'Every earlier gate has passed, without a break, for `merge.settle_seconds`.',
  order: 1000,
  override: 'ignores',
  needs: { wait: 'time', fail: 'time' },
  afterMerge: 'moot',
  judgesChange: false,
  transient: true,
  judge,
})

function judge(c: GateContext, { holding }: Progress): GateResult {
  const seconds = c.policy.merge.settle_seconds
  const idle = wait('machine', { code: 'settle-not-started' })
  if ([...holding.values()].some(({ pausesSettling }) => !pausesSettling)) return idle

  const since = c.ledger.passingSince
  const passingSince = since === null ? c.now : Math.min(c.now, Math.max(since, lastChange(c)))
  if (holding.size > 0) return { ...idle, passingSince }
  if (seconds === 0) return { ...pass({ code: 'settle-not-set' }), passingSince }
  const nextPassAt = passingSince + seconds * 1000
  if (c.now >= nextPassAt) return { ...pass({ code: 'settled', seconds }), passingSince }
  return { ...wait('machine', { code: 'settling', seconds }), passingSince, nextPassAt }
}

/** A gate can fail and recover between two passes. GitHub's own dates show when. */
function lastChange(c: GateContext): number {
  const { events, checks, required } = c.snapshot
  const { ci, scoped } = c.policy
  const patterns = [...ci.required, ...ci.must_run, ...ci.if_present, ...scoped.checks]
  const matters = (name: string): boolean =>
    required.some((check) => check.name === name) || patterns.some((one) => matchesName(one, name))
  const isGuarded = guardedLabelTest(c.policy)
  const changes = [
    c.heads.current,
    ...events.filter((e) => ('label' in e ? isGuarded(e.label) : e.kind !== 'dequeued')),
    ...c.signals.filter(
      (signal) => signal.kind === 'changes-requested' || signal.kind === 'request',
    ),
    ...(checks ?? [])
      .filter((check) => matters(check.name) && check.app !== c.snapshot.app?.id)
      .map((check) => ({ at: check.completedAt ?? 0 })),
  ]
  return Math.max(...changes.map((change) => change.at))
}
