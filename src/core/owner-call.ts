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
  const question = notice?.key ?? `${result?.reason.code ?? mergeCode}:${obstacles.join()}`
  // An obstacle that was dealt with does not come back under its key, but a need for approval does.
  const answers = obstacles.length > 0 ? 0 : answersBeforeHead(c)
  return { key: `${question.replaceAll(c.heads.current.sha, '')}:${answers}`, announced: !!notice }
}

/** A push repeats no question, unless it undid someone's answer. */
function answersBeforeHead({ commands, signals, heads, trust }: GateContext): number {
  const approvals = signals.filter(({ kind, by }) => kind === 'approval' && !trust.isOutsider(by))
  return [...commands, ...approvals].filter(({ at }) => at < heads.current.at).length
}
