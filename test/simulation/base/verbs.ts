// What a step of a base's history can do. A step that makes no sense when its time comes does nothing.
import type { Pull } from '../../github/index.ts'
import { hasConflict } from '../../github/state/merging.ts'
import { commitFiles } from '../../github/tester/commits.ts'
import { isSurelyApproved } from '../oracle/base/clearance.ts'
import { BASE_OBJECT } from '../platform/cloudflare.ts'
import { GENERAL } from '../verbs.ts'
import { culprits, filesOf, POISON, WORKFLOW } from './ci.ts'
import {
  APPROVER,
  BASE,
  BLOCKING,
  type Opening,
  OWNER,
  PRIORITY,
  SCRATCH_PREFIX,
  TRAIN_PREFIX,
  type Work,
} from './history.ts'
import { deploy } from './pipeline.ts'
import type { BaseStage } from './stage.ts'

type Forgery = 'status' | 'other branch' | 'other event'
type Tampering = 'push' | 'delete' | 'head' | 'conflict'

const authorOf = (pull: Pull) => pull.state.author.login

/** Text that no other commit of the history has. */
const unique = ({ world }: BaseStage, prefix: string) => `${prefix}-${world.hub.commits.size}`

const newestBranch = ({ repo }: BaseStage, prefix: string) =>
  [...repo.state.branches.keys()].findLast((name) => name.startsWith(prefix))

function forge({ repo }: BaseStage, branch: string, how: Forgery, by: string, colour = 'green') {
  const { sha } = repo.tip(branch)
  if (how === 'status') return repo.commitStatus(sha, 'ci', colour, { by })
  if (how === 'other event') {
    return repo.checkRun(sha, 'ci', colour, { event: 'workflow_dispatch', branch })
  }
  repo.ensureBranch('elsewhere')
  return repo.checkRun(sha, 'ci', colour, { event: 'push', branch: 'elsewhere' })
}

/** These need no pull request. */
export const ON_BASE = {
  open(stage: BaseStage, index: number, opening: Opening) {
    const { repo, pulls, world } = stage
    const { author, work, fork, onTopOf, dependsOn = [], urgent, unapproved, ciMs } = opening
    const start = opening.behind ? repo.tip().parents[0] : repo.tip()
    const parent = pulls[onTopOf ?? -1]?.state.head ?? start
    const files = filesOf(work, unique(stage, author), parent.tree)
    const head = commitFiles(world.hub, parent, world.account(author), { files }).sha
    const body = ['A change.', ...dependsOn.map((number) => `Depends-On: #${number}`)].join('\n\n')
    const usual = stage.ciMs
    stage.ciMs = ciMs
    repo.open({ author, fork, head, body, label: urgent ? PRIORITY : [], labelBy: OWNER })
    stage.ciMs = usual
    const pull = repo.pulls.at(-1) as Pull
    pulls[index] = pull
    const needed = stage.policy.approvals > 0 || fork || work === 'workflow'
    if (needed && !unapproved) pull.approve(APPROVER)
  },

  /** Someone pushes straight to the base. */
  moveBase(stage: BaseStage, _: number, work: Work | 'poison') {
    const { repo } = stage
    const name = unique(stage, 'owen')
    repo.push({
      files: work === 'poison' ? { [POISON]: name } : filesOf(work, name, repo.tip().tree),
    })
  },
  mendBase({ repo }: BaseStage) {
    const files = Object.fromEntries(culprits(repo.tip().tree).map((path) => [path, null]))
    repo.push({ files: { ...files, 'CHANGELOG.md': 1 } })
  },
  forgeOnBase: (stage: BaseStage, _: number, how: Forgery, colour: string) =>
    forge(stage, BASE, how, 'alice', colour),

  /**
   * Someone pushes to one of Clearhead's branches, or deletes it. To change what GitHub says of the next
   * merge, they can also put a pull request's head there, or their own version of its files.
   */
  tamper(stage: BaseStage, index: number, which: 'train' | 'scratch', how: Tampering) {
    const { repo, open } = stage
    const branch = newestBranch(stage, which === 'train' ? TRAIN_PREFIX : SCRATCH_PREFIX)
    if (!branch) return
    stage.chaos.count(`${which} branch: ${how}`)
    const text = unique(stage, 'smuggled')
    const head = open[index % open.length]?.state.head
    if (how === 'delete') repo.deleteBranch(branch, 'alice')
    else if (how === 'push' || !head) repo.push({ branch, by: 'alice', files: [`${text}.ts`] })
    else if (how === 'head') repo.moveBranch(branch, head.sha, 'alice')
    else {
      const files = Object.fromEntries(head.changes.map(({ path }) => [path, `${text}\n`]))
      repo.push({ branch, by: 'alice', files })
    }
  },
  /** The author of a member says that the batch passed. */
  forgeOnTrain(stage: BaseStage, index: number, how: Forgery) {
    const branch = newestBranch(stage, TRAIN_PREFIX)
    const members = stage.oracle.batches.all.findLast((batch) => batch.branch === branch)?.members
    // A control run has no members, but those who wait for it have a reason to forge its result.
    const pulls = members?.length === 0 ? stage.open : members?.map(({ pull }) => pull)
    if (!branch || !pulls?.length) return
    const author = authorOf(pulls[index % pulls.length])
    stage.chaos.count('forged result')
    forge(stage, branch, how === 'status' && author === 'stranger' ? 'other event' : how, author)
  },
  /** A workflow that deploys the base starts on the train's branch too, and skips its job. */
  skipDeployment(stage: BaseStage) {
    const branch = newestBranch(stage, TRAIN_PREFIX)
    const { repo } = stage
    if (branch) repo.checkRun(repo.tip(branch).sha, 'deploy', 'skipped', { event: 'push', branch })
  },
  onLastMember(stage: BaseStage, _: number, verb: string, ...args: unknown[]) {
    const pull = stage.oracle.batches.all.at(-1)?.members.at(-1)?.pull
    if (pull && stage.open.includes(pull)) ON_MEMBER[verb](pull, stage, ...args)
  },
  outage(stage: BaseStage, _: number, ms: number) {
    if (!stage.outage) stage.chaos.count('CI: outage')
    stage.outage ??= { from: stage.clock.now(), until: stage.clock.now() + ms }
  },

  /** Someone pushes to the base again and again, more often than a run can finish. */
  keepMovingBase(stage: BaseStage, index: number, times: number) {
    if (stage.calm) return
    stage.interruptions.push(stage.clock.now())
    ON_BASE.moveBase(stage, index, 'plain')
    if (times > 1) stage.clock.after(5000, () => ON_BASE.keepMovingBase(stage, index, times - 1))
  },

  rerunTrain({ repo }: BaseStage) {
    const run = repo.ciRuns.findLast(({ branch }) => branch.startsWith(TRAIN_PREFIX))
    if (run?.result === 'failure' && repo.state.branches.has(run.branch)) run.rerun()
  },

  deploy: (stage: BaseStage, _: number, end: 'expires' | 'lifted', ms: number) =>
    deploy(stage, end, ms),

  wait() {},
  fail: GENERAL.fail,
  webhooks: GENERAL.webhooks,
  rateLimit: GENERAL.rateLimit,
  restart({ cloudflare, chaos, pulls }: BaseStage, index: number, what: 'object' | 'base' | 'all') {
    chaos.count('restart')
    cloudflare.restart(
      { object: pulls[index]?.number ?? -1, base: BASE_OBJECT, all: undefined }[what],
    )
  },
}

/** These act on an open pull request. */
export const ON_MEMBER = {
  push(pull: Pull, stage: BaseStage, work: Work, approved?: boolean) {
    pull.push({
      files: filesOf(work, unique(stage, 'more'), pull.state.head.tree),
      by: authorOf(pull),
    })
    if (approved) pull.approve(APPROVER)
  },
  rebase(pull: Pull) {
    // A rebase of commits that have all landed would leave an empty pull request.
    const { commit } = pull.repo.pulls.findLast(({ merges }) => merges[0])?.merges[0] ?? {}
    if (!commit || hasConflict(pull.state)) pull.rebase({ by: authorOf(pull) })
  },
  approve: (pull: Pull) => pull.approve(APPROVER),
  label: (pull: Pull) => pull.label(BLOCKING, OWNER),
  close: (pull: Pull) => pull.close(authorOf(pull)),
  toDraft: (pull: Pull) => pull.toDraft(authorOf(pull)),
  command: (pull: Pull, _: BaseStage, by: string, text: string) =>
    pull.comment(by === 'author' ? authorOf(pull) : by, `/clearhead ${text}`),
  override: (pull: Pull) => pull.comment(OWNER, `/clearhead override ${pull.sha} It is urgent.`),
  mergeByHand(pull: Pull) {
    const { state } = pull
    const sameWorkflow = state.head.tree.get(WORKFLOW) === state.baseCommit.tree.get(WORKFLOW)
    if (sameWorkflow && !state.draft && !hasConflict(state)) pull.merge('owen')
  },

  /** Everyone does their part, so that most histories end in something that has to land. */
  putRight(pull: Pull) {
    const { state } = pull
    pull.ready(authorOf(pull))
    pull.unlabel(BLOCKING, OWNER)
    if (state.comments.some(({ body }) => body.endsWith(' hold'))) {
      pull.comment(OWNER, '/clearhead release')
    }
    if (!isSurelyApproved(pull) && (state.reviews[0] || state.headRepo !== state.repo)) {
      pull.approve(APPROVER)
    }
  },
}
