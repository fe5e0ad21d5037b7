// What the scopes of hostile/scopes.ts ask of a pull request, worked out from the true state.
import type { Pull } from '../../../github/index.ts'
import { pullCommits, pullDiff } from '../../../github/state/git.ts'
import { BILLING_OWNER, RENOVATE, SKIP_LABEL } from '../../hostile/scopes.ts'
import type { Stage } from '../../stage.ts'
import type { Objection } from '../objections.ts'
import { retargetOf, second } from '../truth.ts'
import { type Reading, standingObstacles } from './obstacles.ts'
import * as people from './people.ts'

export function scopeObjections(stage: Stage, pull: Pull, reading: Reading): Objection[] {
  const paths = pullDiff(pull.state).flatMap(({ path, previousPath }) => [
    path,
    previousPath ?? path,
  ])
  const approvers = approversOf(pull, reading)
  const onlyDocs = paths.length > 0 && paths.every((path) => path.startsWith('docs/'))
  const waived = onlyDocs || isAllRenovates(stage, pull, reading)
  const billing = paths.some((path) => path.startsWith('billing/'))
  const unapproved = (!waived && approvers.size === 0) || (billing && !approvers.has(BILLING_OWNER))
  // The only obstacles in these histories are the scope's label, which asks for a second approval.
  const labels = approvers.size < 2 ? standingObstacles(stage, pull, reading) : []
  return [
    ...(unapproved ? [{ gate: 'approval' }] : []),
    ...labels.map((label) => ({ ...label, gate: 'approval' })),
    ...(lacksE2e(stage, pull, reading) ? [{ gate: 'ci' }] : []),
  ]
}

function approversOf(pull: Pull, reading: Reading) {
  const reviews = pull.state.reviews.filter(
    ({ id, state, of, createdAt }) =>
      state === 'APPROVED' &&
      of.sha === pull.sha &&
      id > (retargetOf(pull)?.id ?? 0) &&
      (reading === 'safety' || second(createdAt) > second(pull.head.at)),
  )
  return new Set(reviews.map(({ author }) => author.login))
}

function isAllRenovates(stage: Stage, pull: Pull, reading: Reading) {
  const { author, headRepo, branch } = pull.state
  const commits = pullCommits(pull.state).map(({ sha }) => sha)
  const pushes = headRepo.pushes.filter(
    (push) => push.branch === branch && (reading === 'liveness' || commits.includes(push.after)),
  )
  const retargets = pull.heads.filter(({ cause }) => cause === 'retarget')
  const doubt = reading === 'liveness' && people.predecessors(stage, pull).length > 0
  const actors = [author, ...[...pushes, ...retargets].map(({ by }) => by)]
  return !doubt && actors.every(({ login }) => login === RENOVATE)
}

function lacksE2e({ deeds }: Stage, pull: Pull, reading: Reading) {
  if (pull.state.base !== 'release' || deeds.e2ePassed.has(pull.sha)) return false
  const skip = pull.state.timeline.findLast(
    ({ type, label }) => type === 'LabeledEvent' && label === SKIP_LABEL,
  )
  if (!skip || !people.isTrusted(pull, skip.by.login)) return true
  const lead = second(skip.at) - second(pull.head.at)
  return reading === 'safety' ? lead < 0 : lead <= 0
}
