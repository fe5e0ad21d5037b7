import { count } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { isBlocking } from './labels.ts'
import { type GateResult, pass, wait } from './support/result.ts'

/**
 * A fast bot makes the label race worse, so clearance has to last a while.
 * `others` is 'unknown' when only GitHub's mergeability is open. That pauses the merge without
 * restarting the clock, or each merge into a base would set back every pull request behind it.
 */
export function settleGate(c: GateContext, others: 'pass' | 'unknown' | 'held'): GateResult {
  const seconds = c.policy.merge.settle_seconds
  const idle = wait('Starts when every other gate passes.', 'Wait for the other gates.')
  if (others === 'held') return idle

  const since = c.ledger.passingSince
  const passingSince = since === null ? c.now : Math.min(c.now, Math.max(since, lastChange(c)))
  if (others === 'unknown') return { ...idle, passingSince }
  if (seconds === 0) return { ...pass('No settling time is set.'), passingSince }
  const period = count(seconds, 'second')
  const nextPassAt = passingSince + seconds * 1000
  if (c.now >= nextPassAt) return { ...pass(`Every gate has passed for ${period}.`), passingSince }
  const reason = `Every other gate passes, and must do so for ${period}.`
  return {
    ...wait(reason, `Wait ${period} for the pull request to settle.`),
    passingSince,
    nextPassAt,
  }
}

/** A gate can fail and recover between two passes. GitHub's own dates show when. */
function lastChange(c: GateContext): number {
  const { events, checks, required } = c.snapshot
  const names = [...required.map((check) => check.name), ...c.policy.ci.required]
  const changes = [
    c.heads.current,
    ...events.filter((e) => ('label' in e ? isBlocking(c, e.label) : e.kind !== 'dequeued')),
    ...c.signals.filter(
      (signal) => signal.kind === 'changes-requested' || signal.kind === 'request',
    ),
    ...(checks ?? [])
      .filter((check) => names.includes(check.name) && check.app !== c.snapshot.app?.id)
      .map((check) => ({ at: check.completedAt ?? 0 })),
  ]
  return Math.max(...changes.map((change) => change.at))
}
