/** The record of flakes. A flake is a check that failed and then passed on the same tree. */

import { and, desc, eq, gte } from 'drizzle-orm'
import { iso } from '../text/words.ts'
import { chunks } from '../util/lists.ts'
import type { Db, Write } from './db.ts'
import { flakes } from './schema.ts'

export type Flake = Omit<typeof flakes.$inferSelect, 'repoId'>

/** How often one check flaked in a period. */
export interface FlakyCheck {
  check: string
  count: number
  /** How many of those were on the train. */
  on_train: number
  /** It is a job of GitHub Actions, so `ci.retry` can run it again. */
  actions: boolean
  last_at: string
}

/** A lost runner can fail a whole matrix at once. */
const MAX_AT_ONCE = 60
/** D1 allows a statement 100 parameters. */
const ROWS_PER_STATEMENT = 15
const MAX_READ = 2000

/** A check counts once for each `sha`, however often this is called. Pass the writes to `commit`. */
export function recordFlakes(db: Db, repoId: number, found: Flake[]): Write[] {
  return chunks(found.slice(0, MAX_AT_ONCE), ROWS_PER_STATEMENT).map((some) =>
    db
      .insert(flakes)
      .values(some.map((flake) => ({ ...flake, repoId })))
      .onConflictDoNothing(),
  )
}

/** The flakiest check first. If the period holds more than `most` flakes, only the newest count. */
export async function readFlakyChecks(
  db: Db,
  repoId: number,
  since: number,
  most = MAX_READ,
): Promise<{ checks: FlakyCheck[]; truncated: boolean }> {
  const rows = await db
    .select()
    .from(flakes)
    .where(and(eq(flakes.repoId, repoId), gte(flakes.at, since)))
    .orderBy(desc(flakes.at))
    .limit(most + 1)
  const byName = new Map<string, FlakyCheck>()
  for (const { name, number, actions, at } of rows.slice(0, most)) {
    const one = byName.get(name) ?? {
      check: name,
      count: 0,
      on_train: 0,
      actions,
      last_at: iso(at),
    }
    one.count++
    if (number === null) one.on_train++
    byName.set(name, one)
  }
  const checks = [...byName.values()].sort(
    (a, b) => b.count - a.count || a.check.localeCompare(b.check, 'en'),
  )
  return { checks, truncated: rows.length > most }
}
