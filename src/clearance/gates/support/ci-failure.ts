/** Says how checks ended without passing, because only some of those ends call for a fix. */
import type { Check } from '../../inputs/checks.ts'
import type { Reason } from '../../messages/gates/index.ts'
import { type Actor, fail, type GateResult } from './result.ts'

/** `rerunBy` is who may run a check again, which takes write access. */
export function checksFailed(
  failed: string[],
  counted: Check[],
  head: string,
  rerunBy: Actor,
): GateResult {
  const endsOf = (name: string): string[] =>
    counted.flatMap((check) => (check.name === name ? (check.conclusion ?? []) : []))
  const endedAs = (...conclusions: string[]): string[] =>
    failed.filter(
      (name) =>
        endsOf(name).some((end) => conclusions.includes(end)) && !endsOf(name).includes('failure'),
    )
  const timedOut = endedAs('timed_out')
  const needAction = endedAs('action_required')
  const cancelled = endedAs('cancelled', 'stale')
  const broken = failed.filter((name) => ![...timedOut, ...needAction, ...cancelled].includes(name))

  const kinds = [
    ['ci-failed', broken, 'author'],
    ['ci-timed-out', timedOut, 'author'],
    ['ci-action-required', needAction, 'owner'],
    ['ci-cancelled', cancelled, rerunBy],
  ] as const
  const present = kinds.filter(([, names]) => names.length > 0)
  const [reason, ...notes] = present.map(([code, names]): Reason => ({ code, names, head }))
  return { ...fail(present[0]?.[2] ?? 'author', reason as Reason), notes }
}
