/** Compare-and-set with an expiry. Each answer is the row that the same transaction left. */
import { and, eq, lte, or, type SQL, sql } from 'drizzle-orm'
import { HOUR } from '../util/time.ts'
import type { Db } from './db.ts'
import { claims, cursors } from './schema.ts'

export type Claim = typeof claims.$inferSelect
type Wanted = Omit<Claim, 'expiresAt'>

function named({ repoId, scope, key }: Wanted): SQL | undefined {
  return and(eq(claims.repoId, repoId), eq(claims.scope, scope), eq(claims.key, key))
}

function yields({ holder }: Wanted, now: number): SQL | undefined {
  return or(eq(claims.holder, holder), lte(claims.expiresAt, now))
}

/** Takes or renews a claim. The caller won if the answer names it as the holder. */
export async function takeClaim(db: Db, wanted: Claim, now: number): Promise<Claim> {
  const [, [stored]] = await db.batch([
    db
      .insert(claims)
      .values(wanted)
      .onConflictDoUpdate({
        target: [claims.repoId, claims.scope, claims.key],
        set: { holder: wanted.holder, expiresAt: wanted.expiresAt },
        setWhere: yields(wanted, now),
      }),
    db.select().from(claims).where(named(wanted)),
  ])
  return stored as Claim
}

/** Gives the claim that still stands, if it is someone else's. */
export async function dropClaim(db: Db, wanted: Wanted, now: number): Promise<Claim | undefined> {
  const [, [stored]] = await db.batch([
    db.delete(claims).where(and(named(wanted), yields(wanted, now))),
    db.select().from(claims).where(named(wanted)),
  ])
  return stored
}

// Counts what strangers have made an installation's App do in the current hour.

/** Counts one more, unless `limit` is reached. A refusal writes no row. */
export async function takeOutsidersShare(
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
