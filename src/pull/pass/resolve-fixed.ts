/** Resolves the threads that the decision found fixed. The next pass reads the result. */
import { factsOf } from '../../core/inputs/facts.ts'
import { GitHubError } from '../../github/client/errors.ts'
import { DAY } from '../../util/time.ts'
import { execute } from '../writes/executor.ts'
import type { DecidedPull, Pass } from './pass.ts'

const MAX_PER_PASS = 10
/** For this long after a request with no clear answer, a thread that is open shows that it failed. */
const UNANSWERED_FOR = 15_000

export async function resolveFixedThreads(pass: Pass, decided: DecidedPull): Promise<void> {
  const { now } = pass.services
  const due = decided.decision.plan.resolve?.slice(0, MAX_PER_PASS) ?? []
  if (due.length > 0) pass.nextPassTimes.push(now() + 1000)
  for (const thread of due) {
    const nodeId = decided.live.threadNodeIds?.[thread]
    if (!nodeId || pass.context.overtaken()) return
    const nth = factsOf(pass.facts, 'resolve').filter((fact) => fact.thread === thread).length
    const attempt = `resolve:${thread}:${nth}`
    const allowRetry = (within: number): void => {
      const key = `${attempt}:failure`
      pass.addFacts({
        kind: 'resolve-failure',
        key,
        at: now(),
        attempt,
        retryUntil: now() + within,
      })
    }
    try {
      const sent = await execute(pass, decided.activePolicy.policy.mode, {
        kind: 'resolve-thread',
        nodeId,
        marker: { kind: 'resolve', key: attempt, at: now(), thread },
      })
      if (sent.done || sent.why !== 'overtaken') continue
      allowRetry(DAY)
      return pass.save()
    } catch (error) {
      if (error instanceof GitHubError) allowRetry(error.retryAt ? DAY : UNANSWERED_FOR)
      throw error
    }
  }
}
