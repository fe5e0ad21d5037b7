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
