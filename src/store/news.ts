/** What the digest reads, across repositories. */

import { and, between, desc, eq, inArray, lt, sql } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import type { ReceiptBody } from '../receipts/format.ts'
import { among, type Db } from './db.ts'
import { stands } from './freezes.ts'
import { bases, freezes, pulls, waits } from './schema.ts'

export interface NewsRow {
  repoId: number
  receipt: Extract<ReceiptBody, { kind: 'outcome' | 'late-finding' | 'push' }>
  /** It deserves a look. */
  notable: boolean
  /** How many receipts in the period are as notable as this one, and how many are merges. */
  alike: number
  merges: number
}

/** D1 binds at most 100 values, so the ids travel as one. */

/** The period's newest `most` notable receipts, and as many of the others. The newest comes first. */
export async function readNews(
  db: Db,
  repoIds: number[],
  period: { since: number; until: number },
  most: number,
): Promise<NewsRow[]> {
  // In observe mode there is no gate to go around.
  const notable = sql`(kind != 'outcome' or (body ->> 'mode' is not 'observe'
    and (body ->> 'outcome' != 'cleared' or body -> 'remarks' is not null)))`
  const rows = await db.all<Omit<NewsRow, 'receipt'> & { body: string }>(sql`
    select repoId, body, notable, alike, merges from (
      select repo_id as repoId, body, at, ${notable} as notable,
        row_number() over (partition by ${notable} order by at desc) as place,
        count(*) over (partition by ${notable}) as alike,
        sum(kind = 'outcome') over () as merges
      from receipts indexed by receipts_news
      where kind in ('outcome', 'late-finding', 'push') and repo_id in ${among(repoIds)}
        and at >= ${period.since} and at < ${period.until} and json_valid(body))
    where place <= ${most} order by at desc`)
  return rows.map(({ body, ...row }) => ({
    ...row,
    notable: !!row.notable,
    receipt: JSON.parse(body),
  }))
}

export interface Waiting {
  repoId: number
  since: number
  status: Status
}

/** The open pull requests whose author's turn began before a time. Outsiders' come last, and the latest first. */
export async function readLeftToAuthors(
  db: Db,
  repoIds: number[],
  before: number,
  limit: number,
): Promise<Waiting[]> {
  // A push begins the turn again.
  const since = sql<number>`max(${waits.since}, unixepoch(status ->> '$.head.arrived_at') * 1000)`
  const rows = await db
    .select({ repoId: pulls.repoId, since, status: pulls.status })
    .from(waits)
    .crossJoin(pulls)
    .where(
      and(
        inArray(waits.repoId, among(repoIds)),
        // A range, so that the primary key finds every key that starts with "author:".
        between(waits.key, 'author:', 'author;'),
        lt(waits.since, before),
        eq(pulls.repoId, waits.repoId),
        eq(pulls.number, waits.number),
        lt(since, before),
      ),
    )
    .orderBy(sql`${pulls.outsider} is 1`, desc(since))
    .limit(limit)
  return rows.flatMap(({ status, ...row }) => (status ? { ...row, status } : []))
}

export interface KnownBase {
  repoId: number
  name: string
  /** It has an object. */
  tracked: boolean
  frozen: boolean
}

/** The bases that have an object or a freeze. */
export async function readKnownBases(db: Db, repoIds: number[], now: number): Promise<KnownBase[]> {
  const rows = await db.all<KnownBase>(sql`
    select repo_id as repoId, name, max(tracked) as tracked, max(frozen) as frozen from (
      select repo_id, name, 1 as tracked, 0 as frozen from ${bases} where repo_id in ${among(repoIds)}
      union all
      select repo_id, base, 0, 1 from ${freezes} where repo_id in ${among(repoIds)} and ${stands(now)})
    group by repo_id, name order by frozen desc, repo_id, name`)
  return rows.map((row) => ({ ...row, tracked: !!row.tracked, frozen: !!row.frozen }))
}
