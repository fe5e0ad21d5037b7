import { type SQL, sql } from 'drizzle-orm'
import type { BatchItem } from 'drizzle-orm/batch'
import { type DrizzleD1Database, drizzle } from 'drizzle-orm/d1'

export type Db = DrizzleD1Database
export type Write = BatchItem<'sqlite'>

export interface PullKey {
  repoId: number
  number: number
}

export function connect(binding: D1Database): Db {
  return drizzle(binding)
}

/** One transaction, and one query against D1's limit. */
export async function commit(db: Db, [first, ...rest]: Write[]): Promise<void> {
  if (first) await db.batch([first, ...rest])
}

/** A list to follow `in`. It travels as one JSON array, because D1 binds at most 100 parameters. */
export function among(values: readonly (string | number)[]): SQL {
  return sql`(select value from json_each(${JSON.stringify(values)}))`
}
