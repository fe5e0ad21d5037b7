/** Sessions that were signed out of, but whose token GitHub did not confirm as revoked. */
import { eq, lt } from 'drizzle-orm'
import { commit, type Db } from '../../../db/db.ts'
import { endedSessions } from '../../../db/schema.ts'
import { digest } from '../../../util/digest.ts'

/** Only the token's digest is stored. It is kept until `expiresAt`, when no cookie holds it any more. */
export async function addEndedSession(
  db: Db,
  token: string,
  now: number,
  expiresAt: number,
): Promise<void> {
  await commit(db, [
    db.delete(endedSessions).where(lt(endedSessions.expiresAt, now)),
    db
      .insert(endedSessions)
      .values({ digest: digest(token), expiresAt })
      .onConflictDoNothing(),
  ])
}

export async function hasEnded(db: Db, token: string): Promise<boolean> {
  return (await db.$count(endedSessions, eq(endedSessions.digest, digest(token)))) > 0
}
