/** Each scope's `from` needs approvals of its own. The `approval` gate reports those that are missing. */

import type { GateContext } from '../../context.ts'
import type { Reason } from '../../messages/gates/index.ts'
import { type GateResult, wait } from './result.ts'

/** One result for each scope that still lacks an approval. */
export function missingScopeApprovals(c: GateContext): GateResult[] {
  const { policy, approvals, trust, snapshot, heads, signals } = c
  const { reviewers } = policy.review
  const membersOf = (entries: string[]): string[] =>
    entries.flatMap((entry) => snapshot.teams[entry] ?? entry)
  const wrote = new Set(trust.contributors.map(({ login }) => login.toLowerCase()))
  const allowed = reviewers && new Set(membersOf(reviewers))

  return policy.scoped.from.flatMap(({ scope, names, needed }) => {
    const given = approvals.filter(({ by }) => trust.listed(names, by)).length
    if (given >= needed) return []
    const able = new Set(
      membersOf(names).filter((login) => !wrote.has(login) && (allowed?.has(login) ?? true)),
    )
    if (able.size < needed)
      return wait('owner', { code: 'scope-approval-impossible', scope, names })
    const tally = { head: heads.current.sha, approvals: given, needed }
    const counted = new Set(approvals.map(({ reviewerKey }) => reviewerKey))
    const notes = signals
      .filter(
        (s) => s.kind === 'approval' && !counted.has(s.reviewerKey) && trust.listed(names, s.by),
      )
      .slice(-1)
      .map(({ by, why }): Reason => ({ code: 'approval-discounted', by: by.login, where: why }))
    return {
      ...wait('reviewer', { code: 'scope-approval-missing', scope, names, ...tally }),
      notes,
    }
  })
}

/** Gives the first result, with the reasons of the others as its notes. */
export function together([first, ...others]: GateResult[]): GateResult | null {
  if (!first) return null
  const notes = others.flatMap(({ reason, notes = [] }): Reason[] => [reason, ...notes])
  const all = [...(first.notes ?? []), ...notes]
  return { ...first, notes: [...new Map(all.map((note) => [JSON.stringify(note), note])).values()] }
}
