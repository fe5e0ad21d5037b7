/** Appends receipts. The chain is sealed afterwards, so that writers never wait for each other. */
import { and, eq, inArray, sql } from 'drizzle-orm'
import { digestsIn, FORMAT, type InputRefs, type Receipt } from '../receipts/format.ts'
import { iso } from '../text/words.ts'
import { chunks } from '../util/chunks.ts'
import { digest } from '../util/digest.ts'
import type { Db, PullKey, Write } from './db.ts'
import { blobs, receipts } from './schema.ts'

/** If the receipt has a `key`, writing it again changes nothing. */
export function addReceipt(
  db: Db,
  { repoId, number }: PullKey,
  at: number,
  receipt: Receipt,
  key?: string,
): Write {
  const body = JSON.stringify({ format: FORMAT, number, at: iso(at), ...receipt })
  const seq = sql`(select coalesce(max(seq), 0) + 1 from receipts where repo_id = ${repoId})`
  return db
    .insert(receipts)
    .values({ repoId, seq, kind: receipt.kind, number, at, key, body, digest: digest(body) })
    .onConflictDoNothing()
}

export function addBlobs(db: Db, repoId: number, texts: Map<string, string>, now: number): Write[] {
  const rows = [...texts].map(([name, json]) => ({ repoId, digest: name, json, usedAt: now }))
  return chunks(rows, 8).map((values) =>
    db
      .insert(blobs)
      .values(values)
      .onConflictDoUpdate({
        target: [blobs.repoId, blobs.digest],
        set: { usedAt: now },
        setWhere: sql`used_at < ${now - 86_400_000}`,
      }),
  )
}

/** Saves a merge's inputs from expiry. */
export function keepBlobs(db: Db, repoId: number, refs: InputRefs): Write[] {
  return chunks(digestsIn(refs), 90).map((names) =>
    db
      .update(blobs)
      .set({ usedAt: null })
      .where(and(eq(blobs.repoId, repoId), inArray(blobs.digest, names), sql`used_at is not null`)),
  )
}
