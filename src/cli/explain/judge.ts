/** The Worker's own decision on a pull request that was read from here. */
import { decide } from '../../clearance/decide.ts'
import type { Status } from '../../clearance/decision.ts'
import type { Fact, ModelOpinion } from '../../clearance/inputs/facts.ts'
import { subjectOf } from '../../clearance/reviews/model.ts'
import { statusOf } from '../../clearance/status/status.ts'
import type { Answer } from '../../model/ask.ts'
import { type Assumption, assumptionsOf } from './assumptions.ts'
import type { PullRead } from './reader.ts'

export interface Explanation extends Omit<Status, 'revision' | 'problem'> {
  policy: PullRead['policySource']
  /** Never empty: the state holds only as far as these do. */
  assumptions: Assumption[]
  /** Present if the model was asked. Null if it gave no verdict. */
  second_read?: ModelOpinion | null
}

/** `answer` is the model's, if it was asked. It moves a gate only if the policy has a second read. */
export function explain(read: PullRead, answer?: Answer): Explanation {
  const { activePolicy, snapshot, ledger } = read
  const now = Date.now()
  const subject = subjectOf(snapshot)
  const opinions: Fact[] = answer
    ? [{ kind: 'opinion', key: `opinion:${subject}`, at: now, subject, ...answer }]
    : []
  const facts = [...ledger.facts, ...opinions]
  const decision = decide(activePolicy, snapshot, { ...ledger, facts }, now)
  const {
    revision: _,
    problem: __,
    ...status
  } = statusOf(decision, snapshot.pull, activePolicy.policy, now)
  return {
    ...status,
    policy: read.policySource,
    assumptions: assumptionsOf(read, decision, read.guessed).filter(
      ({ id }) => id !== 'second-read' || !answer?.opinion,
    ),
    ...(answer && { second_read: answer.opinion }),
  }
}
