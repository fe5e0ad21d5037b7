/** Reads what GitHub's summary of a commit leaves out: the results that newer ones hide, and who reported each. */

import { type Account, GHOST, isApp } from '../../core/inputs/account.ts'
import {
  type Check,
  type CiEvidence,
  hasStarted,
  isAnyones,
  isIdle,
  passed,
} from '../../core/inputs/checks.ts'
import { type Fact, factsOf, resultFacts } from '../../core/inputs/facts.ts'
import type { Pull } from '../../core/inputs/snapshot.ts'
import { botOfCheck } from '../../reviewers/index.ts'
import { digest } from '../../util/digest.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { readAppId } from '../repo/rules.ts'

const USUAL_APPS = 'status-apps'
const MAX_CONTEXTS = 200
const MAX_PAGES = 15
/** No workflow can start, fail and be run again in less time than this. */
const SHORTEST_RUN = 5000

/**
 * Notes each App that alone has posted under a name. `checks` have their `replaced` where it was read.
 */
export function learnUsualApps(lookups: Lookups, checks: Check[]): void {
  const usual = usualApps(lookups)
  const known = usual.size
  for (const check of checks) {
    const name = check.name.toLowerCase()
    const alone = check.replaced?.length === 0 && !isAnyones(check)
    if (alone && !usual.has(name) && usual.size < MAX_CONTEXTS) usual.set(name, check.by.login)
  }
  if (usual.size > known) lookups.remember(USUAL_APPS, [...usual], true)
}

function usualApps(lookups: Lookups): Map<string, string> {
  return new Map(lookups.recall<[string, string][]>(USUAL_APPS, 30 * DAY))
}

/**
 * Gives a test for whether it is worth a request to see what a passing status replaced. It is not,
 * if the status is from the App that usually posts it, and no other account is known to have failed it.
 */
export function hidingTest(
  lookups: Lookups,
  { author, committers, head }: Pull,
  facts: Fact[],
): (status: Check) => boolean {
  const usual = usualApps(lookups)
  return (status) => {
    const [name, { login }] = [status.name.toLowerCase(), status.by]
    const wrote = [author, ...committers].some((one) => one.login === login)
    const failedByOther = factsOf(facts, 'result').some(
      (fact) =>
        fact.sha === head &&
        fact.suite === null &&
        fact.name.toLowerCase() === name &&
        fact.login !== login,
    )
    return passed(status) && (wrote || failedByOther || usual.get(name) !== login)
  }
}

/**
 * The head's failures as facts. A result whose job did not run may hide one, and a skip may then pass.
 * `unread` are the results for which GitHub did not say what they hide.
 */
export async function readResults(
  reader: CiReader,
  { checks, suites }: CiEvidence,
  sha: string,
  facts: Fact[],
): Promise<{ results: Fact[]; unread: Check[] }> {
  const mayHaveRun = ({ suite, startedAt }: Check): boolean => {
    const createdAt = suites?.find(({ id }) => id === suite)?.createdAt ?? 0
    return (startedAt ?? Infinity) > createdAt + SHORTEST_RUN
  }
  const own = (checks ?? []).filter(({ name }) => !botOfCheck(name))
  const hiding = own.some(isIdle)
    ? own.filter((check) => (isIdle(check) || !hasStarted(check)) && mayHaveRun(check))
    : []
  const key = `runs:${sha}:${digest(hiding.map(({ id }) => id).join()).slice(0, 12)}`
  const hidden =
    hiding.length > 0
      ? await reader.lookups
          .get({ key, keep: DAY }, () => readHiddenRuns(reader, sha, hiding))
          .catch(onRefusal(null, 403, 404, 413))
      : []
  const results = resultFacts(sha, [...(hidden ?? []), ...(checks ?? [])], facts)
  return { results, unread: hidden ? [] : hiding }
}

type Ended = Parameters<typeof resultFacts>[1][number]

async function readHiddenRuns(
  { github, name }: CiReader,
  ref: string,
  hiding: Check[],
): Promise<Ended[]> {
  const route = 'GET /repos/{owner}/{repo}/commits/{ref}/check-runs'
  const check_name = hiding.length === 1 ? hiding[0]?.name : undefined
  const params = { ...name, ref, check_name, filter: 'all' }
  const runs = await github.list<Schema<'check-run'>>(route, params, MAX_PAGES, 'check_runs')
  const timeOf = (time: string | null): number | null => (time ? Date.parse(time) : null)
  return runs
    .filter((run) =>
      hiding.some((one) => one.suite === run.check_suite?.id && one.name === run.name),
    )
    .map((run) => ({
      id: run.id,
      suite: run.check_suite?.id ?? null,
      name: run.name,
      conclusion: run.conclusion,
      startedAt: timeOf(run.started_at),
      completedAt: timeOf(run.completed_at),
      by: appAccount(run.app?.slug ?? ''),
    }))
}

// Finds out what the rollup leaves out about who reported a check.

export interface CiReader {
  github: GitHub
  lookups: Lookups
  name: RepoName
}

const MAX_STATUS_PAGES = 5

export function statusCheck(name: string, state: string, createdAt: string, by: Account): Check {
  const at = Date.parse(createdAt)
  const conclusion = /^(pending|expected)$/i.test(state) ? null : state.toLowerCase()
  return {
    kind: 'status',
    id: at,
    name,
    app: null,
    origin: '',
    suite: null,
    conclusion,
    title: '',
    by,
    startedAt: at,
    completedAt: conclusion ? at : null,
  }
}

/** A check run names its App, but not the id of that App's account. */
export function appAccount(slug: string): Account {
  return { id: GHOST.id, login: `${slug}[bot]` }
}

/** GraphQL hides a private App, but REST names it on each of its check runs. */
export async function withRunApp({ github, lookups, name }: CiReader, run: Check): Promise<Check> {
  if (run.app !== null) return run
  const app = await lookups.get({ key: `suite-app:${run.suite}`, keep: DAY }, () =>
    github
      .rest<Schema<'check-run'>>('GET /repos/{owner}/{repo}/check-runs/{id}', {
        ...name,
        id: run.id,
      })
      .then(({ app }) => app && { id: app.id, slug: app.slug })
      .catch(onRefusal(null, 403, 404)),
  )
  return app ? { ...run, app: app.id, by: app.slug ? appAccount(app.slug) : GHOST } : run
}

/** A status names its creator's account, while a rule pins an App's id. */
export async function withStatusApp({ github, lookups }: CiReader, status: Check): Promise<Check> {
  if (!isApp(status.by)) return status
  const lookup = { key: `app:${status.by.login}`, shared: true, keep: DAY }
  const app = await lookups.get(lookup, () => readAppId(github, status.by.login))
  return app === null ? { ...status, privateApp: true } : { ...status, app }
}

/** Every status of a commit, newest first. Null if GitHub refuses, or there are too many. */
export function readStatuses({ github, name }: CiReader, ref: string): Promise<Check[] | null> {
  const route = 'GET /repos/{owner}/{repo}/commits/{ref}/statuses'
  return github
    .list<Schema<'status'>>(route, { ...name, ref }, MAX_STATUS_PAGES)
    .then((all) =>
      all.map(({ context, state, created_at, creator }) =>
        statusCheck(
          context,
          state,
          created_at,
          creator ? { id: creator.id, login: creator.login } : GHOST,
        ),
      ),
    )
    .catch(onRefusal(null, 403, 404, 413))
}

/** Each other account's last status of the same context. Undefined if `all` has not caught up. */
export function replacedBy(status: Check, all: Check[]): Check[] | undefined {
  // GitHub takes two contexts that differ only in case for one.
  const same = all.filter(({ name }) => name.toLowerCase() === status.name.toLowerCase())
  if (!same.some(({ id, by }) => id >= status.id && by.login === status.by.login)) return undefined
  const seen = new Set([status.by.login])
  return same.filter(({ by }) => !seen.has(by.login) && seen.add(by.login))
}
