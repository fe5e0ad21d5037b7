/** Calls the fixer. Each call is stored before it is sent, so no head gets two. */
import { fixerComment } from '../../clearance/messages/fixer-call.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { waitedUntil } from '../../services/waiting.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { publish } from '../publish/publish.ts'
import { saveDecision } from '../record/save-decision.ts'
import { execute } from '../writes/executor.ts'

/** The shortest pause between two looks at whether a writer is still waiting. */
const MIN_PAUSE = 5000

export async function callFixer(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  const { decision, snapshot, activePolicy } = decided
  const { fixer, mode } = activePolicy.policy
  const plan = decision.plan.fixer
  if (!fixer || !plan?.send[0]) return decided
  const { db, now, log } = pass.services

  const [waited, quiet] = [await waitedUntil(db, pass.key), fixer.after_seconds * 1000]
  if (now() < waited + quiet) {
    // A wait that is under way may end early.
    pass.nextPassTimes.push(waited > now() ? now() + Math.max(quiet, MIN_PAUSE) : waited + quiet)
    return decided
  }
  // The event may be the author's push. Its wake starts another pass.
  if (pass.context.overtaken()) return decided

  const { number, url, head: sha } = snapshot.pull
  const findings = decision.evidence.findings.flatMap((one) => (one.blocking ? [one.url] : []))
  const body = fixerComment(fixer.comment ?? '', { number, url, sha, tasks: plan.tasks, findings })
  for (const via of plan.send) {
    const marker = { kind: 'fixer-call', key: `fixer:${sha}:${via}`, at: now(), sha, via } as const
    try {
      await (via === 'comment'
        ? execute(pass, mode, { kind: 'fixer-comment', body, marker })
        : execute(pass, mode, { kind: 'fixer-dispatch', sha, marker }))
      log('fixer-called', { repo: pass.key.repoId, number, head: sha, via })
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error
      // After any other failure the call may have arrived, so it counts as made.
      if (!isRefusal(error) && !error.retryAt) continue
      const key = `${marker.key}:refusal`
      pass.addFacts({ kind: 'fixer-refusal', key, at: now(), sha, message: error.apiMessage })
    }
  }
  const after = pass.decide(decided)
  await saveDecision(pass, after)
  await publish(pass, after)
  return after
}
