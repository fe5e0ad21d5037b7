import { addStatus, createRun, setSuite, suiteFor, updateRun } from '../actions/checks.ts'
import { webUrl } from '../shapes/repos.ts'
import { sha1 } from '../state/git.ts'
import { APP_SLUG, account, app } from '../state/hub.ts'
import type { CheckRun, Hub, RepoState } from '../state/types.ts'

export type Colour = 'green' | 'red' | 'pending'

export interface SuiteOptions {
  /** The App's slug. Default `github-actions`. */
  app?: string
  workflow?: string
  event?: string
  /** The branch whose push or pull request started the run. */
  branch?: string
  /** Start another run of the workflow, which leaves the earlier one listed. */
  newSuite?: boolean
  /** The run is for a pull request from this fork: its `state.headRepo`. */
  fork?: RepoState
}

export interface CheckOptions extends SuiteOptions {
  /** More jobs are to come, so the suite stays in progress when this run has finished. */
  more?: boolean
  title?: string
  summary?: string
  text?: string
  detailsUrl?: string
  annotations?: CheckRun['annotations']
  steps?: CheckRun['steps']
  log?: CheckRun['log']
}

export interface StatusOptions {
  by?: string
  description?: string
  targetUrl?: string
}

const RUN_STATES: Record<string, string> = {
  green: 'success',
  red: 'failure',
  pending: 'in_progress',
}

const UNFINISHED = ['queued', 'in_progress', 'waiting', 'requested']

function suiteOf(hub: Hub, repo: RepoState, sha: string, options: SuiteOptions) {
  const { app: slug = 'github-actions', workflow: name = 'CI', event = 'pull_request' } = options
  const id = Number.parseInt(sha1(name).slice(0, 7), 16)
  const workflow = slug === 'github-actions' ? { id, name, event } : undefined
  return suiteFor(
    hub,
    repo,
    { sha, app: app(hub, slug), workflow, fork: options.fork, branch: options.branch },
    options.newSuite,
  )
}

/**
 * Gives a suite a status or a conclusion, which holds until one of its runs is reported.
 * `done` says that no more jobs are to come, so that the suite follows its runs again.
 */
export function reportSuite(
  hub: Hub,
  repo: RepoState,
  sha: string,
  result: string,
  options: SuiteOptions = {},
) {
  const word = RUN_STATES[result] ?? result
  const state = UNFINISHED.includes(word)
    ? { status: word, conclusion: null }
    : { status: 'completed', conclusion: word }
  const suite = suiteOf(hub, repo, sha, options)
  return setSuite(hub, repo, suite, result === 'done' ? undefined : state)
}

/** Moves the unfinished run of that name along. If there is none, starts one: a re-run. */
export function reportCheck(
  hub: Hub,
  repo: RepoState,
  sha: string,
  name: string,
  result: string,
  options: CheckOptions = {},
) {
  const { more, title, summary, text, annotations, steps, log } = options
  const suite = suiteOf(hub, repo, sha, options)
  suite.stated = more ? { status: 'in_progress', conclusion: null } : undefined
  const state = RUN_STATES[result] ?? result
  const progress = ['queued', 'in_progress'].includes(state)
    ? { status: state }
    : { conclusion: state }
  const runUrl = suite.workflow && `${webUrl(repo)}/actions/runs/${suite.id}/job/1`
  const { detailsUrl = options.branch && runUrl } = options
  const fields = { name, ...progress, title, summary, text, annotations, steps, log, detailsUrl }
  const running = repo.checkRuns.findLast(
    (r) => r.suite === suite && r.name === name && !r.conclusion,
  )
  return running ? updateRun(hub, repo, running, fields) : createRun(hub, repo, suite, fields)
}

export function reportStatus(
  hub: Hub,
  repo: RepoState,
  sha: string,
  context: string,
  result: string,
  { by = 'buildkite[bot]', description, targetUrl }: StatusOptions = {},
) {
  if (by.endsWith('[bot]')) app(hub, by.slice(0, -5))
  const state = { green: 'success', red: 'failure' }[result] ?? result
  return addStatus(hub, repo, { sha, context, state, description, targetUrl, by: account(hub, by) })
}

/** Every check that the repository's rules require, except ours. If there are none, `ci`. */
export function requiredChecks(hub: Hub, repo: RepoState) {
  const required = repo.rules.flatMap((rules) => rules.required).filter((c) => c.name !== APP_SLUG)
  const appIds = new Map(required.map(({ name, appId }) => [name, appId]))
  if (appIds.size === 0) appIds.set('ci', undefined)
  return [...appIds].map(([name, appId]) => ({
    name,
    app: [...hub.apps.values()].find(({ id }) => id === appId)?.slug,
  }))
}

export function reportAll(hub: Hub, repo: RepoState, sha: string, colour: Colour) {
  for (const { name, app } of requiredChecks(hub, repo)) {
    reportCheck(hub, repo, sha, name, colour, { app })
  }
}
