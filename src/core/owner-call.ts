/** When an owner is called: last, and once for each question. */

import type { GateContext } from './context.ts'
import type { Gate } from './decision.ts'
import type { GateResult, OwnerCall } from './gates/gate.ts'
import { waitsFor } from './gates/registry.ts'
import type { State } from './inputs/snapshot.ts'

/** Whether CI, a bot or the author may yet change what the owner is asked, or make it needless. */
export function othersHaveWork(state: State, gates: Gate[]): boolean {
  // An escalation can leave the author with no move, and a bot unasked. CI goes on regardless.
  if (state === 'escalated')
    return gates.some((gate) => gate.actor === 'machine' && waitsFor(gate, 'checks'))
  return gates.some(
    (gate) =>
      gate.actor === 'author' ||
      (gate.actor === 'machine' && waitsFor(gate, 'checks', 'model', 'findings', 'outside-review')),
  )
}

/** `result` is of the gate that needs the owner. A cleared pull request has none, but has `mergeCode`. */
export function ownerCall(
  c: GateContext,
  result: GateResult | undefined,
  mergeCode: string,
): OwnerCall {
  const [notice] = result?.notices ?? []
  const obstacles = (result?.obstacles ?? []).map(({ key }) => key).sort()
  const head = firstUnanswered(c)
  const occasion = obstacles.length > 0 ? obstacles.join() : head
  const key = notice?.key.replaceAll(c.heads.current.sha, head)
  return { key: key ?? `${result?.reason.code ?? mergeCode}:${occasion}`, announced: !!notice }
}

/** The first head since a person last answered. So a push repeats no question, unless it undid an answer. */
function firstUnanswered({ commands, signals, heads, trust }: GateContext): string {
  const approvals = signals.filter(({ kind, by }) => kind === 'approval' && !trust.isOutsider(by))
  const answers = [...commands, ...approvals].flatMap(({ at }) => (at < heads.current.at ? at : []))
  const answeredAt = Math.max(0, ...answers)
  return (heads.all.find(({ at }) => at > answeredAt) ?? heads.current).sha
}
