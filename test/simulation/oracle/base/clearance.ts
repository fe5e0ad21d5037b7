// What stands against one pull request, whatever the state of its base.
import type { Pull, Text } from '../../../github/index.ts'
import { APPROVER, BLOCKING, OWNER } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { second } from '../truth.ts'

/** The commands of that name on a pull request, oldest first. */
export const commandsNamed = ({ state }: Pull, name: string): Text[] =>
  state.comments.filter(({ body }) => body.split(' ', 2).join(' ') === `/clearhead ${name}`)

export const isFork = ({ state }: Pull) => state.headRepo !== state.repo

export const isOverridden = (pull: Pull) =>
  commandsNamed(pull, 'override').some(({ body }) => body.includes(pull.sha))

/** The approvals of the head, which also count after Clearhead's own updates of the branch. */
function approvalsOf({ state, heads }: Pull) {
  const covered = heads.slice(heads.findLastIndex(({ cause }) => cause !== 'update-branch'))
  return state.reviews.filter(({ author, of }) => author.login === APPROVER && covered.includes(of))
}

/** If the webhook of a push is lost, an approval in the same second may seem to precede it. */
export const isSurelyApproved = (pull: Pull) =>
  approvalsOf(pull).some(
    ({ createdAt, of }) => of.cause === 'open' || second(createdAt) > second(of.at),
  )

export const runsOnHead = ({ repo, sha }: Pull) => repo.ciRuns.filter((run) => run.sha === sha)

export const isGreen = (pull: Pull) => runsOnHead(pull).some(({ result }) => result === 'success')

export function isHeld(pull: Pull) {
  const [hold, release] = ['hold', 'release'].map((name) => commandsNamed(pull, name).at(-1))
  return (
    !!hold &&
    !(release?.author.login === OWNER && second(release.createdAt) >= second(hold.createdAt))
  )
}

export function unmetDependencies({ policy, repo }: BaseStage, { state }: Pull) {
  const numbers = [...state.body.matchAll(/^Depends-On: #(\d+)/gm)].map(([, n]) => Number(n))
  // One whose commits landed inside another pull request has merged with no call of its own.
  const hasLanded = (other?: Pull) => !!other?.merges[0] || !!other?.state.merged
  return policy.dependsOn ? numbers.filter((number) => !hasLanded(repo.pulls[number - 1])) : []
}

/** The names of what forbids a landing. `onTrain` adds what forbids a place in a batch. */
export function ownObjections(stage: BaseStage, pull: Pull, onTrain = false) {
  const { policy } = stage
  const { state } = pull
  const outsider = state.author.login === 'stranger' && !policy.outsidersMerge
  const needsApproval = policy.approvals > 0 || outsider || (onTrain && isFork(pull))
  const waived = isOverridden(pull)
  const standing = {
    closed: state.state !== 'open' || !!pull.merges[0],
    draft: state.draft,
    label: state.labels.includes(BLOCKING),
    hold: isHeld(pull),
    approval: needsApproval && !waived && !approvalsOf(pull)[0],
    ci: !waived && !isGreen(pull),
    dependency: unmetDependencies(stage, pull).length > 0,
  }
  return Object.keys(standing).filter((name) => standing[name])
}
