import { excerpt } from '../../text/quote.ts'
import type { Gate } from '../decision.ts'
import type { GateId } from '../gates/registry.ts'
import { waitsFor } from '../gates/registry.ts'
import type { Actor, GateResult, GateStatus } from '../gates/support/result.ts'
import { sayReason } from '../messages/gates/index.ts'

const MAX_REASON = 1000
const MAX_NEXT = 500

/** A gate's result as the API serves it: the code and its parameters, with their sentences. */
export function gateOf(id: GateId, { status, reason, notes = [], actor }: GateResult): Gate {
  const { code, ...params } = reason
  const sentences = [reason, ...notes].map((one) => sayReason(one).reason)
  const { next } = sayReason(reason)
  return {
    id,
    status,
    code,
    params: notes[0] ? { ...params, notes } : params,
    actor,
    reason: excerpt(sentences.join(' '), MAX_REASON),
    next: next ? excerpt(next, MAX_NEXT) : null,
  }
}

/** The first gate that holds the pull request and that this actor can move. */
export function leadingGate(gates: Gate[], actor: Actor | null): Gate | undefined {
  return holdingGates(gates).find((gate) => gate.actor === actor)
}

/** The gates that hold a pull request, the failing ones first. */
export function holdingGates<G extends { id: string; status: GateStatus }>(gates: G[]): G[] {
  const unmet = (status: GateStatus): G[] => gates.filter((gate) => gate.status === status)
  return withoutSettle([...unmet('fail'), ...unmet('wait')])
}

/** `settle` waits whenever another gate does, so it is worth naming only when it stands alone. */
export function withoutSettle<G extends { id: string }>(gates: G[]): G[] {
  return gates.filter(({ id }) => id !== 'settle' || gates.length === 1)
}

/** Whether nothing holds a pull request but its turn to land, of which the base's object will tell it. */
export function onlyWaitsInLine(status: { gates: Gate[] } | null): boolean {
  const holding = holdingGates(status?.gates ?? [])
  return !!holding[0] && holding.every((gate) => waitsFor(gate, 'line', 'base-read'))
}
