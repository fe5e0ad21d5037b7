/**
 * Finds the language model's answer for the second read, an optional check that can only withhold.
 */

import { type FactOf, factsOf, type Ledger } from '../inputs/facts.ts'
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

/** The seconds to wait after each call that gave no verdict. The last one repeats. */
const DELAYS = [5, 60, 300, 900, 1800, 3600, 7200, 21_600]

interface Attempts {
  questions: FactOf<'question'>[]
  /** The latest call that is known to have failed. */
  failure: FactOf<'opinion'> | undefined
  /** Set while the last question may still be answered. */
  unansweredUntil: number | null
  /** When the model may be asked again. */
  dueAt: number
}

/** The calls about a subject that has no final answer. They start anew when a setting changes. */
export function attemptsOf(
  { ledger, now }: { ledger: Ledger; now: number },
  subject: string,
): Attempts {
  const about = <K extends 'question' | 'opinion'>(kind: K): FactOf<K>[] =>
    factsOf(ledger.facts, kind)
      .filter((fact) => (fact as FactOf<'question'>).subject === subject)
      .sort((a, b) => a.at - b.at)
  const all = about('question')
  const other = all.findLastIndex((one) => one.modelVersion !== ledger.settings.modelVersion)
  const questions = all.slice(other + 1)
  const failures = about('opinion')
  const failure = failures.findLast(({ at }) => at >= (questions[0]?.at ?? Infinity))
  const askedAt = all.at(-1)?.at
  if (askedAt === undefined) return { questions, failure, unansweredUntil: null, dueAt: 0 }

  // A question with no answer was lost in a restart, once twice the model's time has passed.
  const failed = failures.find(({ at }) => at >= askedAt)
  const overAt = failed?.at ?? askedAt + 2 * MODEL_TIMEOUT
  const delay = DELAYS[Math.min(questions.length, DELAYS.length) - 1]
  return {
    questions,
    failure,
    unansweredUntil: !failed && now < overAt ? overAt : null,
    dueAt: delay ? Math.max(overAt + delay * 1000, failed?.retryAt ?? 0) : overAt,
  }
}
