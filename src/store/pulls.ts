/** Each pull request's latest decision, and the indexes that find one from outside. */
import {
  and,
  asc,
  eq,
  exists,
  gt,
  gte,
  inArray,
  ne,
  type SQL,
  type SQLWrapper,
  sql,
} from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import type { State } from '../core/inputs/snapshot.ts'
import type { Db, PullKey, Write } from './db.ts'
import { pulls, repos } from './schema.ts'

export type PullRow = typeof pulls.$inferSelect
export type Neighbour = Pick<PullRow, 'number' | 'state' | 'headSha' | 'status' | 'outsider'>

export const OPEN: State[] = ['escalated', 'blocked', 'waiting', 'cleared']

export function isPull({ repoId, number }: PullKey): SQL | undefined {
  return and(eq(pulls.repoId, repoId), eq(pulls.number, number))
}

/** With `old`, only what differs is set: D1 bills a row for every index whose column is named. */
export function savePull(
  db: Db,
  key: PullKey,
  values: Omit<typeof pulls.$inferInsert, keyof PullKey>,
  old?: PullRow,
): Write {
  const state = values.state === old?.state ? undefined : values.state
  const headSha = values.headSha === old?.headSha ? undefined : values.headSha
  return db
    .insert(pulls)
    .values({ ...key, ...values })
    .onConflictDoUpdate({
      target: [pulls.repoId, pulls.number],
      set: { ...values, state, headSha },
    })
}

export async function readStatus(db: Db, key: PullKey): Promise<Status | null> {
  const row = await db.select({ status: pulls.status }).from(pulls).where(isPull(key)).get()
  return row?.status ?? null
}

/**
 * What to order by. Given the plain column, SQLite walks the primary key, past every merged pull
 * request, to save itself a sort. A `+` makes it search the index of states instead.
 */
export function byNumber(states: State[]): SQL {
  return states.includes('merged') || states.length === 1
    ? sql`${pulls.number}`
    : sql`+${pulls.number}`
}

export async function listStatuses(
  db: Db,
  repoId: number,
  page: { states: State[]; after: number; limit: number },
): Promise<Status[]> {
  const rows = await db
    .select({ status: pulls.status })
    .from(pulls)
    .where(
      and(
        eq(pulls.repoId, repoId),
        inArray(pulls.state, page.states),
        gt(pulls.number, page.after),
        ne(pulls.lookedAt, 0),
      ),
    )
    .orderBy(asc(byNumber(page.states)))
    .limit(page.limit)
  return rows.flatMap((row) => row.status ?? [])
}

async function openWhere(db: Db, repoId: number, where: SQL): Promise<Neighbour[]> {
  const { number, state, headSha, status, outsider } = pulls
  return db
    .select({ number, state, headSha, status, outsider })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(state, OPEN), where))
    .orderBy(byNumber(OPEN))
}

export function openWithHead(db: Db, repoId: number, sha: string): Promise<Neighbour[]> {
  return openWhere(db, repoId, eq(pulls.headSha, sha))
}

export function openInLine(db: Db, repoId: number, line: string): Promise<Neighbour[]> {
  return openWhere(db, repoId, eq(pulls.line, line))
}

/** Marks the pull requests that a grant may concern, for waking. */
export function markEscalatedDue(db: Db, repoId: number): Write {
  return db
    .update(pulls)
    .set({ due: true })
    .where(and(eq(pulls.repoId, repoId), eq(pulls.state, 'escalated')))
}

/** Writes rows anew after they have shrunk, since SQLite only gives back the room of a deleted row. */
export function repackPulls(db: Db, where: SQL | undefined): Write {
  // Drizzle cannot bind parameters of raw SQL in a batch.
  return db.run(sql`replace into pulls select * from pulls where ${where}`.inlineParams())
}

/** Marks open pull requests for waking. `repoIds` may be a subquery. */
export function markDue(db: Db, repoIds: number[] | SQLWrapper): Write {
  return db
    .update(pulls)
    .set({ due: true })
    .where(and(inArray(pulls.repoId, repoIds), inArray(pulls.state, OPEN), eq(pulls.due, false)))
}

// What the brief and the list across repositories read, beyond the statuses.

/** GitHub's `updatedAt` as the last pass saw it. */
export async function readUpdatedAt(db: Db, key: PullKey): Promise<number> {
  const row = await db.select({ at: pulls.updatedAt }).from(pulls).where(isPull(key)).get()
  return row?.at ?? 0
}

/** The installed repositories, from the id `from` on, that have a pull request in one of `states`. */
export function reposWithPulls(
  db: Db,
  states: State[],
  from: number,
): Promise<{ id: number; owner: string; name: string }[]> {
  const theirs = and(inArray(pulls.state, states), eq(pulls.repoId, repos.id))
  return db
    .select({ id: repos.id, owner: repos.owner, name: repos.name })
    .from(repos)
    .where(
      and(
        eq(repos.active, true),
        gte(repos.id, from),
        exists(db.select({ number: pulls.number }).from(pulls).where(theirs)),
      ),
    )
    .orderBy(asc(repos.id))
}
