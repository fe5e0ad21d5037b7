import { blobOid, patch } from '../state/git.ts'
import { fullName, maybeTimestamp, timestamp } from '../state/hub.ts'
import { runsOf, suiteState } from '../state/rules.ts'
import { treeId } from '../state/trees.ts'
import type { Account, Change, CheckRun, Commit, RepoState, Status, Suite } from '../state/types.ts'
import { API, appJson, userJson, WEB } from './accounts.ts'

const LINKS = `archive assignees blobs branches collaborators comments commits compare contents
  contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment
  issue_events issues keys labels languages merges milestones notifications pulls releases
  stargazers statuses subscribers subscription tags teams trees`.split(/\s+/)

export const apiUrl = (repo: RepoState) => `${API}/repos/${fullName(repo)}`
export const webUrl = (repo: RepoState) => `${WEB}/${fullName(repo)}`

function buildRepoJson(repo: RepoState) {
  const url = apiUrl(repo)
  return {
    ...repoSummaryJson(repo),
    owner: userJson(repo.owner),
    url,
    html_url: webUrl(repo),
    ...Object.fromEntries(LINKS.map((link) => [`${link}_url`, `${url}/${link}`])),
    clone_url: `${webUrl(repo)}.git`,
    git_url: `git://github.com/${fullName(repo)}.git`,
    ssh_url: `git@github.com:${fullName(repo)}.git`,
    svn_url: webUrl(repo),
    mirror_url: null,
    description: null,
    homepage: null,
    language: null,
    license: null,
    fork: Boolean(repo.parent),
    default_branch: repo.defaultBranch,
    visibility: repo.private ? 'private' : 'public',
    topics: [],
    archived: false,
    disabled: false,
    has_issues: true,
    has_projects: false,
    has_downloads: false,
    has_wiki: false,
    has_pages: false,
    has_discussions: false,
    size: 1,
    forks: 0,
    forks_count: 0,
    open_issues: 0,
    open_issues_count: 0,
    stargazers_count: 0,
    watchers: 0,
    watchers_count: 0,
    created_at: timestamp(repo.createdAt),
    updated_at: timestamp(repo.createdAt),
    pushed_at: timestamp(repo.pushes.at(-1)?.at ?? repo.createdAt),
  }
}

const built = new WeakMap<RepoState, { key: string; json: ReturnType<typeof buildRepoJson> }>()

/** Kept until it changes: each pull request payload holds three of these. */
export function repoJson(repo: RepoState) {
  const key = `${fullName(repo)} ${repo.private} ${repo.defaultBranch} ${repo.pushes.length}`
  const known = built.get(repo)
  if (known?.key === key) return known.json
  const json = buildRepoJson(repo)
  built.set(repo, { key, json })
  return json
}

export const repoSummaryJson = (repo: RepoState) => ({
  id: repo.id,
  node_id: `R_${repo.id}`,
  name: repo.name,
  full_name: fullName(repo),
  private: repo.private,
})

export const gitUserJson = ({ login, id }: Account) => ({
  name: login,
  email: `${id}@users.noreply.github.com`,
})

export function commitJson(repo: RepoState, commit: Commit) {
  const links = (sha: string) => ({
    sha,
    url: `${apiUrl(repo)}/commits/${sha}`,
    html_url: `${webUrl(repo)}/commit/${sha}`,
  })
  const date = timestamp(commit.date)
  const tree = treeId(commit.tree)
  return {
    ...links(commit.sha),
    node_id: `C_${commit.sha}`,
    comments_url: `${apiUrl(repo)}/commits/${commit.sha}/comments`,
    commit: {
      url: `${apiUrl(repo)}/git/commits/${commit.sha}`,
      author: { ...gitUserJson(commit.author), date },
      committer: { ...gitUserJson(commit.committer), date },
      message: commit.message,
      comment_count: 0,
      tree: { sha: tree, url: `${apiUrl(repo)}/git/trees/${tree}` },
      verification: {
        verified: commit.verified,
        reason: commit.verified ? 'valid' : 'unsigned',
        signature: null,
        payload: null,
        verified_at: commit.verified ? date : null,
      },
    },
    author: commit.author.deleted ? null : userJson(commit.author),
    committer: commit.committer.deleted ? null : userJson(commit.committer),
    parents: commit.parents.map((parent) => links(parent.sha)),
  }
}

/** A commit as `push` and `merge_group` describe it. */
export const eventCommitJson = (commit: Commit) => ({
  id: commit.sha,
  tree_id: treeId(commit.tree),
  message: commit.message,
  timestamp: timestamp(commit.date),
  author: gitUserJson(commit.author),
  committer: gitUserJson(commit.committer),
})

export const fileJson = (repo: RepoState, sha: string, change: Change) => ({
  sha: blobOid(change.text),
  filename: change.path,
  previous_filename: change.previousPath,
  status: change.status,
  additions: change.additions,
  deletions: change.deletions,
  changes: change.additions + change.deletions,
  blob_url: `${webUrl(repo)}/blob/${sha}/${encodeURIComponent(change.path)}`,
  raw_url: `${webUrl(repo)}/raw/${sha}/${encodeURIComponent(change.path)}`,
  contents_url: `${apiUrl(repo)}/contents/${encodeURIComponent(change.path)}?ref=${sha}`,
  patch: change.additions + change.deletions > 0 ? patch(change) : undefined,
})

function pullsOfSuite(repo: RepoState, suite: Suite) {
  const where = { id: repo.id, url: apiUrl(repo), name: repo.name }
  // GitHub lists no pull request whose head is in a fork.
  const pulls = repo.pulls.filter(
    (pull) => pull.state === 'open' && pull.head.sha === suite.sha && pull.headRepo === repo,
  )
  return pulls.map((pull) => ({
    id: pull.id,
    number: pull.number,
    url: `${apiUrl(repo)}/pulls/${pull.number}`,
    head: { ref: pull.branch, sha: pull.head.sha, repo: where },
    base: { ref: pull.base, sha: pull.baseCommit.sha, repo: where },
  }))
}

const firstPushedTo = (repo: RepoState, sha: string) =>
  repo.pushes.find(({ after }) => after === sha)?.branch

/** Null for a commit that was pushed only to a fork. */
function headBranch(repo: RepoState, suite: Suite) {
  if (suite.fork) return null
  const ofPull = () => pullsOfSuite(repo, suite)[0]?.head.ref
  return suite.branch ?? ofPull() ?? firstPushedTo(repo, suite.sha) ?? null
}

export function checkSuiteJson(repo: RepoState, suite: Suite, commit: Commit) {
  const url = `${apiUrl(repo)}/check-suites/${suite.id}`
  const pull_requests = pullsOfSuite(repo, suite)
  return {
    id: suite.id,
    node_id: `CS_${suite.id}`,
    head_branch: headBranch(repo, suite),
    head_sha: suite.sha,
    ...suiteState(repo, suite),
    url,
    before: commit.parents[0]?.sha ?? null,
    after: suite.sha,
    pull_requests,
    app: appJson(suite.app),
    created_at: timestamp(suite.createdAt),
    updated_at: timestamp(suite.updatedAt),
    latest_check_runs_count: runsOf(repo, suite).length,
    check_runs_url: `${url}/check-runs`,
    head_commit: eventCommitJson(commit),
  }
}

export const branchOf = (repo: RepoState, { sha, fork, branch }: Suite) =>
  branch ??
  [...(fork ?? repo).branches].find(([, tip]) => tip.sha === sha)?.[0] ??
  firstPushedTo(fork ?? repo, sha) ??
  repo.defaultBranch

export function workflowRunJson(repo: RepoState, suite: Suite, commit: Commit) {
  const url = `${apiUrl(repo)}/actions/runs/${suite.id}`
  const links = ['jobs', 'logs', 'check_suite', 'artifacts', 'cancel', 'rerun', 'workflow']
  const rerunBy = suite.reruns?.at(-1)
  return {
    id: suite.id,
    node_id: `WFR_${suite.id}`,
    check_suite_id: suite.id,
    workflow_id: suite.workflow?.id,
    event: suite.workflow?.event,
    path: `.github/workflows/${suite.workflow?.id}.yml`,
    display_title: commit.message,
    run_number: 1,
    run_attempt: 1 + (suite.reruns?.length ?? 0),
    ...(rerunBy && { triggering_actor: userJson(rerunBy) }),
    ...suiteState(repo, suite),
    head_branch: branchOf(repo, suite),
    head_sha: suite.sha,
    head_commit: eventCommitJson(commit),
    repository: repoJson(repo),
    head_repository: repoJson(suite.fork ?? repo),
    pull_requests: pullsOfSuite(repo, suite),
    created_at: timestamp(suite.createdAt),
    updated_at: timestamp(suite.updatedAt),
    url,
    html_url: `${webUrl(repo)}/actions/runs/${suite.id}`,
    ...Object.fromEntries(links.map((link) => [`${link}_url`, `${url}/${link}`])),
  }
}

export const statusJson = (repo: RepoState, status: Status) => ({
  id: status.id,
  node_id: `SC_${status.id}`,
  url: `${apiUrl(repo)}/statuses/${status.sha}`,
  avatar_url: null,
  state: status.state,
  context: status.context,
  description: status.description ?? null,
  target_url: status.targetUrl ?? null,
  created_at: timestamp(status.at),
  updated_at: timestamp(status.at),
  creator: status.by.deleted ? null : userJson(status.by),
})

export function checkRunJson(repo: RepoState, run: CheckRun) {
  const { suite } = run
  const url = `${apiUrl(repo)}/check-runs/${run.id}`
  const pull_requests = pullsOfSuite(repo, suite)
  return {
    id: run.id,
    node_id: `CR_${run.id}`,
    name: run.name,
    head_sha: suite.sha,
    external_id: run.externalId ?? '',
    url,
    html_url: `${webUrl(repo)}/runs/${run.id}`,
    details_url: run.detailsUrl ?? `${WEB}/apps/${suite.app.slug}`,
    status: run.status,
    conclusion: run.conclusion,
    started_at: timestamp(run.startedAt),
    completed_at: maybeTimestamp(run.completedAt),
    output: {
      title: run.title ?? null,
      summary: run.summary ?? null,
      text: run.text ?? null,
      annotations_count: 0,
      annotations_url: `${url}/annotations`,
    },
    check_suite: {
      id: suite.id,
      head_sha: suite.sha,
      head_branch: headBranch(repo, suite),
      pull_requests,
    },
    app: appJson(suite.app),
    pull_requests,
  }
}
