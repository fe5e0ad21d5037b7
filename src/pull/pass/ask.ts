/** Asks review bots, the model and the fixer. Each request is stored before it is sent, which bounds retries. */

import { type Fact, factsOf } from '../../core/inputs/facts.ts'
import { fixerComment } from '../../core/messages/gates/fixer.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { readDiff } from '../../github/pull/changes.ts'
import { askAboutChange, MAX_LINES } from '../../model/ask.ts'
import { modelSettingsOf, modelVersionOf } from '../../model/settings.ts'
import { botProfile } from '../../policy/index.ts'
import { waitedUntil } from '../../services/waiting.ts'
import { execute } from '../writes/executor.ts'
import type { DecidedPull, Pass } from './pass.ts'
import { publish } from './publish.ts'
import { saveDecision } from './save.ts'

/** Review bots ignore a trigger that an App posts, so these go out with a user's token. */
export async function askForReviews(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  const { services } = pass
  const { ask, askInFull } = decided.decision.plan
  if (ask.length === 0 || !services.settings.REVIEW_REQUEST_TOKEN) return decided
  const sha = decided.snapshot.pull.head

  for (const bot of ask) {
    const earlier = factsOf(pass.facts, 'ask').filter(
      (fact) => fact.bot === bot && fact.sha === sha,
    )
    const { request, fullRequest } = botProfile(decided.activePolicy.policy, bot)
    const key = `ask:${bot}:${sha}:${earlier.length}`
    const at = services.now() - (services.now() % 1000)
    try {
      await execute(pass, decided.activePolicy.policy.mode, {
        kind: 'review-request',
        how: (askInFull?.includes(bot) && fullRequest) || request,
        marker: { kind: 'ask', key, at, bot, sha },
      })
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error
      // Any other failure may have posted it all the same, so it counts as asked.
      if (isRefusal(error) || error.retryAt) {
        pass.addFacts({
          kind: 'ask-refusal',
          key: `${key}:refusal`,
          at,
          bot,
          sha,
          message: error.apiMessage,
        })
      }
    }
  }
  const after = pass.decide(decided)
  await saveDecision(pass, after)
  await publish(pass, after)
  return after
}

/** The answer comes back in a wake, so a slow model delays no pass. */
export async function askTheModel(
  pass: Pass,
  { decision, snapshot, live }: DecidedPull,
): Promise<void> {
  const { services, context } = pass
  const model = modelSettingsOf(services.settings)
  const subject = decision.plan.question
  if (!subject || !model) return
  const { pull } = snapshot
  const diff =
    pull.lines > MAX_LINES ? null : await readDiff(pass.github, pass.name, live.baseTip, pull.head)

  const nth = factsOf(pass.facts, 'question').filter((fact) => fact.subject === subject).length
  pass.addFacts({
    kind: 'question',
    key: `question:${subject}:${nth}`,
    at: services.now(),
    subject,
    modelVersion: modelVersionOf(services.settings),
  })
  await pass.save()
  const connected = { ...model, fetch: services.modelFetch, now: services.now }
  const answer = askAboutChange(connected, snapshot, diff)
  context.later(
    answer.then((result): Fact[] => [
      { kind: 'opinion', key: `opinion:${subject}:${nth}`, at: services.now(), subject, ...result },
    ]),
  )
}

// Calls the fixer. Each call is stored before it is sent, so no head gets two.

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
