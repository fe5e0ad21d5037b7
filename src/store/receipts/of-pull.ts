/** Finds the receipts of one pull request. */
import { sql } from 'drizzle-orm'
import type { Verdict } from '../../core/decision.ts'
import type { ReceiptBody } from '../../receipts/format.ts'
import { among, type Db, type PullKey } from '../db.ts'
import { readLines } from './read.ts'
import { findDecisionBefore } from './rollups.ts'

export const MAX_HISTORY = 200

/** The latest decision that was recorded before `time`. Null if there is none, or it has expired. */
export async function readVerdictBefore(
  db: Db,
  key: PullKey,
  time: number,
): Promise<Verdict | null> {
  const seq = await findDecisionBefore(db, key, time)
  if (!seq) return null
  const [line] = await readLines(db, key.repoId, { after: seq - 1, limit: 1 })
  return line?.receipt?.kind === 'decision' ? line.receipt.decision : null
}

/** Its latest commands, its merge, its landing and its late findings, oldest first. */
export async function readHistory(
  db: Db,
  { repoId, number }: PullKey,
): Promise<{ key: string; receipt: ReceiptBody }[]> {
  const found = await db.all<{ seq: number; key: string }>(
    sql`select seq, key from receipts indexed by receipts_history
        where repo_id = ${repoId} and number = ${number} and kind in ('command', 'late-finding')
      union all select seq, key from receipts indexed by receipts_key
        where repo_id = ${repoId} and key in (${`outcome:${number}`}, ${`landing:${number}`}) and key is not null
      order by seq desc limit ${MAX_HISTORY}`,
  )
  if (found.length === 0) return []
  const keys = new Map(found.map(({ seq, key }) => [seq, key]))
  const where = sql`seq in ${among([...keys.keys()])}`
  const lines = await readLines(db, repoId, { after: 0, limit: MAX_HISTORY, where })
  return lines.flatMap(({ seq, receipt }) => (receipt ? { key: keys.get(seq) ?? '', receipt } : []))
}
