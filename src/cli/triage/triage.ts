/** Sums up one open pull request, and orders many by who must act. Pure. */
import { gatesWhere } from '../../clearance/gates/registry.ts'
import { type Actor, passes } from '../../clearance/gates/support/result.ts'
import type { ModelOpinion } from '../../clearance/inputs/facts.ts'
import type { State } from '../../clearance/inputs/state.ts'
import { holdingGates } from '../../clearance/status/gate.ts'
import type { Explanation } from '../explain/judge.ts'

export interface Triaged {
  number: number
  title: string
  url: string
  author: string
  head: string
  state: State
  actor: Actor | null
  /** What holds it most. */
  reason: string | null
  next: string | null
  second_read: ModelOpinion | null
  /** The rules pass it and the model objects, or a rule fails it and the model would merge. */
  disagree: boolean
  /** What may make a deployment decide otherwise, as `explain` says it. */
  doubts: string[]
}

const RULES = gatesWhere(({ judgesChange }) => judgesChange)

export const GROUPS = {
  disagree: 'The rules and the model disagree',
  owner: 'An owner must act',
  reviewer: 'A reviewer must act',
  author: 'The author must act',
  machine: 'Waiting for CI, a bot or GitHub',
  cleared: 'Cleared',
  over: 'Merged or closed during this run',
}
export type Group = keyof typeof GROUPS

export function triaged(explanation: Explanation): Triaged {
  const { number, title, url, author, head, state, actor, gates, next, assumptions } = explanation
  const opinion = explanation.second_read ?? null
  const rules = gates.filter(({ id }) => RULES.includes(id))
  const disagree =
    opinion?.verdict === 'merge'
      ? rules.some(({ status }) => status === 'fail')
      : !!opinion && rules.every(passes)
  const holding = holdingGates(gates)
  return {
    ...{ number, title, url, author, head: head.sha, state, actor },
    reason: (holding.find((gate) => gate.actor === actor) ?? holding[0])?.reason ?? null,
    next: holding.find((gate) => gate.actor === actor)?.next ?? next,
    second_read: opinion,
    disagree,
    doubts: assumptions.flatMap(({ id, gates, text }) => (gates[0] && id !== 'settle' ? text : [])),
  }
}

export function groupOf({ disagree, state, actor }: Triaged): Group {
  if (disagree) return 'disagree'
  return state === 'cleared' ? 'cleared' : (actor ?? 'over')
}

export function inOrder(pulls: Triaged[]): Triaged[] {
  const rank = (pull: Triaged): number => Object.keys(GROUPS).indexOf(groupOf(pull))
  return pulls.toSorted((a, b) => rank(a) - rank(b) || a.number - b.number)
}
