import type { GateContext } from '../context.ts'
import { isBlockingLabel } from '../inputs/labels.ts'
import { labelsStanding, type StandingLabel } from '../trust/labels.ts'

/** The blocking labels that were applied, and that nobody with the right has taken off. */
export function standingLabels(c: GateContext): StandingLabel[] {
  return labelsStanding((label) => isBlockingLabel(c.policy, label), c)
}
