import type { Decision } from '../decision.ts'
import { gatesWhere } from '../gates/registry.ts'
import { passes } from '../gates/support/result.ts'

const ABOUT_THE_CHANGE = gatesWhere(({ judgesChange }) => judgesChange)

/** Whether the rules alone would have merged, which is what an owner's `judge` is compared with. */
export function rulesWouldMerge({
  gates,
  evidence,
}: Pick<Decision, 'gates' | 'evidence'>): boolean {
  // A gate that an override waived reads as passing, but the rules did hold it.
  const waived = evidence.override?.waived ?? []
  return gates.every(
    (gate) => !ABOUT_THE_CHANGE.includes(gate.id) || (passes(gate) && !waived.includes(gate.id)),
  )
}
