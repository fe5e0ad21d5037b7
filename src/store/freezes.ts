/** Freezes are in D1, so that a pass gets them with the rest of what it loads, at no further cost. */

import { and, eq, gt, inArray, isNull, lt, lte, ne, or, type SQL, sql } from 'drizzle-orm'
import type { Account } from '../core/inputs/account.ts'
import { among, type Db, type Write } from './db.ts'
import { OPEN } from './pulls.ts'
import { freezes, pulls } from './schema.ts'

export type FreezeRow = typeof freezes.$inferSelect

/** The most freezes that may stand in one repository. */
export const MAX_FREEZES = 100

/**
 * A freeze that has ended is kept for a while, to judge the merges that Clearhead hears of late. Its key then
 * starts with this, which sorts after every other key, so that a pass reads none of those rows.
 */
const ENDED = '~'

/** A person has one freeze on a base for comments, and one for the page. */
export function personsFreeze<Via extends 'comment' | 'page'>(
  via: Via,
  by: Account,
  base: string,
  reason: string,
) {
  return {
    key: `${via}:${by.id}:${base}`,
    base,
    via,
    by: by.login,
    byId: by.id,
    reason,
    expiresAt: null,
  }
}

/** A freeze replaces the one with its key, so only a new key counts against the limit. */
export function hasRoomFor(key: string, standing: FreezeRow[]): boolean {
  return standing.filter((one) => one.key !== key).length < MAX_FREEZES
}

export function stands(now: number): SQL | undefined {
  return and(lt(freezes.key, ENDED), or(isNull(freezes.expiresAt), gt(freezes.expiresAt, now)))
}

/** The freezes that stand, on any base of the repository. */
export function selectFreezes(db: Db, repoId: number, now: number) {
  return db
    .select()
    .from(freezes)
    .where(and(eq(freezes.repoId, repoId), stands(now)))
    .orderBy(freezes.at, freezes.key)
}

/** The freezes that stood on a base at a past time. */
export function freezesAt(db: Db, repoId: number, base: string, at: number): Promise<FreezeRow[]> {
  const stood = and(lt(freezes.at, at), or(isNull(freezes.expiresAt), gt(freezes.expiresAt, at)))
  return db
    .select()
    .from(freezes)
    .where(and(eq(freezes.repoId, repoId), eq(freezes.base, base), stood))
}

function endFreezes(db: Db, where: SQL | undefined, now: number): Write {
  return db
    .update(freezes)
    .set({
      key: sql`${ENDED} || lower(hex(randomblob(8))) || ':' || key`,
      expiresAt: sql`min(coalesce(expires_at, ${now}), ${now})`,
    })
    .where(and(where, lt(freezes.key, ENDED)))
}

export function endExpiredFreezes(db: Db, now: number): Write {
  return endFreezes(db, lte(freezes.expiresAt, now), now)
}

/** Replaces the freeze with the same key. It marks for waking whatever may be green, or about to land. */
export function saveFreeze(db: Db, row: FreezeRow): Write[] {
  const close = or(
    eq(pulls.state, 'cleared'),
    and(eq(pulls.state, 'waiting'), eq(pulls.actor, 'machine')),
  )
  // One that began at another time ends where this one begins.
  const earlier = and(
    eq(freezes.repoId, row.repoId),
    eq(freezes.key, row.key),
    ne(freezes.at, row.at),
  )
  return [
    endFreezes(db, earlier, row.at),
    db
      .insert(freezes)
      .values(row)
      .onConflictDoUpdate({ target: [freezes.repoId, freezes.key], set: row }),
    markDueWhere(db, row.repoId, and(eq(sql`${pulls.status} ->> 'base'`, row.base), close)),
    markFrozenDue(db, row.repoId),
  ]
}

export function liftFreezes(db: Db, repoId: number, keys: string[], now: number): Write[] {
  const listed = inArray(freezes.key, among(keys))
  return [endFreezes(db, and(eq(freezes.repoId, repoId), listed), now), markFrozenDue(db, repoId)]
}

/** The value of `pulls.line` for a pull request whose status shows a freeze. */
export const FROZEN = 'frozen'

function markFrozenDue(db: Db, repoId: number): Write {
  return markDueWhere(db, repoId, eq(pulls.line, FROZEN))
}

function markDueWhere(db: Db, repoId: number, where: ReturnType<typeof and>): Write {
  return db
    .update(pulls)
    .set({ due: true })
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.state, OPEN), where))
}
