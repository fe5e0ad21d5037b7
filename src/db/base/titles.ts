import { and, eq, inArray, sql } from 'drizzle-orm'
import type { Db } from '../db.ts'
import { pulls } from '../schema.ts'

/** The stored titles of these pull requests, by number. */
export async function readTitles(
  db: Db,
  repoId: number,
  numbers: number[],
): Promise<Map<number, string>> {
  if (numbers.length === 0) return new Map()
  const among = sql`(select value from json_each(${JSON.stringify(numbers)}))`
  const rows = await db
    .select({ number: pulls.number, title: sql<string | null>`${pulls.status} ->> 'title'` })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, among)))
  return new Map(rows.flatMap(({ number, title }) => (title ? [[number, title]] : [])))
}
