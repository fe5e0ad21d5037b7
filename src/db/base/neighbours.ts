/** Finds the pull requests that wait for one another. */

import { and, eq, inArray, ne, sql } from 'drizzle-orm'
import { waitsFor } from '../../clearance/gates/registry.ts'
import type { Db, PullKey, Write } from '../db.ts'
import { OPEN, type PullRow } from '../pulls.ts'
import { pulls, work } from '../schema.ts'
import { addWork, each } from '../work.ts'

/** Outsiders' pull requests come last, and the sweep reaches those that are left out. */
const MAX_WOKEN = 100

const dependsKey = (number: number): string => `depends:${number}`

/** The key under which a pull request is listed if it contains commits of `number`. */
export const containsKey = (number: number): string => `contains:${number}`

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

/** The open pull requests that have ever contained commits of this one. */
export async function openContaining(db: Db, { repoId, number }: PullKey): Promise<number[]> {
  const rows = await openUnder(db, repoId, containsKey(number))
  return rows.map((row) => row.number)
}

/** Those of the given pull requests that are not cleared on the given head. */
export async function unclearedAmong(
  db: Db,
  repoId: number,
  members: { number: number; head: string }[],
): Promise<number[]> {
  if (members.length === 0) return []
  const numbers = members.map(({ number }) => number)
  const cleared = await db
    .select({ number: pulls.number, head: pulls.headSha, state: pulls.state })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, each(numbers))))
  const isCleared = ({ number, head }: (typeof members)[number]): boolean =>
    cleared.some((row) => row.number === number && row.head === head && row.state === 'cleared')
  return members.filter((member) => !isCleared(member)).map(({ number }) => number)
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
    (gate) => gate.status === 'fail' && waitsFor(gate, 'release', 'label-removal'),
  )
  return OPEN.includes(state) && !!holds
}

/** The maintainers' held pull requests from a branch, which is given as `OWNER/REPO:BRANCH`. */
export async function heldFrom(db: Db, repoId: number, branch: string): Promise<number[]> {
  const rows = await openUnder(db, repoId, branch)
  return rows.filter((row) => !row.outsider && isHeld(row)).map((row) => row.number)
}
