// What the state of the base says against landing a pull request now.
import type { Pull } from '../../../github/index.ts'
import { treeId } from '../../../github/state/trees.ts'
import { BASE } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { type Batch, hasPassed } from './batches.ts'
import { commandsNamed, isGreen, isOverridden, ownObjections } from './clearance.ts'
import { isFrozen } from './freezes.ts'
import { containsTip, isRed } from './health.ts'

export const placeIn = ({ members }: Batch, pull: Pull) =>
  members.findIndex((member) => member.pull === pull && member.head === pull.state.head)

/** The batches that CI passed, and in which this head is the next to land on the base's tree. */
export function batchesFor({ oracle, repo }: BaseStage, pull: Pull) {
  const tree = treeId(repo.tip().tree)
  return oracle.batches.all.filter(
    (batch) => batch.trees[placeIn(batch, pull)] === tree && hasPassed(batch),
  )
}

/** The batch in which this head last failed alone, unless a retry was asked for since. */
export function failedAlone({ oracle, repo }: BaseStage, pull: Pull) {
  const batch = oracle.batches.all.findLast((one) => placeIn(one, pull) >= 0)
  const run = batch?.runs().findLast(({ result }) => result && result !== 'success')
  if (!batch || batch.members[1] || !run?.finished) return
  const { id, at } = run.finished
  const baseRuns = repo.ciRuns.filter(
    ({ branch, sha }) => branch === BASE && sha === batch.commit.parents[0].sha,
  )
  const { result, finished } = baseRuns.at(-1) ?? {}
  const baseFailed = result === 'failure' && Number(finished?.at) + repo.quirks.checkLagMs < at
  const retries = commandsNamed(pull, 'retry').filter(({ author }) => author.login !== 'stranger-2')
  return baseFailed ? undefined : { batch, run, retries: retries.filter((retry) => retry.id > id) }
}

function trainObjection(stage: BaseStage, pull: Pull) {
  const batches = batchesFor(stage, pull)
  const intact = (batch: Batch) =>
    batch.landed > 0 ||
    (!batch.tampered &&
      [...batch.spoiled].every((member) => stage.oracle.batches.isInOrder(member)))
  if (batches.some(intact)) return
  if (containsTip(pull) && (isGreen(pull) || isOverridden(pull))) {
    const failure = failedAlone(stage, pull)
    const stands = failure && !failure.batch.tampered && !failure.batch.spoiled.size
    return stands && !failure.retries[0] ? 'a failure on the train' : undefined
  }
  return batches[0] ? 'a batch that had changed before it passed' : 'a tree that CI did not pass'
}

/** The names of everything that forbids landing the pull request now. */
export function objections(stage: BaseStage, pull: Pull) {
  const names = ownObjections(stage, pull)
  const train = stage.hasTrain && trainObjection(stage, pull)
  if (train) names.push(train)
  if (isOverridden(pull)) return names
  if (isFrozen(stage)) names.push('a freeze')
  const exempt = (containsTip(pull) && isGreen(pull)) || batchesFor(stage, pull)[0]
  if (stage.policy.pauseOnRed && isRed(stage) && !exempt) names.push('a red base')
  return names
}
