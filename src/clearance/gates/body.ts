import type { Policy } from '../../policy/index.ts'
import { readDescription, sectionKey } from '../../text/description.ts'
import { list } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import { fail, type GateResult, off, pass } from './support/result.ts'

interface Problem {
  reason: string
  next: string
}

/** What a description lacks or admits, one sentence each. */
export function bodyProblems(policy: Policy, body: string): string[] {
  return problemsIn(policy, body).map((problem) => problem.reason)
}

export function bodyGate(c: GateContext): GateResult {
  const { require_agent, require_sections, admissions } = c.policy.body
  if (!require_agent && require_sections.length === 0 && !admissions) {
    return off('The policy asks nothing of the description.')
  }
  if (c.routine) return pass('A routine Dependabot update needs no description.')
  const problems = problemsIn(c.policy, c.snapshot.description.text)
  if (problems[0])
    return fail(problems.map((problem) => problem.reason).join(' '), problems[0].next)
  return (admissions && editedOut(c)) || pass('The description has what the policy asks for.')
}

function problemsIn({ body: rules, agents: known }: Policy, body: string): Problem[] {
  const { agents, sections, admission } = readDescription(body)
  const problems: Problem[] = []
  if (rules.admissions && admission) {
    problems.push({
      reason: `The description reports a failure: "${admission}"`,
      next: 'Fix the failure, push, and update the description.',
    })
  }
  const names = Object.keys(known)
  const declared = agents.some((agent) => names.length === 0 || names.includes(agent))
  if (rules.require_agent && !declared) {
    const choice = names.length > 0 ? `, with ${list(names, 'or')}` : ''
    problems.push({
      reason: `The description has no Authoring-Agent line${agents[0] ? ' that names a known agent' : ''}.`,
      next: `Add a line "Authoring-Agent: NAME" to the description${choice}.`,
    })
  }
  const missing = rules.require_sections.filter((name) => !sections.includes(sectionKey(name)))
  if (missing.length > 0) {
    const headings = list(missing.map((name) => `"${name}"`))
    problems.push({
      reason: `The description has no section headed ${headings}.`,
      next: `Add ${headings} to the description as a heading.`,
    })
  }
  return problems
}

/** An admission that the author's side took out stands until a new head or a later approval. */
function editedOut({
  ledger,
  heads,
  trust,
  approvals,
  released,
  snapshot,
}: GateContext): GateResult | null {
  const versions = factsOf(ledger.facts, 'description').sort((a, b) => a.at - b.at)
  const last = versions.findLast((version) => version.admission)
  if (!last) return null
  const cleared = versions.findLastIndex((v) => v.at < last.at && v.admission !== last.admission)
  const made = versions.slice(cleared + 1).find((v) => v.admission === last.admission) ?? last
  if (!heads.covers(heads.at(made.at).sha)) return null

  const removal =
    versions.find((v) => !v.admission && v.at >= last.at) ?? snapshot.description.edited
  const at = removal?.at ?? last.at
  const key = `admission:${made.at}`
  if (trust.lifts({ by: removal?.by ?? null, at }) || released.has(key)) return null
  if (approvals.some((approval) => approval.at > at)) return null
  const text = `the failure that the description reported ("${last.admission}")`
  return {
    ...fail(
      `The description reported a failure on this head, and was then edited: "${last.admission}"`,
      'Push a fix, or get an approval given after the edit.',
    ),
    obstacles: [{ key, at, text }],
  }
}
