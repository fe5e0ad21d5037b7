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

/**
 * Whether a shorter run beside it had failed, and this one does not show that to be a flake: it
 * failed twice, or this one skipped the check.
 */
function passesOverFailure({ oracle }: BaseStage, batch: Batch, pull: Pull) {
  const pass = batch.runs().findLast(({ result }) => result === 'success')
  const others = oracle.batches.all.filter(
    (one) => batch.beside.includes(one) || one.beside.includes(batch),
  )
  return batch.members.slice(placeIn(batch, pull), -1).some(({ head }) => {
    const runs = others
      .filter((one) => one.members.at(-1)?.head === head && !one.tampered && !one.spoiled.size)
      .filter((one) => batch.trees.includes(one.trees.at(-1) as string))
      .flatMap((one) => one.runs().slice(-1))
    if (runs.some(({ result }) => result === 'success')) return false
    const failures = runs.filter(
      ({ result, finished }) => result && Number(finished?.id) < Number(pass?.finished?.id),
    )
    return failures.length >= (pass?.results.e2e === 'skipped' ? 1 : 2)
  })
}

function trainObjection(stage: BaseStage, pull: Pull) {
  const batches = batchesFor(stage, pull)
  const intact = (batch: Batch) =>
    batch.landed > 0 ||
    (!batch.tampered &&
      [...batch.spoiled].every((member) => stage.oracle.batches.isInOrder(member)))
  const proves = (batch: Batch) => batch.landed > 0 || !passesOverFailure(stage, batch, pull)
  if (batches.some((batch) => intact(batch) && proves(batch))) return
  if (batches.some(intact)) return 'a shorter run that failed'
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
