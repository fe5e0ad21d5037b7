/**
 * Says whether a push really changed something. An empty commit, or an update from the base, gives a
 * new head with the same change. The answers are facts, which a pass reads only when a decision has
 * asked for them.
 */

import { type Fact, type FactOf, factsOf } from '../inputs/facts.ts'
import type { Heads } from './heads.ts'

export interface CommitPair {
  from: string
  to: string
}

export function comparisonKey({ from, to }: CommitPair): string {
  return `comparison:${from}:${to}`
}

export class Comparisons {
  readonly #known: Map<string, FactOf<'comparison'>>
  readonly #wanted = new Map<string, CommitPair>()
  readonly #heads: Heads

  constructor(facts: Fact[], heads: Heads) {
    this.#known = new Map(factsOf(facts, 'comparison').map((fact) => [fact.key, fact]))
    this.#heads = heads
  }

  /** The pairs that were asked about, and that the ledger lacks. */
  get wanted(): CommitPair[] {
    return [...this.#wanted.values()]
  }

  /** Whether a file differs, or with no `path` the change as a whole. Null if that is unknown. */
  between(from: string, to: string, path: string | null = null): boolean | null {
    if (from === to || (this.#heads.covers(from) && this.#heads.covers(to))) return false
    const key = comparisonKey({ from, to })
    const fact = this.#known.get(key)
    if (!fact) this.#wanted.set(key, { from, to })
    if (!fact || path === null) return fact?.differs ?? null
    if (fact.paths.includes(path)) return true
    return fact.unsure === 'all' || fact.unsure.includes(path) ? null : false
  }

  /** Whether the current head is known to differ from that commit. */
  changedSince(from: string, path: string | null = null): boolean {
    return this.between(from, this.#heads.current.sha, path) === true
  }
}
