import { addCommit, baseTip, contains, mergeBase, pullDiff } from '../state/git.ts'
import { account, nextId, Refusal } from '../state/hub.ts'
import { hasConflict, mergedTree, replay } from '../state/merging.ts'
import {
  brokenRule,
  forbiddenMethod,
  queueRule,
  results,
  rulesFor,
  ruleViolation,
} from '../state/rules.ts'
import type {
  Account,
  Commit,
  Hub,
  Merge,
  MergeCall,
  MergeMethod,
  Moment,
  PullState,
} from '../state/types.ts'
import { moveBranch } from './branches.ts'
import { closePull, retarget } from './pulls.ts'
import { deleteBranch } from './refs.ts'
import { note } from './timeline.ts'
import { later } from './transact.ts'

export interface MergeRequest extends Pick<Merge, 'via' | 'method' | 'sha'> {
  by: Account
  title?: string
  message?: string
}

function moment(hub: Hub, pull: PullState, by: Account): Moment {
  return {
    id: nextId(hub),
    at: hub.host.now(),
    by: by.login,
    head: pull.head.sha,
    base: pull.base,
    draft: pull.draft,
    labels: [...pull.labels],
    reviews: pull.reviews.map(({ author, state, commit, of }) => ({
      by: author.login,
      state,
      commit,
      of,
    })),
    checks: results(hub, pull.repo, pull.head.sha).map(({ name, state }) => ({ name, state })),
    openThreads: pull.threads.filter((thread) => !thread.resolvedBy).length,
  }
}

/** Keeps the truth about an attempt to merge, whether GitHub accepts it or not. */
export function recordCall<T>(
  hub: Hub,
  pull: PullState,
  by: Account,
  request: Pick<MergeCall, 'via' | 'body'>,
  attempt: () => T,
): T {
  const call: MergeCall = { ...moment(hub, pull, by), ...request }
  pull.mergeCalls.push(call)
  try {
    const result = attempt()
    call.status = result instanceof Response ? result.status : 200
    return result
  } catch (error) {
    if (error instanceof Refusal)
      Object.assign(call, { status: error.status, message: error.message })
    throw error
  }
}

export function checkMergeable(pull: PullState, sha?: string) {
  if (pull.state !== 'open') throw new Refusal(405, 'Pull Request is not mergeable')
  if (sha && sha !== pull.head.sha) {
    throw new Refusal(409, 'Head branch was modified. Review and try the merge again.')
  }
  if (pull.draft) throw new Refusal(405, 'Pull Request is still a draft')
  if (hasConflict(pull)) throw new Refusal(405, 'Pull Request is not mergeable')
}

export function checkRules(hub: Hub, pull: PullState, { by, method }: MergeRequest) {
  const workflow = pullDiff(pull).find(({ path }) => path.startsWith('.github/workflows/'))
  if (workflow && by === hub.app.bot && pull.repo.installation?.permissions.workflows !== 'write') {
    throw new Refusal(
      403,
      `refusing to allow a GitHub App to create or update workflow \`${workflow.path}\` without \`workflows\` permission`,
    )
  }
  const restricted = rulesFor(pull.repo, pull.base).find((rules) => rules.restrictPushes)
  if (restricted && by === hub.app.bot) {
    const classic = "You're not authorized to push to this branch."
    const ruleset = ruleViolation('Cannot update this protected ref.')
    throw new Refusal(405, restricted.kind === 'classic' ? classic : ruleset)
  }
  const queued = queueRule(pull) && ruleViolation('Changes must be made through the merge queue')
  const reason = forbiddenMethod(pull, method) ?? queued ?? brokenRule(hub, pull)
  if (reason) throw new Refusal(405, reason)
}

function rebased(hub: Hub, pull: PullState, onto: Commit, by: Account) {
  const range = { base: mergeBase(onto, pull.head), head: pull.head, onto }
  const { tip, conflicted } = replay(hub, pull.repo, range, by)
  if (conflicted) throw new Refusal(405, "This branch can't be rebased")
  return tip
}

export function mergeCommit(hub: Hub, pull: PullState, onto: Commit, request: MergeRequest) {
  const commit = plainMergeCommit(hub, pull, onto, request)
  const skewed = request.method !== 'merge' && pull.repo.quirks.skewedLandings.includes(pull.number)
  if (!skewed || commit === onto) return commit
  const tree = new Map(commit.tree).set(`skewed/${pull.number}`, 'No merge has this file.\n')
  return addCommit(hub, { ...commit, sha: undefined, tree })
}

function plainMergeCommit(hub: Hub, pull: PullState, onto: Commit, request: MergeRequest) {
  const committer = account(hub, 'web-flow')
  if (request.method === 'rebase') return rebased(hub, pull, onto, request.by)
  const tree = mergedTree(pull.repo, onto, pull.head)
  if (!tree) throw new Refusal(405, 'Pull Request is not mergeable')
  const squash = request.method === 'squash'
  const title = squash
    ? `${pull.title} (#${pull.number})`
    : `Merge pull request #${pull.number} from ${pull.headRepo.owner.login}/${pull.branch}`
  return addCommit(hub, {
    parents: squash ? [onto] : [onto, pull.head],
    tree,
    changes: squash ? pullDiff(pull) : [],
    message: [request.title ?? title, request.message].filter(Boolean).join('\n\n'),
    author: squash ? pull.author : request.by,
    committer,
    verified: true,
  })
}

/** The first half of a merge: the commit is on the base, and the pull request still reads open. */
export function land(
  hub: Hub,
  pull: PullState,
  request: MergeRequest,
  commit = mergeCommit(hub, pull, baseTip(pull), request),
): Merge {
  const { by, via, method, sha } = request
  const merge = { ...moment(hub, pull, by), via, method, sha, commit: commit.sha }
  pull.merges.push(merge)
  const type = via === 'queue' ? 'merge_queue_merge' : 'pr_merge'
  moveBranch(hub, pull.repo, pull.base, commit, by, { type, landing: pull })
  return merge
}

/** The second half. The next pull request of a stack moves down to the base, and the rest are rebased. */
export function markMerged(hub: Hub, pull: PullState, merge: Merge) {
  if (pull.merged) return
  const by = account(hub, merge.by)
  pull.merged = merge
  // Many repositories delete the head branch at once. Only this quirk makes that matter.
  if (pull.repo.quirks.rollupNeedsBranch) pull.branchDeleted = true
  note(hub, pull, 'MergedEvent', by, { after: merge.commit, at: merge.at })
  // `closed` usually arrives before the base's `push`.
  const pushes = hub.outbox.filter(({ event }) => event === 'push')
  closePull(hub, pull, by)
  hub.outbox = [...hub.outbox.filter((delivery) => !pushes.includes(delivery)), ...pushes]
  const above = pull.stack?.[pull.stack.indexOf(pull) + 1]
  if (above?.state === 'open') {
    retarget(hub, above, pull.base, by, true)
    later(hub, pull.repo.quirks.restackMs, () => restack(hub, above, pull.head, by))
  } else if (pull.repo.quirks.deleteMergedBranches && pull.headRepo === pull.repo) {
    if (pull.repo.branches.has(pull.branch)) deleteBranch(hub, pull.repo, pull.branch, by)
  }
}

/** `git rebase --onto`, for this member and each above it. It stops at a conflict. */
function restack(hub: Hub, pull: PullState, oldBase: Commit, by: Account) {
  const { head, repo, stack = [] } = pull
  if (pull.state !== 'open' || contains(head, baseTip(pull))) return
  const { tip, conflicted } = replay(hub, repo, { base: oldBase, head, onto: baseTip(pull) }, by)
  if (conflicted) return
  moveBranch(hub, repo, pull.branch, tip, by)
  const above = stack[stack.indexOf(pull) + 1]
  if (above) restack(hub, above, head, by)
}

/** GitHub takes a pull request for merged once its head is on the base, however it got there. */
export function markMergedIndirectly(hub: Hub, pull: PullState, tip: Commit, by: Account) {
  const commit = pull.repo.quirks.indirectMergeCommit === 'head' ? pull.head.sha : tip.sha
  markMerged(hub, pull, { ...moment(hub, pull, by), via: 'indirect', method: 'merge', commit })
}

/** Merges the pull request together with every open one below it in its stack. */
export function mergeStack(hub: Hub, pull: PullState, request: MergeRequest, bypass = false) {
  checkMergeable(pull, request.sha)
  const below = pull.stack?.slice(0, pull.stack.indexOf(pull)) ?? []
  const members = [...below.filter(({ state }) => state === 'open'), pull]
  for (const member of members) {
    checkMergeable(member)
    // Each one is judged by the rules of the branch where the stack ends.
    if (!bypass) checkRules(hub, { ...member, base: members[0]?.base ?? member.base }, request)
  }
  for (const member of members) {
    const sha = member === pull ? request.sha : undefined
    markMerged(hub, member, land(hub, member, { ...request, sha }))
  }
}

export const isMethod = (value: unknown): value is MergeMethod =>
  value === 'squash' || value === 'merge' || value === 'rebase'
