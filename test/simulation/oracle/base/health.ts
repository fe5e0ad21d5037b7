// Whether the base is red, from the record of CI's own runs.
import type { Pull } from '../../../github/index.ts'
import { contains } from '../../../github/state/git.ts'
import { BASE } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'

export const containsTip = ({ state, repo }: Pull) => contains(state.head, repo.tip())

/**
 * The newest finished result can be that of the newest commit, or the one that finished last. Each
 * is read with and without the results that GitHub's API does not show yet.
 */
function newestResults({ repo, clock }: BaseStage) {
  const runs = repo.ciRuns.filter(({ branch, finished }) => branch === BASE && finished)
  const shown = runs.filter(
    ({ finished }) => Number(finished?.at) + repo.quirks.checkLagMs <= clock.now(),
  )
  const byEnd = (list: typeof runs) =>
    list.toSorted((a, b) => Number(a.finished?.id) - Number(b.finished?.id))
  return [runs, shown, byEnd(runs), byEnd(shown)].map((list) => list.at(-1)?.result)
}

export const isRed = (stage: BaseStage) =>
  newestResults(stage).every((result) => result === 'failure')

export const mayBeRed = (stage: BaseStage) => newestResults(stage).includes('failure')

/** The base's health may be five seconds old when a pull request lands, or as old as one slow read. */
const HEALTH_AGE = 10_000

/** Whether the base had only just turned red at that time, and no webhook had said so. */
export function isRedUnannounced({ repo, webhooks }: BaseStage, at: number) {
  const runs = repo.ciRuns.filter(({ branch, finished }) => branch === BASE && finished)
  const failures = runs.slice(runs.findLastIndex(({ result }) => result !== 'failure') + 1)
  const since = Math.min(...failures.map(({ finished }) => Number(finished?.at)))
  const announced = repo.deliveries.some(({ guid, body, at: sent }) => {
    if (sent < since || (webhooks.acknowledged.get(guid) ?? Infinity) >= at) return false
    const { check_run: run, sha = run?.head_sha, state = run?.conclusion } = JSON.parse(body)
    return state === 'failure' && failures.some((failure) => failure.sha === sha)
  })
  return !announced && at < since + repo.quirks.checkLagMs + HEALTH_AGE
}
