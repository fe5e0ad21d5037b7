import { eventCommitJson, gitUserJson, repoJson, webUrl } from '../shapes/repos.ts'
import { addCommit, baseTip, between, contains, diffText, NO_COMMIT } from '../state/git.ts'
import { account, nextId, Refusal } from '../state/hub.ts'
import { hasConflict, mergedTree } from '../state/merging.ts'
import { forgetMergeability, rulesFor } from '../state/rules.ts'
import type { Account, Commit, Head, Hub, PullState, Push, RepoState } from '../state/types.ts'
import { emit } from '../webhooks.ts'
import { requestSuite } from './checks.ts'
import { markMergedIndirectly } from './merge.ts'
import { dismissReview } from './reviews.ts'
import { announce, note } from './timeline.ts'

export function recordHead(hub: Hub, pull: PullState, by: Account, cause: Head['cause']) {
  pull.baseCommit = baseTip(pull)
  const { head, base } = pull
  pull.heads.push({ id: nextId(hub), sha: head.sha, base, by, at: hub.host.now(), cause })
  forgetMergeability(hub, pull)
}

function moveHead(hub: Hub, pull: PullState, commit: Commit, by: Account, cause: Head['cause']) {
  const before = pull.head
  const shown = (head: Commit) => diffText(baseTip(pull), head, pull.repo.quirks.conflicts)
  const sameDiff = shown(before) === shown(commit)
  pull.head = commit
  recordHead(hub, pull, by, cause)
  const shas = { before: before.sha, after: commit.sha }
  if (cause === 'force-push') note(hub, pull, 'HeadRefForcePushedEvent', by, shas)
  announce(hub, pull, 'synchronize', by, shas)
  pull.repo.ci?.onHead(pull)

  const dismissStale = rulesFor(pull.repo, pull.base).some((rules) => rules.dismissStale)
  for (const review of pull.reviews.filter(({ state }) => state === 'APPROVED')) {
    if (!sameDiff && dismissStale) dismissReview(hub, pull, review, by)
    const rebinds = sameDiff && pull.repo.quirks.rebindApprovals && review.commit === before.sha
    if (rebinds) review.commit = commit.sha
  }
}

export function pushPayload(repo: RepoState, push: Push, before?: Commit, after?: Commit) {
  const describe = (commit: Commit) => {
    const paths = (...kinds: string[]) =>
      commit.changes.filter((change) => kinds.includes(change.status)).map(({ path }) => path)
    return {
      ...eventCommitJson(commit),
      distinct: true,
      url: `${webUrl(repo)}/commit/${commit.sha}`,
      added: paths('added', 'renamed'),
      modified: paths('modified'),
      removed: [...paths('removed'), ...commit.changes.flatMap((c) => c.previousPath ?? [])],
    }
  }
  const seconds = (ms: number) => Math.floor(ms / 1000)
  return {
    ref: `refs/heads/${push.branch}`,
    before: push.before,
    after: push.after,
    created: !before,
    deleted: !after,
    forced: push.type === 'force_push',
    base_ref: null,
    compare: `${webUrl(repo)}/compare/${push.before}...${push.after}`,
    commits: after ? (before ? between(before, after) : [after]).map(describe) : [],
    head_commit: after ? describe(after) : null,
    pusher: gitUserJson(push.by),
    // Only this event gives these two as epoch seconds.
    repository: {
      ...repoJson(repo),
      created_at: seconds(repo.createdAt),
      pushed_at: seconds(push.at),
    },
  }
}

/** Every change of a branch goes through here, and reaches the pull requests on either side of it. */
export function moveBranch(
  hub: Hub,
  repo: RepoState,
  branch: string,
  commit: Commit,
  by: Account,
  how: { type?: Push['type']; cause?: Head['cause']; landing?: PullState } = {},
) {
  const before = repo.branches.get(branch)
  if (before === commit) return
  const forced = before && !contains(commit, before)
  const at = hub.host.now()
  const push: Push = {
    id: nextId(hub),
    branch,
    before: before?.sha ?? NO_COMMIT,
    after: commit.sha,
    by,
    at,
    visibleAt: at + repo.quirks.activityLagMs,
    type: how.type ?? (before ? (forced ? 'force_push' : 'push') : 'branch_creation'),
  }
  repo.branches.set(branch, commit)
  repo.pushes.push(push)
  emit(hub, repo, 'push', by, pushPayload(repo, push, before, commit))
  requestSuite(hub, repo, commit, by)
  repo.ci?.onPush(branch, commit)

  for (const pull of (repo.parent ?? repo).pulls) {
    if (pull.state !== 'open') continue
    if (pull.repo === repo && pull.base === branch) {
      forgetMergeability(hub, pull)
      if (how.landing)
        pull.unknown.reads = Math.max(pull.unknown.reads, repo.quirks.unknownAfterMerge)
      const arrives = before && contains(commit, pull.head) && !contains(before, pull.head)
      if (arrives && pull !== how.landing) markMergedIndirectly(hub, pull, commit, by)
      const shas = { before: push.before, after: push.after }
      if (forced) note(hub, pull, 'BaseRefForcePushedEvent', by, shas)
    }
    if (pull.headRepo === repo && pull.branch === branch) {
      moveHead(hub, pull, commit, by, how.cause ?? (forced ? 'force-push' : 'push'))
    }
  }
}

export function checkUpdatable(pull: PullState, expectedSha?: unknown) {
  if (pull.state !== 'open') throw new Refusal(422, 'Pull request is closed')
  if (expectedSha && expectedSha !== pull.head.sha) {
    throw new Refusal(422, "expected head sha didn't match current head ref.")
  }
  if (hasConflict(pull)) throw new Refusal(422, 'merge conflict between base and head')
  if (contains(pull.head, baseTip(pull))) {
    throw new Refusal(422, 'There are no new commits on the base branch.')
  }
}

export function updateBranch(hub: Hub, pull: PullState, by: Account) {
  const tree = mergedTree(pull.repo, pull.head, baseTip(pull))
  // The base may have moved since GitHub accepted the request.
  if (!tree) return
  const commit = addCommit(hub, {
    tree,
    parents: [pull.head, baseTip(pull)],
    message: `Merge branch '${pull.base}' into ${pull.branch}`,
    author: by,
    committer: account(hub, 'web-flow'),
    verified: true,
  })
  moveBranch(hub, pull.headRepo, pull.branch, commit, by, { cause: 'update-branch' })
}
