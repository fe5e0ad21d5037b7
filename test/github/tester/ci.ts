import { addStatus, createRun, suiteFor, updateRun } from '../actions/checks.ts'
import { sha1 } from '../state/git.ts'
import { APP_SLUG, account, app } from '../state/hub.ts'
import type { Hub, RepoState } from '../state/types.ts'

export type Colour = 'green' | 'red' | 'pending'

export interface CheckOptions {
  /** The App's slug. Default `github-actions`. */
  app?: string
  workflow?: string
  event?: string
  /** Start another run of the workflow, which leaves the earlier one listed. */
  newSuite?: boolean
  title?: string
  summary?: string
  text?: string
}

export interface StatusOptions {
  by?: string
  description?: string
}

const RUN_STATES: Record<string, string> = {
  green: 'success',
  red: 'failure',
  pending: 'in_progress',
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
  const {
    app: slug = 'github-actions',
    workflow: file = 'CI',
    event = 'pull_request',
    newSuite,
    ...output
  } = options
  const id = Number.parseInt(sha1(file).slice(0, 7), 16)
  const workflow = slug === 'github-actions' ? { id, name: file, event } : undefined
  const suite = suiteFor(hub, repo, { sha, app: app(hub, slug), workflow }, newSuite)
  const state = RUN_STATES[result] ?? result
  const progress = ['queued', 'in_progress'].includes(state)
    ? { status: state }
    : { conclusion: state }
  const fields = { name, ...progress, ...output }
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
  { by = 'buildkite[bot]', description }: StatusOptions = {},
) {
  if (by.endsWith('[bot]')) app(hub, by.slice(0, -5))
  const state = { green: 'success', red: 'failure' }[result] ?? result
  return addStatus(hub, repo, { sha, context, state, description, by: account(hub, by) })
}

/** Reports every check that the repository's rules require, except ours. If there are none, `ci`. */
export function reportAll(hub: Hub, repo: RepoState, sha: string, colour: Colour) {
  const required = repo.rules.flatMap((rules) => rules.required).filter((c) => c.name !== APP_SLUG)
  const appIds = new Map(required.map(({ name, appId }) => [name, appId]))
  if (appIds.size === 0) appIds.set('ci', undefined)
  for (const [name, appId] of appIds) {
    const slug = [...hub.apps.values()].find(({ id }) => id === appId)?.slug
    reportCheck(hub, repo, sha, name, colour, { app: slug })
  }
}
