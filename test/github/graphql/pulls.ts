import { entryOf, queueOf } from '../actions/queue.ts'
import { pullNodeId, pullUrl } from '../shapes/pulls.ts'
import { webUrl } from '../shapes/repos.ts'
import { pullCommits, pullDiff, resolveRef, sum } from '../state/git.ts'
import { account, fullName, maybeTimestamp, Refusal, roleOf, timestamp } from '../state/hub.ts'
import { countChanges, listChanges } from '../state/quirks.ts'
import { queueRule, readMergeState, reviewDecision, rulesFor } from '../state/rules.ts'
import { listFolder } from '../state/trees.ts'
import type { Change, PullState, QueueEntry, RepoState } from '../state/types.ts'
import { blobNode, commitNode, refNode, rollupNode, treeNode } from './commits.ts'
import { conversationFields } from './conversation.ts'
import { actorNode, byId, connection, type Paging, textFields, type Viewer } from './nodes.ts'

interface PullFilter extends Paging {
  states?: string[]
  baseRefName?: string
  headRefName?: string
  orderBy?: { field: string; direction: string }
}

const stateOf = (pull: PullState) => (pull.merged ? 'MERGED' : pull.state.toUpperCase())

function once<T>(compute: () => T) {
  let value: T | undefined
  return () => {
    value ??= compute()
    return value
  }
}

const fileNode = ({ path, additions, deletions, status }: Change) => ({
  path,
  additions,
  deletions,
  changeType: status === 'removed' ? 'DELETED' : status.toUpperCase(),
})

export function entryNode(viewer: Viewer, entry?: QueueEntry): object | undefined {
  if (!entry) return
  const { pull, group } = entry
  return {
    id: `MQE_${entry.id}`,
    position: queueOf(viewer.hub, pull).indexOf(entry) + 1,
    state: group ? 'AWAITING_CHECKS' : 'QUEUED',
    enqueuedAt: timestamp(entry.at),
    enqueuer: actorNode(entry.by),
    headCommit: () => commitNode(viewer, pull.repo, group),
    baseCommit: () => commitNode(viewer, pull.repo, group?.parents[0]),
    pullRequest: () => pullNode(viewer, pull),
    mergeQueue: () => queueNode(viewer, pull),
  }
}

function queueNode(viewer: Viewer, pull: PullState) {
  const entries = (paging: Paging) =>
    connection(queueOf(viewer.hub, pull), paging, (entry) => entryNode(viewer, entry), byId)
  return queueRule(pull) && { entries }
}

function stackFields(viewer: Viewer, pull: PullState) {
  const { stack } = pull
  if (!stack) return { stack: null, stackEntry: null }
  const entry = (member: PullState) => ({
    position: stack.indexOf(member) + 1,
    pullRequest: () => pullNode(viewer, member),
  })
  const entries = (paging: Paging) => connection(stack, paging, entry)
  return {
    stack: { size: stack.length, baseRefName: stack[0]?.base, entries },
    stackEntry: entry(pull),
  }
}

/** A fork's branch is associated with pull requests in other repositories too. */
function branchNode(viewer: Viewer, headRepo: RepoState, branch: string) {
  const ref = refNode(viewer, headRepo, branch)
  const associatedPullRequests = (filter: PullFilter) => {
    const pulls = [...viewer.hub.pulls.values()].filter(
      (pull) => pull.headRepo === headRepo && pull.branch === branch,
    )
    return pullList(viewer, pulls, filter)
  }
  const refUpdateRule = () => {
    const classic = rulesFor(headRepo, branch).find(({ kind }) => kind === 'classic')
    return classic && { requiredApprovingReviewCount: classic.approvals ?? null }
  }
  return ref && { ...ref, associatedPullRequests, refUpdateRule }
}

/** GitHub asks the code owners by itself. A review ends the request for it. */
function awaitedReviewers(pull: PullState) {
  const codeOwners = pull.draft
    ? []
    : rulesFor(pull.repo, pull.base).flatMap((r) => r.codeOwners ?? [])
  const done = [pull.author, ...pull.reviews.map(({ author }) => author)].map(({ login }) => login)
  return [...new Set([...codeOwners, ...pull.requestedReviewers])].filter(
    (one) => !done.includes(one),
  )
}

export function pullNode(viewer: Viewer, pull: PullState): object {
  const { hub } = viewer
  const { repo, merged } = pull
  const changes = once(() => pullDiff(pull))
  const mergeState = once(() => readMergeState(hub, pull))
  const unlessForbidden = (node: () => unknown) => () => {
    const closed = pull.headRepo !== repo && !repo.quirks.forkActivity
    if (!closed || !repo.quirks.forbiddenForks) return node()
    throw new Refusal(403, 'Resource not accessible by integration')
  }
  return {
    ...textFields(repo, pull),
    ...conversationFields(viewer, pull).fields,
    ...stackFields(viewer, pull),
    __typename: 'PullRequest',
    id: pullNodeId(pull),
    number: pull.number,
    url: pullUrl(pull),
    title: pull.title,
    state: stateOf(pull),
    isDraft: pull.draft,
    updatedAt: timestamp(pull.updatedAt),
    closedAt: maybeTimestamp(pull.closedAt),
    repository: () => repoNode(viewer, repo),
    headRefOid: pull.head.sha,
    headRefName: pull.branch,
    headRef: unlessForbidden(() =>
      pull.branchDeleted ? null : branchNode(viewer, pull.headRepo, pull.branch),
    ),
    headRepository: unlessForbidden(() => repoNode(viewer, pull.headRepo)),
    headRepositoryOwner: () => actorNode(pull.headRepo.owner),
    isCrossRepository: pull.headRepo !== repo,
    baseRepository: () => repoNode(viewer, repo),
    baseRefName: pull.base,
    baseRefOid: pull.baseCommit.sha,
    baseRef: () => refNode(viewer, repo, pull.base),
    additions: () => sum(changes(), 'additions'),
    deletions: () => sum(changes(), 'deletions'),
    changedFiles: () => countChanges(repo, changes()),
    files: (paging: Paging) => connection(listChanges(repo, changes()), paging, fileNode),
    commits: (paging: Paging) =>
      connection(pullCommits(pull), paging, (c) => ({ commit: commitNode(viewer, repo, c) })),
    statusCheckRollup: () =>
      pull.branchDeleted && repo.quirks.rollupNeedsBranch
        ? null
        : rollupNode(viewer, repo, pull.head),
    mergeStateStatus: mergeState,
    mergeable: () =>
      ({ UNKNOWN: 'UNKNOWN', DIRTY: 'CONFLICTING' })[mergeState() as string] ?? 'MERGEABLE',
    reviewDecision: () => reviewDecision(pull),
    reviewRequests: (paging: Paging) =>
      connection(awaitedReviewers(pull), paging, (name) => ({
        requestedReviewer: name.startsWith('@')
          ? { __typename: 'Team', combinedSlug: name.slice(1) }
          : actorNode(account(hub, name)),
      })),
    merged: Boolean(merged),
    mergedAt: maybeTimestamp(merged?.at),
    mergedBy: () => merged && actorNode(account(hub, merged.by)),
    mergeCommit: () => commitNode(viewer, repo, merged?.commit),
    potentialMergeCommit: () => commitNode(viewer, repo, pull.testMerge),
    isMergeQueueEnabled: () => Boolean(queueRule(pull)),
    isInMergeQueue: () => Boolean(entryOf(hub, pull)),
    mergeQueueEntry: () => entryNode(viewer, entryOf(hub, pull)),
    mergeQueue: () => queueNode(viewer, pull),
  }
}

function pullList(viewer: Viewer, pulls: PullState[], filter: PullFilter) {
  const { states, baseRefName, headRefName, orderBy } = filter
  const field = orderBy?.field === 'UPDATED_AT' ? 'updatedAt' : 'createdAt'
  const sign = orderBy?.direction === 'DESC' ? -1 : 1
  const key = (pull: PullState) => sign * (Math.floor(pull[field] / 1000) * 1e5 + pull.number)
  const wanted = pulls.filter(
    (pull) =>
      (!states || states.includes(stateOf(pull))) &&
      (!baseRefName || pull.base === baseRefName) &&
      (!headRefName || pull.branch === headRefName),
  )
  wanted.sort((a, b) => key(a) - key(b))
  return connection(wanted, filter, (pull) => pullNode(viewer, pull), key)
}

export function repoNode(viewer: Viewer, repo: RepoState): object {
  return {
    __typename: 'Repository',
    id: `R_${repo.id}`,
    databaseId: repo.id,
    name: repo.name,
    nameWithOwner: fullName(repo),
    url: webUrl(repo),
    owner: () => actorNode(repo.owner),
    isPrivate: repo.private,
    viewerPermission: () =>
      viewer.installation
        ? null
        : roleOf(repo, viewer.account).toUpperCase().replace('NONE', 'READ'),
    isArchived: false,
    squashMergeAllowed: repo.methods.includes('squash'),
    mergeCommitAllowed: repo.methods.includes('merge'),
    rebaseMergeAllowed: repo.methods.includes('rebase'),
    defaultBranchRef: () => refNode(viewer, repo, repo.defaultBranch),
    ref: ({ qualifiedName }: { qualifiedName: string }) =>
      branchNode(viewer, repo, qualifiedName.replace(/^refs\/heads\//, '')),
    object: ({ oid, expression = oid ?? '' }: { oid?: string; expression?: string }) => {
      const [, ref = '', path] = expression.match(/^([^:]*)(?::(.*))?$/) ?? []
      const commit = resolveRef(viewer.hub, repo, ref)
      if (path === undefined) return commitNode(viewer, repo, commit)
      const text = commit?.tree.get(path)
      if (text !== undefined) return blobNode(text)
      if (!commit) return null
      if (path === '') return treeNode(commit.tree)
      const parent = listFolder(commit.tree, path.split('/').slice(0, -1).join('/'))
      const folder = parent.find((entry) => entry.path === path)?.content
      return folder instanceof Map ? treeNode(folder) : null
    },
    pullRequests: (filter: PullFilter) => pullList(viewer, repo.pulls, filter),
    pullRequest: ({ number }: { number: number }) => {
      const pull = repo.pulls.find((candidate) => candidate.number === number)
      if (pull) return pullNode(viewer, pull)
      throw new Refusal(404, `Could not resolve to a PullRequest with the number of ${number}.`)
    },
  }
}
