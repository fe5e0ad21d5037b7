/**
 * Finds the language model's answer for the second read, an optional check that can only withhold.
 */

import type { FactOf, Ledger } from '../inputs/facts.ts'
import { factsOf } from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

/** How long the model has to answer. */
export const MODEL_TIMEOUT = 60_000

/** A subject is one head, base and description. The model is asked once for each subject. */
export function subjectOf({ pull, description }: Pick<Snapshot, 'pull' | 'description'>): string {
  return `${pull.head}:${pull.base}:${description.digest}`
}

/** The model's first final answer. No later one replaces it. */
export function opinionOf({
  ledger,
  snapshot,
}: {
  ledger: Ledger
  snapshot: Snapshot
}): FactOf<'opinion'> | undefined {
  return factsOf(ledger.facts, 'opinion')
    .sort((a, b) => a.at - b.at)
    .find((fact) => fact.subject === subjectOf(snapshot) && !fact.retry)
}
