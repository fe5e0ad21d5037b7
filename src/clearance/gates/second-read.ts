/** If the policy asks for it, a model must say "merge" with enough confidence. */

import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import type { Reason } from '../messages/gates/index.ts'
import { MODEL_TIMEOUT, opinionOf, subjectOf } from '../reviews/model.ts'
import { defineGate, type Progress } from './support/define.ts'
import { escalate, type GateResult, off, pass, wait } from './support/result.ts'

export const secondReadGate = defineGate({
  id: 'second-read',
  order: 110,
  override: 'waives',
  judgesChange: false,
  judge,
})

const MAX_QUESTIONS = 3
const RETRY_AFTER = 5_000

function judge(c: GateContext, { ciPassed, holding }: Progress): GateResult {
  const { enabled, min_confidence: minimum } = c.policy.second_read
  if (!enabled) return off({ code: 'second-read-off' })
  const subject = subjectOf(c.snapshot)
  const head = c.heads.current.sha
  const key = `second-read:${subject}`
  if (c.released.has(key)) return pass({ code: 'second-read-released', head })

  // The owner has to choose between the model and the other gates, so the comment gives both.
  const withhold = (reason: Reason, at: number): GateResult => ({
    ...escalate(reason),
    obstacles: [{ key, at: at - (at % 1000), name: { code: 'second-read' } }],
    notices: [{ key, reason: { code: 'second-read', reason, held: [...holding.keys()] } }],
  })

  const answer = opinionOf(c)
  if (answer?.opinion) {
    const { verdict, confidence, reason: because } = answer.opinion
    const opinion = { head, verdict, confidence, because }
    if (verdict !== 'merge') return withhold({ code: 'second-read-objects', ...opinion }, answer.at)
    if (confidence >= minimum) return pass({ code: 'second-read-passed', ...opinion })
    return withhold({ code: 'second-read-unsure', ...opinion, minimum }, answer.at)
  }
  if (answer)
    return withhold({ code: 'second-read-unusable', head, failure: answer.failure }, answer.at)
  if (!c.ledger.settings.model) return withhold({ code: 'second-read-no-model' }, 0)

  const mine = (fact: { subject: string }): boolean => fact.subject === subject
  const questions = factsOf(c.ledger.facts, 'question').filter(mine)
  const failures = factsOf(c.ledger.facts, 'opinion').filter(mine)
  const waiting = wait('machine', { code: 'second-read-pending', head })
  const askedAt = Math.max(0, ...questions.map((question) => question.at))
  const failed = failures.find((fact) => fact.at >= askedAt)
  // A question with no answer was lost in a restart, once twice the model's time has passed.
  const overAt = askedAt && (failed?.at ?? askedAt + 2 * MODEL_TIMEOUT)
  if (c.now < overAt && !failed) return { ...waiting, nextPassAt: overAt }
  if (questions.length >= MAX_QUESTIONS) {
    const failure = failed?.failure ?? null
    return withhold(
      { code: 'second-read-failing', head, tries: questions.length, failure },
      askedAt,
    )
  }
  if (!ciPassed || c.snapshot.pull.draft) return wait('machine', { code: 'second-read-after-ci' })
  const nextPassAt = overAt + questions.length * RETRY_AFTER
  return c.now < nextPassAt ? { ...waiting, nextPassAt } : { ...waiting, question: subject }
}
