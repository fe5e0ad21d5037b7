/** The description must have what the policy's `body` asks for, and admit no failure. */

import type { Policy } from '../../policy/index.ts'
import { readDescription, sectionKey } from '../../text/description.ts'
import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import { isReleased, type Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { defineGate, fail, type GateResult, off, pass } from './gate.ts'

export const bodyGate = defineGate({
  id: 'body',
  passesWhen:
    "The description has what the policy's `body` section asks for, and does not admit a failure.",
  order: 50,
  override: 'waives',
  needs: { wait: 'edit', fail: 'edit' },
  judge,
})

function judge(c: GateContext): GateResult {
  const { require_agent, require_sections, admissions } = c.policy.body
  if (!require_agent && require_sections.length === 0 && !admissions)
    return off({ code: 'body-off' })
  if (c.routine) return pass({ code: 'body-routine-update' })
  const waiver = c.policy.scoped.waived.body
  if (waiver) return pass({ code: 'scope-waives', ...waiver })
  const [first, ...notes] = bodyProblems(c.policy, c.snapshot.description.text)
  if (first) return { ...fail('author', first), notes }
  return (admissions && editedOut(c)) || pass({ code: 'body-complete' })
}

/** What a description lacks or admits. */
export function bodyProblems({ body: rules, agents: identities }: Policy, body: string): Reason[] {
  const { agents, sections, admission } = readDescription(body)
  const problems: Reason[] = []
  if (rules.admissions && admission) problems.push({ code: 'body-admits-failure', admission })
  const known = Object.keys(identities)
  const declared = agents.some((agent) => known.length === 0 || known.includes(agent))
  if (rules.require_agent && !declared)
    problems.push({ code: 'body-lacks-agent', known, namesOther: agents.length > 0 })
  const missing = rules.require_sections.filter((name) => !sections.includes(sectionKey(name)))
  if (missing.length > 0) problems.push({ code: 'body-lacks-sections', sections: missing })
  return problems
}

/** An admission that the author's side took out stands until the change differs, or a later approval. */
function editedOut(c: GateContext): GateResult | null {
  const { ledger, heads, trust, approvals, comparisons, snapshot } = c
  const versions = factsOf(ledger.facts, 'description').sort((a, b) => a.at - b.at)
  const last = versions.findLast((version) => version.admission)
  if (!last?.admission) return null
  const cleared = versions.findLastIndex((v) => v.at < last.at && v.admission !== last.admission)
  const made = versions.slice(cleared + 1).find((v) => v.admission === last.admission) ?? last

  const removal =
    versions.find((v) => !v.admission && v.at >= last.at) ?? snapshot.description.edited
  const at = removal?.at ?? last.at
  const { admission } = last
  const obstacle: Obstacle = {
    key: `admission:${made.at}`,
    at,
    name: { code: 'admission', admission },
  }
  if (trust.lifts({ by: removal?.by ?? null, at }) || isReleased(obstacle, c)) return null
  if (approvals.some((approval) => approval.at > at)) return null
  if (comparisons.changedSince(heads.at(made.at).sha)) return null
  return {
    ...fail('author', { code: 'body-admission-removed', admission }),
    obstacles: [obstacle],
  }
}
