/** Appends receipts. The chain is sealed afterwards, so that writers never wait for each other. */
import { and, between, eq, inArray, isNull, sql } from 'drizzle-orm'
import { hashOf, type Link, START } from '../../receipts/chain.ts'
import { digestsIn, FORMAT, type InputRefs, type Receipt } from '../../receipts/format.ts'
import { iso } from '../../text/words.ts'
import { digest } from '../../util/digest.ts'
import { chunks } from '../../util/lists.ts'
import { commit, type Db, type PullKey, type Write } from '../db.ts'
import { addPack, type Pack, packIdOf, summaryOf } from '../packing/packs.ts'
import { blobs, receipts } from '../schema.ts'

/** If the receipt has a `key`, writing it again changes nothing. */
export function addReceipt(
  db: Db,
  pull: PullKey,
  at: number,
  receipt: Receipt,
  key?: string,
): Write {
  const body = bodyOf(pull, at, receipt)
  return append(db, { ...pull, kind: receipt.kind, at, key, body, digest: digest(body) })
}

/**
 * Appends a receipt that holds a decision, with the `inputs` that it names. `newest` is the pull
 * request's newest whole pack, and the answer gives the one that is the newest afterwards.
 */
export function addPackedReceipt(
  db: Db,
  pull: PullKey,
  at: number,
  { receipt, inputs, key }: { receipt: Receipt; inputs: string[]; key?: string },
  newest: Pack | undefined,
): { writes: Write[]; newest: Pack } {
  const body = bodyOf(pull, at, receipt)
  const link = { ...pull, kind: receipt.kind, at, key, digest: digest(body) }
  const id = packIdOf(pull.repoId, { ...link, keyed: !!key })
  const summary = receipt.kind === 'decision' ? summaryOf(receipt) : null
  const added = addPack(db, { id, summary, body, inputs, kept: !!key }, newest)
  return { ...added, writes: [...added.writes, append(db, { ...link, pack: id })] }
}

function bodyOf({ number }: PullKey, at: number, receipt: Receipt): string {
  return JSON.stringify({ format: FORMAT, number, at: iso(at), ...receipt })
}

function append(db: Db, row: Omit<typeof receipts.$inferInsert, 'seq'>): Write {
  const seq = sql`(select coalesce(max(seq), 0) + 1 from receipts where repo_id = ${row.repoId})`
  return db
    .insert(receipts)
    .values({ ...row, seq })
    .onConflictDoNothing()
}

/** Saves from expiry the inputs of a merge that the first release began. */
export function keepBlobs(db: Db, repoId: number, refs: InputRefs): Write[] {
  return chunks(digestsIn(refs), 90).map((names) =>
    db
      .update(blobs)
      .set({ usedAt: null })
      .where(and(eq(blobs.repoId, repoId), inArray(blobs.digest, names), sql`used_at is not null`)),
  )
}

// Links appended receipts into their repository's chain.
//
// A hash depends only on rows that never change, and each write extends the sealed prefix. So
// sealers that run at once write the same values, and need no lock.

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
