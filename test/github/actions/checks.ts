import { apiUrl, checkRunJson, checkSuiteJson, commitJson } from '../shapes/repos.ts'
import { contains } from '../state/git.ts'
import { found, fullName, nextId, Refusal, smallId, timestamp } from '../state/hub.ts'
import { PASSING, runsOf, suiteState } from '../state/rules.ts'
import type {
  Account,
  CheckRun,
  Commit,
  Hub,
  RepoState,
  Status,
  Suite,
  SuiteState,
} from '../state/types.ts'
import { emit } from '../webhooks.ts'

export type RunFields = Partial<Omit<CheckRun, 'id' | 'suite'>>

/** An App has one suite per commit, except Actions, which has one per workflow run. */
export function suiteFor(
  hub: Hub,
  repo: RepoState,
  wanted: Pick<Suite, 'sha' | 'app' | 'workflow' | 'fork' | 'branch'>,
  fresh = false,
) {
  const known = repo.suites.findLast(
    ({ sha, app, workflow, fork, branch }) =>
      (!workflow || !wanted.branch || branch === wanted.branch) &&
      fork === wanted.fork &&
      sha === wanted.sha &&
      app === wanted.app &&
      workflow?.id === wanted.workflow?.id &&
      workflow?.event === wanted.workflow?.event,
  )
  if (known && !fresh) return known
  const now = hub.host.now()
  const suite: Suite = { id: nextId(hub), createdAt: now, updatedAt: now, ...wanted }
  repo.suites.push(suite)
  return suite
}

/** An App hears of another App's suite only when that suite completes. */
function tellSuite(hub: Hub, repo: RepoState, suite: Suite) {
  suite.updatedAt = hub.host.now()
  if (suiteState(repo, suite).status !== 'completed') return
  const unheard =
    repo.quirks.suitesNeedSubscription && !repo.installation?.events.includes('check_suite')
  if (unheard && suite.app !== hub.app) return
  const check_suite = checkSuiteJson(repo, suite, found(hub.commits.get(suite.sha)))
  emit(hub, repo, 'check_suite', suite.app.bot, { action: 'completed', check_suite })
}

function askForSuite(hub: Hub, repo: RepoState, suite: Suite, action: string, by: Account) {
  const json = checkSuiteJson(repo, suite, found(hub.commits.get(suite.sha)))
  // GitHub's description of these actions lists fewer events than an App can have.
  const check_suite = { ...json, app: { ...json.app, events: ['check_suite'] } }
  emit(hub, repo, 'check_suite', by, { action, check_suite })
}

/** The first push of a commit makes an empty suite for an App that writes checks. */
export function requestSuite(hub: Hub, repo: RepoState, { sha }: Commit, by: Account) {
  if (!repo.installation || repo.suites.some((one) => one.sha === sha && one.app === hub.app))
    return
  askForSuite(hub, repo, suiteFor(hub, repo, { sha, app: hub.app }), 'requested', by)
}

export function rerequestSuite(hub: Hub, repo: RepoState, suite: Suite, by: Account) {
  askForSuite(hub, repo, suite, 'rerequested', by)
}

export function setSuite(hub: Hub, repo: RepoState, suite: Suite, state?: SuiteState) {
  suite.stated = state
  tellSuite(hub, repo, suite)
  return suite
}

export function tellRun(
  hub: Hub,
  repo: RepoState,
  run: CheckRun,
  action: string,
  by = run.suite.app.bot,
) {
  emit(hub, repo, 'check_run', by, { action, check_run: checkRunJson(repo, run) })
}

function apply(hub: Hub, repo: RepoState, run: CheckRun, fields: RunFields) {
  const wasCompleted = run.status === 'completed'
  Object.assign(run, Object.fromEntries(Object.entries(fields).filter(([, v]) => v != null)))
  // A conclusion can be replaced but never taken away, so a completed run cannot be reopened.
  if (!run.conclusion) return
  run.status = 'completed'
  if (fields.conclusion) run.completedAt = hub.host.now()
  if (!wasCompleted && run.suite.app !== hub.app) {
    run.pendingUntil = hub.host.now() + repo.quirks.checkLagMs
  }
}

export function createRun(hub: Hub, repo: RepoState, suite: Suite, fields: RunFields) {
  const run: CheckRun = {
    id: repo.quirks.smallCheckIds ? smallId(hub) : nextId(hub),
    suite,
    name: '',
    status: 'queued',
    conclusion: null,
    startedAt: hub.host.now(),
  }
  repo.checkRuns.push(run)
  apply(hub, repo, run, fields)
  // Of a run that is created as finished, `completed` usually arrives first.
  if (run.conclusion) tellRun(hub, repo, run, 'completed')
  tellRun(hub, repo, run, 'created')
  tellSuite(hub, repo, suite)
  return run
}

export function updateRun(hub: Hub, repo: RepoState, run: CheckRun, fields: RunFields) {
  apply(hub, repo, run, fields)
  if (!fields.conclusion) return run
  tellRun(hub, repo, run, 'completed')
  tellSuite(hub, repo, run.suite)
  return run
}

/** Without a CI that answers, the failed jobs are only queued again. */
export function rerunFailedJobs(hub: Hub, repo: RepoState, suite: Suite, by: Account) {
  if (suiteState(repo, suite).status !== 'completed')
    throw new Refusal(403, 'This workflow is already running')
  const failed = runsOf(repo, suite).filter(({ conclusion }) => !PASSING.includes(conclusion ?? ''))
  if (failed.length === 0) throw new Refusal(403, 'This workflow run cannot be retried')
  suite.reruns = [...(suite.reruns ?? []), by]
  suite.stated = undefined
  if (repo.ci?.onRerun) repo.ci.onRerun(suite)
  else for (const { name } of failed) createRun(hub, repo, suite, { name })
}

export function addStatus(hub: Hub, repo: RepoState, fields: Omit<Status, 'id' | 'at'>) {
  const status = { id: nextId(hub), at: hub.host.now(), ...fields }
  const reported = found(hub.commits.get(status.sha))
  const commit = commitJson(repo, reported)
  // At most ten branches that contain the commit, which need not be their tip.
  const branches = [...repo.branches].filter(([, tip]) => contains(tip, reported))
  repo.statuses.push(status)
  emit(hub, repo, 'status', status.by, {
    id: status.id,
    sha: status.sha,
    name: fullName(repo),
    context: status.context,
    state: status.state,
    description: status.description ?? null,
    target_url: status.targetUrl ?? null,
    commit,
    branches: branches.slice(0, 10).map(([name, { sha }]) => ({
      name,
      commit: { sha, url: `${apiUrl(repo)}/commits/${sha}` },
      protected: false,
    })),
    created_at: timestamp(status.at),
    updated_at: timestamp(status.at),
  })
  return status
}
