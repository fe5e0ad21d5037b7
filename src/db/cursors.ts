import { eq } from 'drizzle-orm'
import type { Db, Write } from './db.ts'
import { cursors } from './schema.ts'

export async function readCursor<T>(db: Db, job: string): Promise<T | undefined> {
  const row = await db.select().from(cursors).where(eq(cursors.job, job)).get()
  return row?.cursor as T | undefined
}

export function saveCursor(db: Db, job: string, cursor: object): Write {
  return db
    .insert(cursors)
    .values({ job, cursor })
    .onConflictDoUpdate({ target: cursors.job, set: { cursor } })
}
