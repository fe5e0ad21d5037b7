import { sentence, short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { type FactOf, factsOf } from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import { fail, type GateResult, off, pass, wait } from './support/result.ts'

const MAX_QUESTIONS = 3
const RETRY_AFTER = 5_000
/** How long the model has to answer. */
export const MODEL_TIMEOUT = 60_000

/** The model is asked once per subject. */
export function subjectOf({ pull, description }: Pick<Snapshot, 'pull' | 'description'>): string {
  return `${pull.head}:${pull.base}:${description.digest}`
}

/** The model's first final answer. No later one replaces it. */
export function opinionOf({ ledger, snapshot }: GateContext): FactOf<'opinion'> | undefined {
  return factsOf(ledger.facts, 'opinion')
    .sort((a, b) => a.at - b.at)
    .find((fact) => fact.subject === subjectOf(snapshot) && !fact.retry)
}

/** `others` is what the remaining gates say, for the owner who has to choose between the two. */
export function secondReadGate(c: GateContext, ciPassed: boolean, others: string): GateResult {
  const { enabled, min_confidence } = c.policy.second_read
  if (!enabled) return off('The second read is off.')
  const subject = subjectOf(c.snapshot)
  const head = short(c.heads.current.sha)
  const key = `second-read:${subject}`
  if (c.released.has(key)) return pass(`An owner lifted the second read's objection to ${head}.`)

  const withhold = (reason: string, at: number): GateResult => {
    const next = 'An owner must look; "/clearhead release" lets it through.'
    return {
      ...fail(reason, next),
      escalates: true,
      obstacles: [{ key, at: at - (at % 1000), text: "the second read's objection" }],
      notices: [{ key, lines: [reason, others, next] }],
    }
  }

  const answer = opinionOf(c)
  if (answer?.opinion) {
    const { verdict, confidence, reason } = answer.opinion
    const said = `The model says "${verdict}" on ${head}, with confidence ${confidence}`
    if (verdict === 'merge' && confidence >= min_confidence)
      return pass(sentence(`${said}: ${reason}`))
    const low = verdict === 'merge' ? `, below ${min_confidence}` : ''
    return withhold(sentence(`${said}${low}: ${reason}`), answer.at)
  }
  if (answer)
    return withhold(sentence(`There is no second read of ${head}: ${answer.failure}`), answer.at)
  if (!c.ledger.settings.model) {
    return withhold('The policy wants a second read, but MODEL_URL and MODEL_NAME are not set.', 0)
  }

  const mine = (fact: { subject: string }): boolean => fact.subject === subject
  const questions = factsOf(c.ledger.facts, 'question').filter(mine)
  const failures = factsOf(c.ledger.facts, 'opinion').filter(mine)
  const waiting = wait(`The model has not answered on ${head} yet.`, 'Wait for the second read.')
  const askedAt = Math.max(0, ...questions.map((question) => question.at))
  const failure = failures.find((fact) => fact.at >= askedAt)
  // A question with no outcome was lost in a restart, once twice the model's time has passed.
  const overAt = askedAt && (failure?.at ?? askedAt + 2 * MODEL_TIMEOUT)
  if (c.now < overAt && !failure) return { ...waiting, nextPassAt: overAt }
  if (questions.length >= MAX_QUESTIONS) {
    const why = failure?.failure ?? 'it did not answer'
    return withhold(
      sentence(`The model failed ${questions.length} times on ${head}: ${why}`),
      askedAt,
    )
  }
  if (!ciPassed || c.snapshot.pull.draft) {
    return wait('The model is asked once CI has passed.', 'Wait for CI.')
  }
  const nextPassAt = overAt + questions.length * RETRY_AFTER
  return c.now < nextPassAt ? { ...waiting, nextPassAt } : { ...waiting, question: subject }
}
