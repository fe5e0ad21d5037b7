import type { Gate } from '../decision.ts'
import type { Actor } from '../gates/support/result.ts'
import type { State } from '../inputs/state.ts'
import { holdingGates } from './gate.ts'

/** Who can move a pull request now. `merger` is who would bring about the merge of a cleared one. */
export function actorOf(state: State, gates: Gate[], merger: Actor): Actor | null {
  if (state === 'merged' || state === 'closed') return null
  if (state === 'escalated') return 'owner'
  if (state === 'cleared') return merger
  // Someone who can act now comes before a machine that is still at work.
  return holdingGates(gates).find(({ actor }) => actor !== 'machine')?.actor ?? 'machine'
}
