/** Finds the pull requests that are related to one: by a branch or commit that both held, by a dependency, or by its base. */
import { and, desc, eq, gt, inArray, ne, type SQL, sql } from 'drizzle-orm'
import { waitsFor } from '../core/gates/registry.ts'
import { among, type Db, type PullKey, type Write } from './db.ts'
import { OPEN, type PullRow } from './pulls.ts'
import { pulls, work } from './schema.ts'

export interface Relative
  extends Pick<
    PullRow,
    'number' | 'state' | 'since' | 'outsider' | 'leftBehind' | 'headSha' | 'updatedAt' | 'lookedAt'
  > {
  author: string | null
  /** It had this branch, and not only one of these commits. */
  sameBranch: number
  /** The keys under which it was found, with spaces between them. */
  keys: string
}

/** So that they crowd no other out, these come last: those with only the branch, outsiders', and merged ones that pass nothing on. */
const MAX_RELATIVES = 100

export function addWork(db: Db, { repoId, number }: PullKey, keys: string[]): Write[] {
  if (keys.length === 0) return []
  const rows = sql`select ${repoId}, value, ${number} from json_each(${JSON.stringify(keys)}) where true`
  const add = db.insert(work).select(rows).onConflictDoNothing()
  // A branch such as `develop` is used again and again, and its merges would slow every search.
  const branches = keys.filter((key) => key.includes('/'))
  if (branches.length === 0) return [add]
  const merged = sql`(select state from pulls where repo_id = work.repo_id and number = work.number) = 'merged'`
  return [
    db.delete(work).where(and(eq(work.repoId, repoId), inArray(work.key, branches), merged)),
    add,
  ]
}

/** Lets `findRelatives` find a pull request that no pass has reached yet. */
export function addUnread(db: Db, key: PullKey, headSha: string, now: number): Write[] {
  const row = { ...key, headSha, state: 'waiting', since: now } as const
  return [db.insert(pulls).values(row).onConflictDoNothing(), ...addWork(db, key, [headSha])]
}

/** The pull requests that held the branch or one of the commits. This one is included. */
export function findRelatives(
  db: Db,
  repoId: number,
  branch: string,
  commits: string[],
): Promise<Relative[]> {
  const { number, state, since, outsider, leftBehind, headSha, updatedAt, lookedAt } = pulls
  return db
    .select({
      number,
      state,
      since,
      outsider,
      leftBehind,
      headSha,
      updatedAt,
      lookedAt,
      author: sql<string | null>`${pulls.status} ->> 'author'`,
      sameBranch: sql<number>`max(${work.key} = ${branch})`,
      keys: sql<string>`group_concat(${work.key}, ' ')`,
    })
    .from(work)
    .crossJoin(pulls)
    .where(
      and(
        eq(work.repoId, repoId),
        inArray(work.key, among([branch, ...commits])),
        eq(pulls.repoId, work.repoId),
        eq(number, work.number),
      ),
    )
    .groupBy(number)
    .orderBy(
      sql`${state} = 'merged' and ${leftBehind} is null`,
      sql`${outsider} is 1`,
      sql`min(${work.key} = ${branch})`,
      desc(number),
    )
    .limit(MAX_RELATIVES)
}

/** The latest pull request that merged at one of these commits. */
export async function lastMergedAt(
  db: Db,
  repoId: number,
  commits: string[],
): Promise<Pick<PullRow, 'headSha' | 'since'> | undefined> {
  const [row] = await db
    .select({ headSha: pulls.headSha, since: pulls.since })
    .from(work)
    .crossJoin(pulls)
    .where(
      and(
        eq(work.repoId, repoId),
        inArray(work.key, among(commits)),
        eq(pulls.repoId, work.repoId),
        eq(pulls.number, work.number),
        eq(pulls.headSha, work.key),
        eq(pulls.state, 'merged'),
      ),
    )
    .orderBy(desc(pulls.since))
    .limit(1)
  return row
}

export function readLeftBehind(
  db: Db,
  repoId: number,
  numbers: number[],
): Promise<Pick<PullRow, 'number' | 'leftBehind'>[]> {
  return db
    .select({ number: pulls.number, leftBehind: pulls.leftBehind })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, among(numbers))))
}

/** Joins `work` to the pull requests that are listed under one key. */
function listedUnder(repoId: number, key: string): SQL | undefined {
  return and(
    eq(work.repoId, repoId),
    eq(work.key, key),
    eq(pulls.repoId, work.repoId),
    eq(pulls.number, work.number),
  )
}

/** Whether a maintainer's pull request from that branch was cleared or merged after that time. */
export async function isLanding(
  db: Db,
  repoId: number,
  branch: string,
  after: number,
): Promise<boolean> {
  const row = await db
    .select({ number: pulls.number })
    .from(work)
    .crossJoin(pulls)
    .where(
      and(
        listedUnder(repoId, branch),
        inArray(pulls.state, ['cleared', 'merged']),
        gt(pulls.since, after),
        sql`${pulls.outsider} is not 1`,
      ),
    )
    .get()
  return !!row
}

// Finds the pull requests that wait for one another.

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
    .where(and(listedUnder(repoId, key), inArray(pulls.state, OPEN)))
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
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, among(numbers))))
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
