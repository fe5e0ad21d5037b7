/** What the brief and the list across repositories read, beyond the statuses. */
import { and, asc, eq, exists, gte, inArray } from 'drizzle-orm'
import type { State } from '../clearance/inputs/state.ts'
import type { Db, PullKey } from './db.ts'
import { isPull } from './pulls.ts'
import { pulls, repos } from './schema.ts'

/** GitHub's `updatedAt` as the last pass saw it. */
export async function readUpdatedAt(db: Db, key: PullKey): Promise<number> {
  const row = await db.select({ at: pulls.updatedAt }).from(pulls).where(isPull(key)).get()
  return row?.at ?? 0
}

/** The installed repositories, from the id `from` on, that have a pull request in one of `states`. */
export function reposWithPulls(
  db: Db,
  states: State[],
  from: number,
): Promise<{ id: number; owner: string; name: string }[]> {
  const theirs = and(inArray(pulls.state, states), eq(pulls.repoId, repos.id))
  return db
    .select({ id: repos.id, owner: repos.owner, name: repos.name })
    .from(repos)
    .where(
      and(
        eq(repos.active, true),
        gte(repos.id, from),
        exists(db.select({ number: pulls.number }).from(pulls).where(theirs)),
      ),
    )
    .orderBy(asc(repos.id))
}
