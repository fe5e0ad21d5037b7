import { permit } from '../routes/context.ts'
import { branchOf, gitUserJson, webUrl } from '../shapes/repos.ts'
import { between, blobOid, contains, log, pullCommits, resolveRef } from '../state/git.ts'
import { maybeTimestamp, Refusal, seenTip, timestamp } from '../state/hub.ts'
import { listedRuns, listedStatuses, runsOf, suiteState } from '../state/rules.ts'
import { listFolder, treeId } from '../state/trees.ts'
import type {
  Account,
  CheckRun,
  Commit,
  PullState,
  RepoState,
  Status,
  Suite,
  Tree,
} from '../state/types.ts'
import { actorNode, byId, connection, type Paging, userNode, type Viewer } from './nodes.ts'
import { pullNode } from './pulls.ts'

const BLOB_LIMIT = 512_000

export function blobNode(text: string) {
  const byteSize = Buffer.byteLength(text)
  const isBinary = text.includes('\0')
  return {
    __typename: 'Blob',
    oid: () => blobOid(text),
    text: isBinary ? null : text.slice(0, BLOB_LIMIT),
    isBinary,
    isTruncated: byteSize > BLOB_LIMIT,
    byteSize,
  }
}

export const treeNode = (tree: Tree): object => ({
  __typename: 'Tree',
  oid: () => treeId(tree),
  entries: () =>
    listFolder(tree, '').map(({ name, content }) => ({
      name,
      type: typeof content === 'string' ? 'blob' : 'tree',
      object: () => (typeof content === 'string' ? blobNode(content) : treeNode(content)),
    })),
})

/** The pull request that brought the commit in. Off the default branch, also the open ones with it. */
function pullsWith({ hub }: Viewer, repo: RepoState, commit: Commit) {
  const landed = ({ merged, base }: PullState) => {
    const push = repo.pushes.find(
      ({ branch, after }) => branch === base && after === merged?.commit,
    )
    const [before, after] = [push?.before, push?.after].map((sha) => hub.commits.get(sha ?? ''))
    return before && after && between(before, after).includes(commit)
  }
  const tip = repo.branches.get(repo.defaultBranch)
  const onDefault = tip && contains(tip, commit)
  return repo.pulls.filter((pull) =>
    pull.state === 'open' ? !onDefault && pullCommits(pull).includes(commit) : landed(pull),
  )
}

const lags = ({ hub }: Viewer, run: CheckRun) => (run.pendingUntil ?? 0) > hub.host.now()

function suiteNode(viewer: Viewer, repo: RepoState, suite: Suite) {
  const { app, workflow, id } = suite
  const state = () =>
    runsOf(repo, suite).some((run) => lags(viewer, run))
      ? { status: 'in_progress', conclusion: null }
      : suiteState(repo, suite)
  return {
    id: `CS_${id}`,
    databaseId: id,
    status: () => state().status.toUpperCase(),
    conclusion: () => state().conclusion?.toUpperCase(),
    createdAt: () => timestamp(suite.createdAt),
    updatedAt: () => timestamp(suite.updatedAt),
    // A branch that was deleted is null here, although REST and webhooks still name it.
    branch: () => (suite.fork ? null : refNode(viewer, repo, branchOf(repo, suite))),
    checkRuns: (paging: Paging) =>
      connection(runsOf(repo, suite), paging, (run) => runNode(viewer, repo, run)),
    app: () => {
      if (repo.quirks.privateApps.includes(app.slug)) {
        throw new Refusal(403, 'Resource not accessible by integration')
      }
      return { databaseId: app.id, slug: app.slug, name: app.slug }
    },
    workflowRun: () => {
      if (!workflow) return null
      permit(viewer, undefined, 'actions:read')
      const { event, name } = workflow
      const url = `${webUrl(repo)}/actions/runs/${id}`
      const runAttempt = () => {
        const names = repo.checkRuns.filter((run) => run.suite === suite).map((run) => run.name)
        return 1 + names.length - new Set(names).size
      }
      return { databaseId: id, event, url, runAttempt, workflow: { databaseId: workflow.id, name } }
    },
  }
}

function runNode(viewer: Viewer, repo: RepoState, run: CheckRun): object {
  const lagging = lags(viewer, run)
  return {
    __typename: 'CheckRun',
    id: `CR_${run.id}`,
    databaseId: run.id,
    name: run.name,
    status: lagging ? 'IN_PROGRESS' : run.status.toUpperCase(),
    conclusion: lagging ? null : run.conclusion?.toUpperCase(),
    title: run.title,
    summary: run.summary,
    text: run.text,
    externalId: run.externalId ?? '',
    detailsUrl: run.detailsUrl,
    permalink: () => `${webUrl(repo)}/runs/${run.id}`,
    annotations: (paging: Paging) =>
      connection(run.annotations ?? [], paging, ({ path, line, message, level = 'failure' }) => ({
        path,
        message,
        title: null,
        annotationLevel: level.toUpperCase(),
        location: { start: { line }, end: { line } },
      })),
    steps: (paging: Paging) =>
      connection(
        run.steps ?? [],
        paging,
        ({ name, conclusion, completedAt = run.completedAt }) => ({
          name,
          conclusion: conclusion.toUpperCase(),
          completedAt: maybeTimestamp(completedAt),
        }),
      ),
    startedAt: () => timestamp(run.startedAt),
    completedAt: () => maybeTimestamp(lagging ? undefined : run.completedAt),
    checkSuite: () => suiteNode(viewer, repo, run.suite),
  }
}

const statusNode = (status: Status) => ({
  __typename: 'StatusContext',
  id: `SC_${status.id}`,
  context: status.context,
  state: status.state.toUpperCase(),
  description: status.description,
  targetUrl: status.targetUrl ?? null,
  createdAt: timestamp(status.at),
  creator: actorNode(status.by),
})

/** Null, not empty, where nothing has reported. */
export function rollupNode(viewer: Viewer, repo: RepoState, commit: Commit) {
  const contexts = [...listedRuns(repo, commit.sha), ...listedStatuses(repo, commit.sha)]
  if (contexts.length === 0) return null
  permit(viewer, repo, 'checks:read')
  const node = (item: CheckRun | Status) =>
    'suite' in item ? runNode(viewer, repo, item) : statusNode(item)
  contexts.sort((a, b) => a.id - b.id)
  return {
    commit: () => commitNode(viewer, repo, commit),
    contexts: (paging: Paging) => connection(contexts, paging, node, byId),
  }
}

export function commitNode(
  viewer: Viewer,
  repo: RepoState,
  which?: Commit | string,
): object | null {
  const commit = typeof which === 'string' ? viewer.hub.commits.get(which) : which
  if (!commit) return null
  const gitActor = (who: Account) => () => ({
    ...gitUserJson(who),
    date: timestamp(commit.date),
    user: who.login === 'web-flow' ? null : userNode(who),
  })
  const list = (commits: Commit[], paging: Paging) =>
    connection(commits, paging, (other) => commitNode(viewer, repo, other))
  return {
    __typename: 'Commit',
    id: `C_${commit.sha}`,
    oid: commit.sha,
    url: () => `${webUrl(repo)}/commit/${commit.sha}`,
    message: commit.message,
    messageHeadline: () => commit.message.split('\n')[0],
    committedDate: () => timestamp(commit.date),
    authoredDate: () => timestamp(commit.date),
    author: gitActor(commit.author),
    committer: gitActor(commit.committer),
    signature: commit.verified
      ? { __typename: 'GpgSignature', isValid: true, wasSignedByGitHub: true }
      : null,
    parents: (paging: Paging) => list(commit.parents, paging),
    history: (paging: Paging) => list(log(commit), paging),
    tree: () => treeNode(commit.tree),
    associatedPullRequests: (paging: Paging) =>
      connection(pullsWith(viewer, repo, commit), paging, (pull) => pullNode(viewer, pull)),
    statusCheckRollup: () => rollupNode(viewer, repo, commit),
    checkSuites: (paging: Paging) => {
      permit(viewer, repo, 'checks:read')
      if (repo.quirks.hiddenSuites) throw new Refusal(403, 'Resource not accessible by integration')
      const suites = repo.suites.filter(({ sha }) => sha === commit.sha)
      return connection(suites, paging, (suite) => suiteNode(viewer, repo, suite), byId)
    },
  }
}

export function refNode(viewer: Viewer, repo: RepoState, name: string) {
  const tip = seenTip(viewer.hub, repo, name)
  const compare = ({ headRef }: { headRef: string }) => {
    const head = resolveRef(viewer.hub, repo, headRef)
    if (!head || (repo.quirks.noPullRefComparison && headRef.startsWith('refs/pull/')))
      throw new Refusal(404, `Could not resolve head ref '${headRef}'.`)
    return {
      aheadBy: () => between(tip, head).length,
      headTarget: () => commitNode(viewer, repo, head),
    }
  }
  return tip && { name, target: () => commitNode(viewer, repo, tip), compare }
}
