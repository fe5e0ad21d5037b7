import type { Gate } from '../decision.ts'
import type { Actor } from '../gates/support/result.ts'
import type { State } from '../inputs/state.ts'
import { holdingGates } from './gate.ts'

/** Who can move a pull request now. `merger` is who would bring about the merge of a cleared one. */
export function actorOf(state: State, gates: Gate[], merger: Actor): Actor | null {
  if (state === 'merged' || state === 'closed') return null
  if (state === 'escalated') {
    // An author who holds a grant can end that escalation, unless something else needs an owner.
    const holding = holdingGates(gates)
    const granted = holding.some(({ id, actor }) => id === 'rounds' && actor === 'author')
    return granted && !holding.some(({ actor }) => actor === 'owner') ? 'author' : 'owner'
  }
  if (state === 'cleared') return merger
  // Anyone comes before a machine, and the author before a reviewer, since a push undoes a review.
  const actors = holdingGates(gates).map(({ actor }) => actor)
  const first = actors.find((actor) => actor !== 'machine') ?? 'machine'
  return first === 'reviewer' && actors.includes('author') ? 'author' : first
}
