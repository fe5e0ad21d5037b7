/** The last failure to deliver a notification, which the doctor shows until a delivery succeeds. */
import { eq } from 'drizzle-orm'
import { readCursor, saveCursor } from '../cursors.ts'
import { commit, type Db } from '../db.ts'
import { cursors } from '../schema.ts'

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
