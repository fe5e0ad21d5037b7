/** Finds the receipts of one pull request. */
import { sql } from 'drizzle-orm'
import type { Verdict } from '../../clearance/decision.ts'
import type { ReceiptBody } from '../../receipts/format.ts'
import type { Db, PullKey } from '../db.ts'
import { readLines } from '../receipt-reads.ts'

export const MAX_HISTORY = 200

/** The latest decision that was recorded before `time`. Null if there is none, or it has expired. */
export async function readVerdictBefore(
  db: Db,
  { repoId, number }: PullKey,
  time: number,
): Promise<Verdict | null> {
  const where = sql`seq = (select seq from receipts where repo_id = ${repoId} and at < ${time}
    and number = ${number} and kind = 'decision' order by at desc, seq desc limit 1)`
  const [line] = await readLines(db, repoId, { after: 0, limit: 1, where })
  return line?.receipt?.kind === 'decision' ? line.receipt.decision : null
}

/**
 * Its latest commands, its merge, its landing and its late findings, oldest first. Each has a key
 * that ends with the pull request's number, so the search reads only the index of keys.
 */
export async function readHistory(
  db: Db,
  { repoId, number }: PullKey,
): Promise<{ key: string; receipt: ReceiptBody }[]> {
  const keyed = (from: string, to: string) => sql`select seq, key from receipts
    where repo_id = ${repoId} and key >= ${from} and key <= ${to} and key like ${`%:${number}`}`
  const found = await db.all<{ seq: number; key: string }>(
    sql`${keyed('command:', 'command;')} union all ${keyed('late:', 'late;')}
      union all ${keyed(`outcome:${number}`, `outcome:${number}`)}
      union all ${keyed(`landing:${number}`, `landing:${number}`)}
      order by seq desc limit ${MAX_HISTORY}`,
  )
  if (found.length === 0) return []
  const keys = new Map(found.map(({ seq, key }) => [seq, key]))
  const where = sql`seq in (select value from json_each(${JSON.stringify([...keys.keys()])}))`
  const lines = await readLines(db, repoId, { after: 0, limit: MAX_HISTORY, where })
  return lines.flatMap(({ seq, receipt }) => (receipt ? { key: keys.get(seq) ?? '', receipt } : []))
}
