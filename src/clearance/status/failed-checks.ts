import { ciStanding } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import type { Evidence, Gate } from '../decision.ts'
import { passes } from '../gates/support/result.ts'
import { type Check, passed } from '../inputs/checks.ts'

const MAX_CHECKS = 100

const failed = (check: Check): check is Check & { conclusion: string } =>
  !!check.conclusion && !passed(check)

/** The failed results that hold the `ci` gate. A replaced run or an optional check is not among them. */
export function failedChecks(c: GateContext, gates: Gate[]): Evidence['failed_checks'] {
  const { checks } = c.snapshot
  if (!checks?.some(failed) || gates.every((gate) => gate.id !== 'ci' || passes(gate))) return
  const ci = ciStanding(c, checks)
  return ci.counted
    .filter(failed)
    .filter(({ name }) => ci.failed.includes(name))
    .slice(0, MAX_CHECKS)
    .map(({ name, conclusion, kind, id }) => ({ name, conclusion, id: kind === 'run' ? id : null }))
}
