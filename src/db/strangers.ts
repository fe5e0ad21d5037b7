/** Counts what strangers have made an installation's App do in the current hour. */

import { sql } from 'drizzle-orm'
import { HOUR } from '../util/durations.ts'
import type { Db } from './db.ts'
import { cursors } from './schema.ts'

/** Counts one more, unless `limit` is reached. A refusal writes no row. */
export async function takeStrangersShare(
  db: Db,
  installationId: number,
  limit: number,
  now: number,
): Promise<boolean> {
  const hour = Math.floor(now / HOUR)
  const used = sql`iif(cursor ->> 'hour' = ${hour}, cursor ->> 'used', 0)`
  const taken = await db
    .insert(cursors)
    .values({ job: `strangers:${installationId}`, cursor: { hour, used: 1 } })
    .onConflictDoUpdate({
      target: cursors.job,
      set: { cursor: sql`json_object('hour', ${hour}, 'used', ${used} + 1)` },
      setWhere: sql`${used} < ${limit}`,
    })
    .returning({ job: cursors.job })
  return taken.length > 0
}
