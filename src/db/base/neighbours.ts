/** Finds the pull requests that wait for one another under `merge.depends_on`. */
import { and, eq, inArray, ne, sql } from 'drizzle-orm'
import type { Db, PullKey, Write } from '../db.ts'
import { OPEN, type PullRow } from '../pulls.ts'
import { pulls, work } from '../schema.ts'
import { addWork } from '../work.ts'

/** Outsiders' pull requests come last, and the sweep reaches those that are left out. */
const MAX_WOKEN = 100

const dependsKey = (number: number): string => `depends:${number}`

export function addDependencies(db: Db, key: PullKey, numbers: number[]): Write[] {
  return addWork(db, key, numbers.map(dependsKey))
}

function openUnder(db: Db, repoId: number, key: string) {
  const { number, state, status, outsider } = pulls
  return db
    .select({ number, state, status, outsider })
    .from(work)
    .crossJoin(pulls)
    .where(
      and(
        eq(work.repoId, repoId),
        eq(work.key, key),
        eq(pulls.repoId, work.repoId),
        eq(pulls.number, work.number),
        inArray(pulls.state, OPEN),
      ),
    )
    .orderBy(sql`${pulls.outsider} is 1`)
    .limit(MAX_WOKEN)
}

/** The open pull requests that have ever named this one. */
export async function openDependents(db: Db, { repoId, number }: PullKey): Promise<number[]> {
  const rows = await openUnder(db, repoId, dependsKey(number))
  return rows.map((row) => row.number)
}

export async function openOnBase(db: Db, repoId: number, base: string): Promise<number[]> {
  const rows = await db
    .select({ number: pulls.number })
    .from(pulls)
    .where(
      and(
        eq(pulls.repoId, repoId),
        inArray(pulls.state, OPEN),
        eq(sql`${pulls.status} ->> 'base'`, base),
        ne(pulls.lookedAt, 0),
      ),
    )
    .orderBy(sql`outsider is 1`)
    .limit(MAX_WOKEN)
  return rows.map((row) => row.number)
}

/** Whether a hold or a blocking label stands on an open pull request. */
export function isHeld({ state, status }: Pick<PullRow, 'state' | 'status'>): boolean {
  const holds = status?.gates.some(
    ({ id, status }) => (id === 'hold' || id === 'labels') && status === 'fail',
  )
  return OPEN.includes(state) && !!holds
}

/** The maintainers' held pull requests from a branch, which is given as `OWNER/REPO:BRANCH`. */
export async function heldFrom(db: Db, repoId: number, branch: string): Promise<number[]> {
  const rows = await openUnder(db, repoId, branch)
  return rows.filter((row) => !row.outsider && isHeld(row)).map((row) => row.number)
}
