/** Compare-and-set with an expiry. Each answer is the row that the same transaction left. */
import { and, eq, lte, or, type SQL } from 'drizzle-orm'
import type { Db } from './db.ts'
import { claims } from './schema.ts'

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
