/** Whose turn each open pull request is, across repositories. */

import { and, asc, inArray, isNotNull, sql } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import type { Actor } from '../core/gates/gate.ts'
import type { State } from '../core/inputs/snapshot.ts'
import { among, type Db, type PullKey } from './db.ts'
import { ACTOR_SINCE } from './decode.ts'
import { byNumber, OPEN, type PullRow } from './pulls.ts'
import { pulls } from './schema.ts'
import { waitsOf } from './waits.ts'

interface Turn extends PullKey {
  status: Status
  /** Since when it has been the turn of `status.actor`. */
  actorSince: number
}

interface TurnsQuery {
  repoIds: number[]
  /** Any actor if left out. */
  actors?: Actor[]
  /** Every open state if left out. */
  states?: State[]
  /** The `next` of the page before. */
  after?: PullKey | null
  limit: number
}

/** The columns to store with a new status. A turn keeps its start for as long as the actor stays. */
export function turnColumns(
  old: Pick<PullRow, 'actor' | 'actorSince'> | undefined,
  status: Status,
  now: number,
): Pick<PullRow, 'actor' | 'actorSince' | 'waits'> {
  const { actor } = status
  const actorSince = actor && ((old?.actor === actor ? old.actorSince : null) ?? now)
  return { actor, actorSince, waits: waitsOf(status) }
}

/** One page, ordered by repository id and then by number. `next` is null on the last page. */
export async function listTurns(
  db: Db,
  { repoIds, actors, states: wanted = OPEN, after, limit }: TurnsQuery,
): Promise<{ turns: Turn[]; next: PullKey | null }> {
  // Only an open pull request has an actor.
  const states = actors ? wanted.filter((state) => OPEN.includes(state)) : wanted
  const { repoId, number, status } = pulls
  const rows = await db
    .select({ repoId, number, status, actorSince: ACTOR_SINCE })
    .from(pulls)
    .where(
      and(
        inArray(pulls.state, states),
        // D1 binds at most 100 values, so the ids travel as one.
        sql`${repoId} in ${among(repoIds)}`,
        actors && inArray(pulls.actor, actors),
        isNotNull(status),
        after ? sql`(${repoId}, ${number}) > (${after.repoId}, ${after.number})` : undefined,
      ),
    )
    .orderBy(asc(repoId), asc(byNumber(states)))
    .limit(limit + 1)
  const turns = rows
    .slice(0, limit)
    .flatMap(({ status, ...turn }) => (status ? { ...turn, status } : []))
  const last = rows.length > limit ? turns.at(-1) : undefined
  return { turns, next: last ? { repoId: last.repoId, number: last.number } : null }
}
