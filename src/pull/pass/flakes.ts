/** Runs failed jobs again for `ci.retry`, and records the checks that turn out to be flaky. */

import { flakesOf } from '../../core/ci/flakes.ts'
import type { Rerun } from '../../core/gates/gate.ts'
import { isTrainBranch } from '../../core/inputs/base.ts'
import { isActions } from '../../core/inputs/checks.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { readOpenHead, readRunOfSuite } from '../../github/ci/reruns.ts'
import { GitHubError, isRefusal, onRefusal } from '../../github/client/errors.ts'
import { recordFlakes } from '../../store/flakes.ts'
import { execute } from '../writes/executor.ts'
import type { DecidedPull, Pass } from './pass.ts'
import { publish } from './publish.ts'
import { saveDecision } from './save.ts'

export async function rerunFlakyJobs(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  const { rerun = [] } = decided.decision.plan
  if (rerun.length === 0) return decided
  for (const one of rerun) await rerunJobs(pass, decided, one)
  const after = pass.decide(decided)
  await saveDecision(pass, after)
  await publish(pass, after)
  return after
}

/** The attempt is stored before it is sent, so no head gets two. */
async function rerunJobs(pass: Pass, decided: DecidedPull, { key, suite, jobs }: Rerun) {
  const { github, name, services } = pass
  const { pull, app } = decided.snapshot
  const marker = { kind: 'rerun', key, at: services.now(), jobs } as const
  const run = await readRunOfSuite(github, name, suite).catch(onRefusal(null, 403, 404))
  const refused = (message: string): void =>
    pass.addFacts({
      kind: 'rerun-refusal',
      key: `${key}:refusal`,
      at: marker.at,
      attempt: key,
      message,
    })
  if (!run) {
    pass.addFacts(marker)
    return refused('It does not list the workflow run.')
  }
  // An earlier pull request has had the second try, or it is for another branch's pull request or the train to make.
  const ofOthers = run.branch !== decided.live.branch?.name || isTrainBranch(run.branch)
  if ((run.isRerun && run.startedBy === app?.login) || ofOthers)
    return pass.addFacts({ ...marker, jobs: [] })
  // In a concurrency group, a re-run on an old head would cancel the run on the new one.
  if ((await readOpenHead(github, name, pull.number)) !== pull.head) {
    pass.lagging = true
    return
  }
  try {
    const { mode } = decided.activePolicy.policy
    const sent = await execute(pass, mode, { kind: 'rerun', run: run.id, marker })
    if (sent.done)
      services.log('rerun', { repo: pass.key.repoId, number: pull.number, run: run.id })
    else if (sent.why === 'overtaken') await giveBack(pass, key)
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    if (error.retryAt) {
      await giveBack(pass, key)
      throw error
    }
    // After any other failure the request may have arrived, so it counts as made.
    if (isRefusal(error)) refused(error.apiMessage)
  }
}

/** The request is known to have had no effect, so a later pass may make it. */
function giveBack(pass: Pass, key: string): Promise<void> {
  pass.dropFacts([key])
  return pass.save()
}

/** A fact marks each flake, so that later passes write nothing. */
export async function saveFlakes(pass: Pass, { snapshot }: DecidedPull): Promise<void> {
  const { head: sha, number } = snapshot.pull
  const { db, now } = pass.services
  const known = factsOf(pass.facts, 'flakes').flatMap((fact) =>
    fact.sha === sha ? fact.names : [],
  )
  const found = flakesOf(snapshot, pass.facts).filter(({ name }) => !known.includes(name))
  if (found.length === 0) return
  const names = found.map(({ name }) => name)
  pass.addFacts({ kind: 'flakes', key: `flakes:${sha}:${known.length}`, at: now(), sha, names })
  const flakes = found.map(({ name, by, completedAt }) => ({
    sha,
    name,
    number,
    actions: isActions(by),
    at: completedAt ?? now(),
  }))
  await pass.save(...recordFlakes(db, pass.key.repoId, flakes))
}
