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
import { among } from '../../../store/db.ts'
import { ACTOR } from '../../../store/decode.ts'
import { OPEN } from '../../../store/pulls.ts'
import type { Address } from '../../../store/repos.ts'
import { freezes, pulls, repos } from '../../../store/schema.ts'
import { readSharedCauses } from '../../../store/waits.ts'
import { asCaller, type RepoAccess } from '../../access.ts'
import type { Viewer } from '../../context.ts'
import { askAbout, readableAmong } from '../../readable.ts'

export interface RepoLine extends Address {
  active: boolean
  access: RepoAccess
}

interface RepoState {
  condition: Condition
  open: number
  forOwner: number
  /** What keeps its pull requests from merging, whatever their authors do. */
  trouble?: string
}

export type Condition =
  Policy['mode'] | 'no-policy' | 'broken' | 'unknown' | 'suspended' | 'removed'

export interface RepoList {
  lines: (RepoLine & RepoState)[]
  /** The suspended installations, with the page on which each can be unsuspended. */
  suspended: { id: number; account: string; url: string }[]
  installUrl: string | null
}

/** Twenty requests to GitHub. */
export const MAX_REPOS = 2000
/** These keep a page within Cloudflare's 50 requests. */
const MAX_PARENT_REQUESTS = 12
const MAX_INSTALLATIONS = 5

/** `cut` says that Clearhead knows more repositories than one page can check. Those of `first` are never cut. */
export async function readableRepos(
  services: Services,
  viewer: Viewer,
  first = '',
): Promise<{ repos: RepoLine[]; cut: boolean }> {
  const { id, installationId, owner, name, active, slug } = repos
  const known = await services.db
    .select({ id, installationId, owner, name, active })
    .from(repos)
    .orderBy(
      desc(eq(sql`lower(${owner})`, first.toLowerCase())),
      desc(active),
      desc(sql`exists (select 1 from waits where repo_id = repos.id)`),
      asc(slug),
    )
    .limit(MAX_REPOS + 1)
  const readable = await readableAmong(asCaller(services, viewer.token), known.slice(0, MAX_REPOS))
  return { repos: readable, cut: known.length > MAX_REPOS }
}

/** By repository id: a freeze, or a cause that holds one of its pull requests and is not that one's own. */
export async function readTroubles(
  { db, now }: Services,
  lines: RepoLine[],
  limit: number,
): Promise<Map<number, string>> {
  const ids = lines.flatMap(({ id, active }) => (active ? id : []))
  const [causes, frozen] = await Promise.all([
    readSharedCauses(db, ids, limit),
    db
      .select({ repoId: freezes.repoId, base: freezes.base })
      .from(freezes)
      .where(sql`repo_id in ${among(ids)} and coalesce(expires_at > ${now()}, true)`)
      .limit(limit),
  ])
  return new Map([
    ...frozen.map(({ repoId, base }) => [repoId, `${base} is frozen.`] as const),
    ...causes,
  ])
}

async function countOpen(db: Db, shown: RepoLine[]) {
  const ids = shown.map(({ id }) => id)
  const open = sql<number>`count(${pulls.status})`
  const forOwner = sql<number>`count(iif(${ACTOR} = 'owner', 1, null))`
  const rows = await db
    .select({ id: pulls.repoId, open, forOwner })
    .from(pulls)
    .where(and(inArray(pulls.state, OPEN), inArray(pulls.repoId, ids)))
    .groupBy(sql`+${pulls.repoId}`)
  return new Map(rows.map(({ id, ...counts }) => [id, counts]))
}

/** Reads the policies of `shown` from GitHub, because no pass stores one until a pull request opens. */
export async function describeRepos(
  services: Services,
  viewer: Viewer,
  all: RepoLine[],
  shown: RepoLine[],
  troubles: Map<number, string>,
): Promise<RepoList> {
  const { app, now } = services
  const asApp = app.asApp()
  const [counts, files, suspended, installUrl] = await Promise.all([
    countOpen(services.db, shown),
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
    shown.map(async (repo, i) => ({
      ...repo,
      ...(counts.get(repo.id) ?? { open: 0, forOwner: 0 }),
      condition: await conditionOf(repo, files[i]),
      trouble: troubles.get(repo.id),
    })),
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
