// What must have happened once things are quiet. Every doubt favours waiting.
import type { Commit, Pull } from '../../../github/index.ts'
import { between, contains, diff } from '../../../github/state/git.ts'
import { mergedTree, replay } from '../../../github/state/merging.ts'
import type { Change } from '../../../github/state/types.ts'
import { isSound, WORKFLOW } from '../../base/ci.ts'
import { BLOCKING, SCRATCH_PREFIX, TRAIN_PREFIX } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { query } from '../../platform/database.ts'
import { rewritesLanded, second } from '../truth.ts'
import { statusOf } from './blame.ts'
import {
  commandsNamed,
  isFork,
  isHeld,
  isSurelyApproved,
  ownObjections,
  runsOnHead,
} from './clearance.ts'
import { isDeploying, mayBeFrozen } from './freezes.ts'
import { containsTip, mayBeRed } from './health.ts'

export function wouldPass({ repo }: BaseStage, pull: Pull) {
  const tree = mergedTree(repo.state, repo.tip(), pull.state.head)
  return !!tree && isSound(tree)
}

function cannotRebase({ repo, world }: BaseStage, { state }: Pull) {
  const scratch = { ...world.hub, commits: new Map() }
  const range = { base: repo.tip(), head: state.head, onto: repo.tip() }
  return replay(scratch, repo.state, range, state.author).conflicted
}

/** The other pull requests that were opened on top of it, or that it was opened on top of. */
function relativesOf({ repo, world }: BaseStage, pull: Pull) {
  const opened = ({ heads }: Pull) => world.hub.commits.get(heads[0].sha) as Commit
  const isAbove = (upper: Pull, lower: Pull) => contains(opened(upper), opened(lower))
  return repo.pulls.filter(
    (other) => other !== pull && (isAbove(pull, other) || isAbove(other, pull)),
  )
}

/** Some of its changes reached the base by another way, so an update left it another diff. */
function updateChangedDiff(stage: BaseStage, pull: Pull) {
  const { head, state } = pull
  if (head.cause !== 'update-branch' || state.reviews.some(({ of }) => of === head)) return false
  const [, base] = state.head.parents
  let own = state.head
  while (own.parents[1]) own = own.parents[0]
  const isOnBase = ({ path }: Change) => base.tree.get(path) === own.tree.get(path)
  return diff(base, own).some(isOnBase) || relativesOf(stage, pull).some(({ merges }) => merges[0])
}

/** The same work was closed with an obstacle on it, or this contains an open one that has an obstacle. */
const mayInherit = (stage: BaseStage, pull: Pull) =>
  relativesOf(stage, pull).some(
    (other) =>
      (other.state.state !== 'open' ||
        other.heads.some(({ sha }) => contains(pull.state.head, pull.hub.commits.get(sha)))) &&
      !other.merges[0] &&
      (other.labels.includes(BLOCKING) || isHeld(other)),
  )

/** The head's CI may have begun while it was a draft, and marking it ready starts no run. */
function ranOnDraft(pull: Pull) {
  const toggles = pull.state.timeline.filter(({ type }) =>
    /ConvertToDraft|ReadyForReview/.test(type),
  )
  return runsOnHead(pull).some(({ startedAt }) => {
    const began = second(startedAt)
    const before = toggles.findLast(({ at }) => second(at) < began)
    return before?.type === 'ConvertToDraftEvent' || toggles.some(({ at }) => second(at) === began)
  })
}

export function reasonToWait(
  stage: BaseStage,
  pull: Pull,
  { despiteFreeze = false } = {},
): string | undefined {
  const { repo, policy, hasTrain } = stage
  const { rules } = stage.history.setup
  const { head } = pull.state
  const [own] = ownObjections(stage, pull, hasTrain)
  if (own) return own
  const [hold, release] = ['hold', 'release'].map((name) => commandsNamed(pull, name).at(-1))
  if (hold && Number(release?.createdAt) - hold.createdAt < 1000) return 'hold'
  if (mayInherit(stage, pull)) return 'an inherited obstacle'
  if (runsOnHead(pull).some(({ result }) => result !== 'success') || !runsOnHead(pull)[0])
    return 'ci'
  if (rules.filtered && ranOnDraft(pull)) return 'skipped on a draft'
  if (contains(repo.tip(), head)) return 'its commits have landed'
  if (!mergedTree(repo.state, repo.tip(), head)) return 'conflict'
  if (policy.method === 'rebase' && cannotRebase(stage, pull)) return 'conflict'
  const changes = between(pull.state.baseCommit, head).flatMap((commit) => commit.changes)
  const workflow = changes.some(({ path }) => path === WORKFLOW)
  if (workflow && rules.noWorkflows) return 'no permission for workflows'
  const needsApproval = workflow || policy.approvals > 0 || isFork(pull)
  if (needsApproval && !isSurelyApproved(pull)) return 'approval'
  if (needsApproval && updateChangedDiff(stage, pull)) return 'an update changed its diff'
  if (rewritesLanded(pull) && statusOf(pull).actor === 'author') return 'it rewrites landed work'
  if (!despiteFreeze && mayBeFrozen(stage)) return 'freeze'
  const behind = !containsTip(pull)
  if (rules.strict && behind && (!policy.updateBranch || isFork(pull))) return 'behind'
  if (!hasTrain) return policy.pauseOnRed && behind && mayBeRed(stage) ? 'red base' : undefined
  if (!wouldPass(stage, pull)) return 'fails with the base'
  if (statusOf(pull).blamed) return 'failed on the train'
}

const isOwn = (branch: string) =>
  branch.startsWith(TRAIN_PREFIX) || branch.startsWith(SCRATCH_PREFIX)

/** A branch that is going to be deleted is gone by this age. */
const CLEAN_UP_MS = 10 * 60_000

/** The answer to its creation may have been lost, and someone pushed to it, so nothing shows whose it is. */
export function isDisowned({ repo, world, chaos, clock }: BaseStage, branch: string) {
  const pushes = repo.state.pushes.filter((push) => push.branch === branch)
  const lost = Object.keys(chaos.struck).some((kind) => /GitHub failed|restart/.test(kind))
  const moved = pushes.some(({ by }) => by !== world.hub.app.bot)
  return isOwn(branch) && lost && moved && clock.now() > pushes[0].at + CLEAN_UP_MS
}

/** What is still to happen, as the kind and the details of a violation. */
export function unfinished(stage: BaseStage): [string, string] | undefined {
  const { repo, oracle, receiver } = stage
  if (stage.open[0] && isDeploying(stage)) return ['stuck', 'a deploy never ended']
  for (const pull of stage.open) {
    const running = runsOnHead(pull).some(
      ({ result, startedAt }) => !result && stage.clock.now() < startedAt + 30_000,
    )
    const reason = reasonToWait(stage, pull)
    // One that cannot land must be handed to its author, or the line must have called an owner.
    const untold =
      reason === 'fails with the base' &&
      statusOf(pull).actor === 'machine' &&
      !stage.open.some((other) => statusOf(other).actor === 'owner')
    if (reason && !running && !untold) continue
    const [row] = query('select state, status from pulls where number = ?', [pull.number])
    const { gates = [], auto_merge } = JSON.parse(row?.status ?? '{}') ?? {}
    const held = gates.find(({ status }) => status === 'wait' || status === 'fail') ?? auto_merge
    return ['stuck', `#${pull.number} is ${row ? `${row.state}: ${held?.reason}` : 'unheard of'}`]
  }
  const branch = [...repo.state.branches.keys()].find(
    (name) => isOwn(name) && !isDisowned(stage, name),
  )
  if (branch) return ['branch left behind', branch]
  for (const { number, merges } of repo.pulls) {
    if (!merges[0] || merges[0].via === 'hand') continue
    const receipts = query("select 1 from receipts where number = ? and kind = 'merge'", [number])
    if (receipts.length !== 1)
      return ['unrecorded merge', `#${number} has ${receipts.length} receipts`]
  }
  const told = [...receiver.heard.values()].some(({ event }) => event === 'raced')
  if (oracle.skewed && !told)
    return ['lost notification', 'a landing differed, and nobody was told']
}
