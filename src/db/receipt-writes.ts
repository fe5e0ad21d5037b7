/** Appends receipts. The chain is sealed afterwards, so that writers never wait for each other. */
import { and, eq, inArray, sql } from 'drizzle-orm'
import { digestsIn, FORMAT, type InputRefs, type Receipt } from '../receipts/format.ts'
import { iso } from '../text/words.ts'
import { chunks } from '../util/chunks.ts'
import { digest } from '../util/digest.ts'
import type { Db, PullKey, Write } from './db.ts'
import { addPack, type Pack, packIdOf, summaryOf } from './packing/packs.ts'
import { blobs, receipts } from './schema.ts'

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
