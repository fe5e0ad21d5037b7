/**
 * The SQL counterpart of `receipts/decode.ts`: columns of `pulls` in today's shape, whichever version
 * wrote the row. Queries that sort, count or pick out a field use these.
 */

import { type SQL, sql } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import type { Actor } from '../core/gates/gate.ts'
import { pulls } from './schema.ts'

/** Of an open pull request. Format 1 stored no actor, so the state decides until the next pass. */
export const ACTOR = sql<Actor>`coalesce(${pulls.actor}, case ${pulls.state}
  when 'escalated' then 'owner' when 'blocked' then 'author' else 'machine' end)`

/** Where no turn is stored, it began when the pull request entered its state. */
export const ACTOR_SINCE = sql<number>`coalesce(${pulls.actorSince}, ${pulls.since})`

/** The lists that `storeStatus` keeps readable to SQL after a merge. */
type EvidenceList = 'heads' | 'signals' | 'other_apps' | 'unrecognised'

/** One list from a status's evidence. It is empty if the row has no status, or one without that list. */
export function evidenceList<K extends EvidenceList>(
  key: K,
): SQL<NonNullable<Status['evidence'][K]>> {
  return sql`coalesce(${pulls.status} -> ${`$.evidence.${key}`}, '[]')`.mapWith(JSON.parse)
}
