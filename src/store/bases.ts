/** The base branches that have an object. Webhooks and pages find the objects through this list. */
import { and, eq, inArray, sql } from 'drizzle-orm'
import { among, type Db, type Write } from './db.ts'
import { bases, pulls } from './schema.ts'

export interface BaseKey {
  repoId: number
  name: string
}

export function addBase(db: Db, key: BaseKey): Write {
  return db.insert(bases).values(key).onConflictDoNothing()
}

export function dropBase(db: Db, { repoId, name }: BaseKey): Write {
  return db.delete(bases).where(and(eq(bases.repoId, repoId), eq(bases.name, name)))
}

/** With `names`, only those of these names. */
export async function listBases(db: Db, repoId: number, names?: string[]): Promise<string[]> {
  const rows = await db
    .select({ name: bases.name })
    .from(bases)
    .where(and(eq(bases.repoId, repoId), names && inArray(bases.name, names)))
    .orderBy(bases.name)
  return rows.map(({ name }) => name)
}

/** The stored titles of these pull requests, by number. */
export async function readTitles(
  db: Db,
  repoId: number,
  numbers: number[],
): Promise<Map<number, string>> {
  if (numbers.length === 0) return new Map()
  const rows = await db
    .select({ number: pulls.number, title: sql<string | null>`${pulls.status} ->> 'title'` })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, among(numbers))))
  return new Map(rows.flatMap(({ number, title }) => (title ? [[number, title]] : [])))
}
