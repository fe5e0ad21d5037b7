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

/** Waits are counted only this far, or to the end of the page that is wanted. */
const COUNTED = 100
/** With no more repositories than this, it is cheaper to read all of theirs than to pass over the others'. */
const FEW_REPOS = 5

/** One page, by capacity and then longest first. With `more`, there are over `total`. */
export async function listWaits(
  db: Db,
  { login, asked, offset, limit }: WaitsQuery,
): Promise<{ waits: Wait[]; total: number; more: boolean }> {
  const most = Math.max(offset + limit, COUNTED)
  const keys = [...new Map(asked.map((one) => [keyOf(one), one.as]))]
  const [first, ...rest] = keys.map(([key]) => {
    const ids = asked.flatMap((one) => (keyOf(one) === key ? one.repoId : []))
    const among = sql.raw(`(${ids.map(Number).join()})`)
    // A `+` keeps SQLite from using an index for that column.
    const [inRepos, age] =
      ids.length > FEW_REPOS
        ? [sql`+repo_id in ${among}`, sql`since`]
        : [sql`repo_id in ${among}`, sql`+since`]
    return db
      .select({ repoId: waits.repoId, number: waits.number, since: waits.since })
      .from(waits)
      .where(and(eq(waits.key, key), inRepos, sql`instr(excluded, ${JSON.stringify(login)}) = 0`))
      .orderBy(age, waits.repoId, waits.number)
      .limit(most + 1)
  })
  const lists = first ? await db.batch([first, ...rest]) : []
  const ordered = keys
    .flatMap(([, as], i) => (lists[i] ?? []).map((row) => ({ ...row, as })))
    .sort((a, b) => CAPACITIES.indexOf(a.as) - CAPACITIES.indexOf(b.as) || a.since - b.since)
  const nameOf = ({ repoId, number }: PullKey): string => `${repoId}/${number}`
  const seen = new Set<string>()
  const all = ordered.filter((one) => !seen.has(nameOf(one)) && seen.add(nameOf(one)))
  const page = all.slice(offset, offset + limit)
  const rows = await db.all<PullKey & { status: string }>(sql`
    select repo_id as repoId, number, status
    from json_each(${JSON.stringify(page.map(({ repoId, number }) => [repoId, number]))})
    cross join pulls on repo_id = value ->> 0 and number = value ->> 1`)
  const statuses = new Map(rows.map((row) => [nameOf(row), loadStatus(row.status)]))
  const found = page.flatMap((one) => {
    const status = statuses.get(nameOf(one))
    return status ? { ...one, status } : []
  })
  return { waits: found, total: Math.min(all.length, most), more: all.length > most }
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
