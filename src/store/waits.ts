/** Whom each open pull request waits for, so that an inbox reads only one person's rows. */

import { and, eq, inArray, sql } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import type { Snapshot } from '../core/inputs/snapshot.ts'
import {
  type Awaited,
  awaitedBy,
  CAPACITIES,
  type Capacity,
  OWNERS,
  sharedCauseOf,
} from '../core/status/people.ts'
import type { Policy } from '../policy/index.ts'
import type { Db, PullKey, Write } from './db.ts'
import { loadStatus } from './packing/rows.ts'
import type { PullRow } from './pulls.ts'
import type { Repo } from './repos.ts'
import { repos, waits } from './schema.ts'

const SHARED_CAUSE = 'shared-cause'

const keyOf = ({ as, who }: Awaited): string => `${as}:${who}`

/** The value of `pulls.waits` for a status. */
export function waitsOf(status: Status): PullRow['waits'] {
  const entries = awaitedBy(status).map((one) => [keyOf(one), one.except ?? []])
  if (sharedCauseOf(status)) entries.push([SHARED_CAUSE, []])
  return entries.length > 0 ? Object.fromEntries(entries) : null
}

/** Writes only the rows that differ. A wait keeps its start for as long as it lasts. */
export function saveWaits(
  db: Db,
  { repoId, number }: PullKey,
  before: PullRow['waits'] | undefined,
  after: PullRow['waits'],
  now: number,
): Write[] {
  const ended = Object.keys(before ?? {}).filter((key) => !after?.[key])
  const changed = Object.entries(after ?? {}).filter(
    ([key, excluded]) => before?.[key]?.join() !== excluded.join(),
  )
  const ofPull = and(eq(waits.repoId, repoId), inArray(waits.key, ended), eq(waits.number, number))
  const upsert = (): Write =>
    db
      .insert(waits)
      // D1 binds at most 100 values, so the rows travel as one.
      .select(
        sql`select ${repoId}, value ->> 0, ${number}, ${now}, value -> 1
          from json_each(${JSON.stringify(changed)}) where true`,
      )
      .onConflictDoUpdate({
        target: [waits.repoId, waits.key, waits.number],
        set: { excluded: sql`excluded.excluded` },
      })
  return [
    ...(ended.length > 0 ? [db.delete(waits).where(ofPull)] : []),
    ...(changed.length > 0 ? [upsert()] : []),
  ]
}

/** The owners whom a policy lists, with each team's members in its place. */
export function listedOwners({ authority }: Policy, teams: Snapshot['teams']): string[] {
  return authority.owners.flatMap((entry) => (entry.startsWith('@') ? (teams[entry] ?? []) : entry))
}

/** Stores what differs from `repo.members`. Other passes may be storing other teams. */
export function saveMembers(db: Db, repo: Repo, policy: Policy, teams: Snapshot['teams']): Write[] {
  const changed = Object.entries({ ...teams, [OWNERS]: listedOwners(policy, teams) })
    .map(([name, members]) => [name, (members ?? []).toSorted()] as const)
    .filter(([name, members]) => repo.members?.[name]?.join() !== members.join())
  if (changed.length === 0) return []
  const patch = Object.fromEntries(changed)
  repo.members = { ...repo.members, ...patch }
  const members = sql`json_patch(coalesce(members, '{}'), ${JSON.stringify(patch)})`
  return [db.update(repos).set({ members }).where(eq(repos.id, repo.id))]
}

export interface Wait extends PullKey {
  /** The first of the capacities in which it waits for this person. */
  as: Capacity
  since: number
  status: Status
}

export interface WaitsQuery {
  /** In lower case. It is compared with each row's `excluded`. */
  login: string
  /** What the person is in each repository. */
  asked: (Awaited & { repoId: number })[]
  offset: number
  limit: number
}

/** One page, by capacity and then longest first. `total` is 0 if the page is past the end. */
export async function listWaits(
  db: Db,
  { login, asked, offset, limit }: WaitsQuery,
): Promise<{ waits: Wait[]; total: number }> {
  const keys = asked.map((one) => [one.repoId, keyOf(one), CAPACITIES.indexOf(one.as)])
  type Row = PullKey & { rank: number; since: number; total: number; status: string }
  // A cross join fixes the order of the tables, so each key is one search of the primary key.
  const rows = await db.all<Row>(sql`
    with mine as materialized (
      select repo_id, number, min(asked.value ->> 2) as rank, since
      from json_each(${JSON.stringify(keys)}) as asked
      cross join waits on repo_id = asked.value ->> 0 and waits.key = asked.value ->> 1
      where instr(excluded, ${JSON.stringify(login)}) = 0
      group by repo_id, number
    ), page as (select * from mine order by rank, since, repo_id, number limit ${limit} offset ${offset})
    select page.repo_id as repoId, page.number, rank, page.since, status,
      (select count(*) from mine) as total
    from page cross join pulls on pulls.repo_id = page.repo_id and pulls.number = page.number
    order by rank, page.since, page.repo_id, page.number`)
  const found = rows.map(({ repoId, number, rank, since, status }) => ({
    repoId,
    number,
    as: CAPACITIES[rank] as Capacity,
    since,
    status: loadStatus(status),
  }))
  return { waits: found, total: rows[0]?.total ?? 0 }
}

/** For at most `limit` of these repositories, a cause that is likely to hold all of its pull requests. An outsider's do not count. */
export async function readSharedCauses(
  db: Db,
  repoIds: number[],
  limit: number,
): Promise<Map<number, string>> {
  const rows = await db.all<{ repoId: number; status: string }>(sql`
    select repo_id as repoId, status
    from json_each(${JSON.stringify(repoIds)}) as ids
    cross join pulls on repo_id = ids.value and number =
      (select waits.number from waits cross join pulls as held using (repo_id, number)
        where repo_id = ids.value and waits.key = ${SHARED_CAUSE} and outsider is not 1
        order by waits.number desc limit 1)
    limit ${limit}`)
  return new Map(
    rows.flatMap(({ repoId, status }) => {
      const text = sharedCauseOf(loadStatus(status))
      return text ? [[repoId, text] as const] : []
    }),
  )
}
