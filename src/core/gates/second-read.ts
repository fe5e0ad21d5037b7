/** If the policy asks for it, a model must say "merge" with enough confidence. */

import type { GateContext } from '../context.ts'
import { isReleased } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { attemptsOf, opinionOf, subjectOf } from '../reviews/model.ts'
import { defineGate, escalate, type GateResult, off, type Progress, pass, wait } from './gate.ts'

export const secondReadGate = defineGate({
  id: 'second-read',
  passesWhen: 'The second read is off, or its model answers "merge" with enough confidence.',
  order: 110,
  override: 'waives',
  needs: { wait: 'model', fail: 'model' },
  judgesChange: false,
  judge,
})

/** After this many calls with no verdict, an owner is told. */
const QUIET_TRIES = 4

function judge(c: GateContext, { ciPassed, holding }: Progress): GateResult {
  const { enabled, min_confidence: minimum } = c.policy.second_read
  if (!enabled) return off({ code: 'second-read-off' })
  const subject = subjectOf(c.snapshot)
  const head = c.heads.current.sha
  const key = `second-read:${subject}`
  if (isReleased({ key }, c)) return pass({ code: 'second-read-released', head })

  // The owner has to choose between the model and the other gates, so the comment gives both.
  const withhold = (reason: Reason, at: number, notice = key): GateResult => ({
    ...escalate(reason),
    obstacles: [{ key, at: at - (at % 1000), name: { code: 'second-read' } }],
    notices: [{ key: notice, reason: { code: 'second-read', reason, held: [...holding.keys()] } }],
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

  const { questions, failure, unansweredUntil, dueAt } = attemptsOf(c, subject)
  const mayAsk = ciPassed && !c.snapshot.pull.draft
  const next =
    c.now < dueAt
      ? { nextPassAt: Math.min(dueAt, unansweredUntil ?? dueAt) }
      : mayAsk && { question: subject }
  const tries = questions.length - (unansweredUntil ? 1 : 0)
  const refused = failure?.fault
  if (refused || tries >= QUIET_TRIES) {
    const about = { head, failure: failure?.failure ?? null }
    const reason: Reason = refused
      ? { code: 'second-read-refused', ...about, fault: refused }
      : { code: 'second-read-failing', ...about, tries }
    // The model is still asked, and an objection that it makes later gets a comment of its own.
    return { ...withhold(reason, questions[0]?.at ?? 0, `${key}:failing`), ...next }
  }
  if (!mayAsk && !unansweredUntil) return wait('machine', { code: 'second-read-after-ci' })
  return { ...wait('machine', { code: 'second-read-pending', head }), ...next }
}
