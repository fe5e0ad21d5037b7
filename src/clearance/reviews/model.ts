/** What the model was asked about, and what it answered. */

import type { FactOf, Ledger } from '../inputs/facts.ts'
import { factsOf } from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

/** How long the model has to answer. */
export const MODEL_TIMEOUT = 60_000

/** The model is asked once per subject. */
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
