/** The repositories that a person can read, and how each is set up. */

import { and, asc, desc, eq, inArray, sql } from 'drizzle-orm'
import type { GitHub } from '../../../github/client/client.ts'
import { Lookups } from '../../../github/client/lookups.ts'
import type { Schema } from '../../../github/client/schema.ts'
import { policyFileOf, resolvePolicy } from '../../../github/repo/policy-file.ts'
import { policyFields, type RawPolicy } from '../../../github/repo/policy-query.ts'
import type { Policy } from '../../../policy/index.ts'
import type { Services } from '../../../services/services.ts'
import type { Db } from '../../../store/db.ts'
import { ACTOR } from '../../../store/decode.ts'
import { OPEN } from '../../../store/pulls.ts'
import type { Address } from '../../../store/repos.ts'
import { pulls, repos } from '../../../store/schema.ts'
import { asCaller } from '../../access.ts'
import type { Viewer } from '../../context.ts'
import { askAbout, readableAmong } from '../../readable.ts'

export interface RepoLine extends Address {
  active: boolean
  open: number
  forOwner: number
}

export type Condition =
  Policy['mode'] | 'no-policy' | 'broken' | 'unknown' | 'suspended' | 'removed'

export interface RepoList {
  lines: (RepoLine & { condition: Condition })[]
  /** The suspended installations, with the page on which each can be unsuspended. */
  suspended: { id: number; account: string; url: string }[]
  installUrl: string | null
}

/** Twenty requests to GitHub. Those with the most to show come first. */
export const MAX_REPOS = 2000
/** These keep a page within Cloudflare's 50 requests. */
const MAX_PARENT_REQUESTS = 12
const MAX_INSTALLATIONS = 5

/** `cut` says that Clearhead knows more repositories than one page can check. */
export async function readableRepos(
  services: Services,
  viewer: Viewer,
  within?: string,
): Promise<{ repos: RepoLine[]; cut: boolean }> {
  const known = await listRepos(services.db, within)
  const readable = await readableAmong(asCaller(services, viewer.token), known.slice(0, MAX_REPOS))
  return { repos: readable, cut: known.length > MAX_REPOS }
}

function listRepos(db: Db, account?: string): Promise<RepoLine[]> {
  const { id, installationId, owner, name, active } = repos
  const open = sql<number>`count(${pulls.status})`
  const forOwner = sql<number>`count(iif(${ACTOR} = 'owner', 1, null))`
  return db
    .select({ id, installationId, owner, name, active, open, forOwner })
    .from(repos)
    .leftJoin(pulls, and(eq(pulls.repoId, id), inArray(pulls.state, OPEN)))
    .where(account ? eq(sql`lower(${owner})`, account.toLowerCase()) : undefined)
    .groupBy(id)
    .orderBy(desc(active), desc(forOwner), desc(open), asc(repos.slug))
    .limit(MAX_REPOS + 1)
}

/** Reads the policies of `shown` from GitHub, because no pass stores one until a pull request opens. */
export async function describeRepos(
  services: Services,
  viewer: Viewer,
  all: RepoLine[],
  shown: RepoLine[],
): Promise<RepoList> {
  const { app, now } = services
  const asApp = app.asApp()
  const [files, suspended, installUrl] = await Promise.all([
    askAbout<RawPolicy>(
      asCaller(services, viewer.token),
      'Policies',
      shown,
      policyFields('HEAD'),
    ).catch(() => []),
    readSuspended(asApp, all),
    asApp.rest<{ html_url: string }>('GET /app').then(
      ({ html_url }) => `${html_url}/installations/new`,
      () => null,
    ),
  ])
  const budget = { left: MAX_PARENT_REQUESTS }
  const lookups = new Map(shown.map(({ installationId }) => [installationId, new Lookups(now)]))
  const conditionOf = async (
    { active, installationId }: RepoLine,
    raw?: RawPolicy | null,
  ): Promise<Condition> => {
    if (!active) return suspended.some(({ id }) => id === installationId) ? 'suspended' : 'removed'
    if (!raw) return 'unknown'
    const file = policyFileOf(raw)
    if (!file) return 'no-policy'
    // The viewer may be unable to read a parent policy that the App can.
    const github = app.asInstallation(installationId, budget)
    return resolvePolicy(github, lookups.get(installationId) as Lookups, file, null).then(
      ({ policy, problem }) => (problem ? 'broken' : policy.mode),
      () => 'unknown',
    )
  }
  const lines = await Promise.all(
    shown.map(async (repo, i) => ({ ...repo, condition: await conditionOf(repo, files[i]) })),
  )
  return { lines, suspended, installUrl }
}

async function readSuspended(asApp: GitHub, all: RepoLine[]): Promise<RepoList['suspended']> {
  const stopped = new Map(all.flatMap((repo) => (repo.active ? [] : [[repo.installationId, repo]])))
  const found = [...stopped].slice(0, MAX_INSTALLATIONS).map(([id, { owner }]) =>
    asApp.rest<Schema<'installation'>>('GET /app/installations/{id}', { id }).then(
      ({ suspended_at, html_url }) => (suspended_at ? [{ id, account: owner, url: html_url }] : []),
      () => [],
    ),
  )
  return (await Promise.all(found)).flat()
}
