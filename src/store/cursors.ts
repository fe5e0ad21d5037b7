/** Small values that a job keeps from one run to the next. */
import { eq } from 'drizzle-orm'
import { commit, type Db, type Write } from './db.ts'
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

// The last failure to deliver a notification, which the doctor shows until a delivery succeeds.

const JOB = 'notify-failure'

export interface NotifyFailure {
  at: number
  problem: string
}

/** `problem` is null after a success. */
export function noteDelivery(db: Db, problem: string | null, at: number): Promise<void> {
  const forget = db.delete(cursors).where(eq(cursors.job, JOB))
  return commit(db, [problem ? saveCursor(db, JOB, { at, problem }) : forget])
}

export async function readNotifyFailure(db: Db): Promise<NotifyFailure | null> {
  return (await readCursor<NotifyFailure>(db, JOB)) ?? null
}
