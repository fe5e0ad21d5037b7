/** Finds out what the rollup leaves out about who reported a check. */

import { type Account, GHOST, isApp } from '../../clearance/inputs/account.ts'
import type { Check } from '../../clearance/inputs/checks.ts'
import { DAY } from '../../util/durations.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { readAppId } from '../repo/rules.ts'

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
