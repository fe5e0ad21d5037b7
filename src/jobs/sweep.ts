/** Finds the pull requests that we never heard of, or that changed unseen. It only wakes them. */
import { and, eq, gt, gte, inArray, lt, lte, sql } from 'drizzle-orm'
import { readCursor, saveCursor } from '../db/cursors.ts'
import { markDue, OPEN } from '../db/pulls.ts'
import { type Address, addressOf, type Repo, updateInstallation } from '../db/repos.ts'
import { pulls, repos } from '../db/schema.ts'
import type { Budget } from '../github/client/client.ts'
import { GitHubError, OutOfRequests } from '../github/client/errors.ts'
import type { Page } from '../github/client/graphql.ts'
import { Lookups } from '../github/client/lookups.ts'
import { policyFileOf, resolvePolicy } from '../github/repo/policy-file.ts'
import { policyFields, type RawPolicy } from '../github/repo/policy-query.ts'
import { MAX_WAKES, wakeNumbers } from '../services/fan-out.ts'
import { messageOf, type Services } from '../services/services.ts'

interface Cursor {
  repo: number
  after: string | null
}

interface Listed {
  number: number
  updatedAt: string
  headRefOid: string
  mergedAt?: string
}

type Answer = {
  repository: RawPolicy & { databaseId: number; open: Page<Listed>; merged: { nodes: Listed[] } }
}
type Swept = Address & Partial<Pick<Repo, 'policyDigest' | 'knownSince'>>

/** Each page costs a D1 query or two, and the cron's other jobs need their share of the 50. */
const MAX_PAGES = 15
const HOUR = 3_600_000

const QUERY = `query Sweep($owner: String!, $repo: String!, $after: String) {
  repository(owner: $owner, name: $repo) {
    databaseId ${policyFields('HEAD')}
    open: pullRequests(states: OPEN, first: 100, after: $after) {
      pageInfo { hasNextPage endCursor } nodes { number updatedAt headRefOid }
    }
    merged: pullRequests(states: MERGED, first: 50, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { number updatedAt headRefOid mergedAt }
    }
  }
}`

export async function sweep(services: Services, budget: Budget): Promise<void> {
  const { db, now } = services
  const cursor = (await readCursor<Cursor>(db, 'sweep')) ?? { repo: 0, after: null }
  const next = await db
    .select()
    .from(repos)
    .where(and(gte(repos.id, cursor.repo), eq(repos.active, true), lte(repos.pausedUntil, now())))
    .orderBy(repos.id)
    .limit(MAX_PAGES + 1)
  const stopped = await sweepRepos(services, next, budget, cursor)
  if (stopped || cursor.repo) await saveCursor(db, 'sweep', stopped ?? { repo: 0, after: null })
}

/** Gives where to go on, if one invocation was not enough. */
export async function sweepRepos(
  services: Services,
  all: Swept[],
  budget: Budget = { left: 30 },
  from?: Cursor,
): Promise<Cursor | null> {
  let [pages, wakes] = [0, 0]
  const paused = new Set<number>()
  for (const repo of all) {
    let after = from?.repo === repo.id ? from.after : null
    try {
      while (!paused.has(repo.installationId)) {
        if (pages++ >= MAX_PAGES || wakes >= MAX_WAKES) return { repo: repo.id, after }
        const page = await sweepPage(services, budget, repo, after)
        wakes += page.woken
        after = page.after
        if (!after) break
      }
    } catch (error) {
      if (error instanceof OutOfRequests) return { repo: repo.id, after }
      services.log('job-failed', { job: 'sweep', repo: repo.id, problem: messageOf(error) })
      if (error instanceof GitHubError && error.retryAt) {
        paused.add(repo.installationId)
        await updateInstallation(services.db, repo.installationId, { pausedUntil: error.retryAt })
      }
    }
  }
  return null
}

async function sweepPage(
  services: Services,
  budget: Budget,
  repo: Swept,
  after: string | null,
): Promise<{ woken: number; after: string | null }> {
  const { db, app, now } = services
  const github = app.asInstallation(repo.installationId, budget)
  const { repository } = await github.graphql<Answer>(QUERY, {
    owner: repo.owner,
    repo: repo.name,
    after,
  })
  if (repository.databaseId !== repo.id) return { woken: 0, after: null }
  const { open, merged } = repository

  if (repo.policyDigest && !after) {
    const { digest } = await resolvePolicy(github, new Lookups(now), policyFileOf(repository), null)
    if (digest !== repo.policyDigest) await markDue(db, [repo.id])
  }
  const since = repo.knownSince ?? Infinity
  const landed = after
    ? []
    : merged.nodes.filter(({ mergedAt }) => Date.parse(mergedAt ?? '') + 1000 > since)
  const numbers = JSON.stringify([...open.nodes, ...landed].map(({ number }) => number))
  const rows = await db
    .select({
      number: pulls.number,
      state: pulls.state,
      headSha: pulls.headSha,
      updatedAt: pulls.updatedAt,
    })
    .from(pulls)
    .where(
      and(
        eq(pulls.repoId, repo.id),
        inArray(pulls.number, sql`(select value from json_each(${numbers}))`),
      ),
    )
  const known = new Map(rows.map((row) => [row.number, row]))
  const changed = [
    ...open.nodes.filter(({ number, headRefOid, updatedAt }) => {
      const row = known.get(number)
      return (
        row?.headSha !== headRefOid ||
        row.updatedAt !== Date.parse(updatedAt) ||
        row.state === 'closed'
      )
    }),
    ...landed.filter(({ number }) => known.get(number)?.state !== 'merged'),
  ]
  await wakeNumbers(
    services,
    addressOf(repo),
    changed.map(({ number }) => number),
    // The sweep knows nothing that a read would not show, so it need not overtake a pass.
    { quiet: true },
  )
  return {
    woken: changed.length,
    after: open.pageInfo.hasNextPage ? open.pageInfo.endCursor : null,
  }
}

/**
 * A check's result or a changed rule leaves `updatedAt` alone, so what has just begun to wait is
 * looked at anyway. So is anything unseen for a day, whose alarm must have been lost.
 */
export async function markOverdue(services: Services): Promise<void> {
  const { db, now } = services
  const active = db.select({ id: repos.id }).from(repos).where(eq(repos.active, true))
  const unmarked = and(inArray(pulls.repoId, active), eq(pulls.due, false))
  const lost = and(inArray(pulls.state, OPEN), lt(pulls.lookedAt, now() - 24 * HOUR))
  // The recent ones are woken without a mark, which would cost three written rows on every run.
  const [, recent] = await db.batch([
    db.update(pulls).set({ due: true }).where(and(unmarked, lost)),
    db
      .select({ repo: repos, number: pulls.number })
      .from(pulls)
      .innerJoin(repos, eq(repos.id, pulls.repoId))
      .where(and(unmarked, eq(pulls.state, 'waiting'), gt(pulls.since, now() - HOUR / 4)))
      .limit(100),
  ])
  await Promise.all(
    recent.map(({ repo, number }) =>
      wakeNumbers(services, addressOf(repo), [number], { fresh: true }),
    ),
  )
}
