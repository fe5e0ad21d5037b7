/**
 * Records an account's standing, which is its right to raise findings and request changes. If a
 * reviewer objects and then loses write access, the stored standing keeps the objection in force.
 */
import { isGhost } from '../inputs/account.ts'
import { type Fact, type FactOf, factsOf } from '../inputs/facts.ts'
import type { Trust } from './trust.ts'

/** One fact for each account that has objected since its standing was last noted. */
export function newStandings(facts: Fact[], trust: Trust): Fact[] {
  const found = new Map<number, FactOf<'standing'>>()
  for (const { post } of factsOf(facts, 'post')) {
    const { author: by, at, reading, state, kind } = post
    const objects = reading.type === 'finding' || kind === 'inline' || state === 'changes_requested'
    if (!objects || isGhost(by) || at <= (found.get(by.id)?.at ?? 0)) continue
    const [findings, changes] = [trust.raisesFindings(by), trust.mayRequestChanges(by)]
    const key = `standing:${by.id}:${at}:${findings}`
    if (changes) found.set(by.id, { kind: 'standing', key, at, by, findings, changes })
  }
  const known = new Set(facts.map((fact) => fact.key))
  return [...found.values()].filter((fact) => !known.has(fact.key))
}
