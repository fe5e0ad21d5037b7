/**
 * Links appended receipts into their repository's chain.
 *
 * A hash depends only on rows that never change, and each write extends the sealed prefix. So
 * sealers that run at once write the same values, and need no lock.
 */
import { and, between, eq, isNull, sql } from 'drizzle-orm'
import { hashOf, type Link, START } from '../receipts/chain.ts'
import { iso } from '../text/words.ts'
import { commit, type Db, type Write } from './db.ts'
import { receipts } from './schema.ts'

type Row = Omit<typeof receipts.$inferSelect, 'body' | 'pack'>

/** The most receipts that one step seals. */
const STEP = 500

export function linkOf({ seq, kind, number, at, key, digest }: Row): Link {
  return { seq, kind, number, at: iso(at), keyed: key !== null, digest }
}

/**
 * One step, of at most two queries, in one repository or across all. Gives whether any may be left.
 */
export async function seal(db: Db, repoId?: number): Promise<boolean> {
  // Both subqueries walk back from the newest receipt, so a sealed history is not read again.
  const rows = await db.all<Row>(sql`
    select repo_id as repoId, seq, kind, number, at, key, digest, hash
    from repos cross join receipts on repo_id = repos.id and seq >= coalesce(
      (select seq from receipts where repo_id = repos.id and hash is not null
        order by seq desc limit 1), 0)
    where ${repoId === undefined ? sql`true` : sql`repos.id = ${repoId}`}
      and (select hash is null from receipts where repo_id = repos.id order by seq desc limit 1)
    order by repos.id, seq limit ${STEP}`)
  const ids = new Set(rows.map((row) => row.repoId))
  await commit(
    db,
    [...ids].map((id) =>
      extend(
        db,
        id,
        rows.filter((row) => row.repoId === id),
      ),
    ),
  )
  return rows.length === STEP
}

/** `rows` start at the last sealed receipt, if there is one. */
function extend(db: Db, repoId: number, rows: Row[]): Write {
  const hashes: Record<number, string> = {}
  let previous = START.hash
  for (const row of rows) {
    previous = row.hash ?? hashOf(previous, linkOf(row))
    hashes[row.seq] = previous
  }
  const range = between(receipts.seq, rows[0]?.seq ?? 0, rows.at(-1)?.seq ?? 0)
  return db
    .update(receipts)
    .set({ hash: sql`${JSON.stringify(hashes)} ->> ('$."' || seq || '"')` })
    .where(and(eq(receipts.repoId, repoId), range, isNull(receipts.hash)))
}
