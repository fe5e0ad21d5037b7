/** Pages of receipts, and the inputs that they name. Nothing here writes. */
import { and, eq, gt, inArray, type SQL, sql } from 'drizzle-orm'
import type { ReceiptLine } from '../../receipts/chain.ts'
import { digestsIn, type ReceiptBody } from '../../receipts/format.ts'
import { basisIn } from '../../receipts/replay.ts'
import { among, type Db } from '../db.ts'
import { packIdOf, readBodies, readInputSizes, readInputs } from '../packing/packs.ts'
import { blobs, receipts } from '../schema.ts'
import { linkOf } from './write.ts'

/** The size limit of the inputs on one page. A Worker has 128 MB, and holds several copies while it answers. */
const MAX_CHARACTERS = 4_000_000

/**
 * A `seq` that comes just before every receipt from `time` on, or null if there is none. Passes
 * overlap, so the earliest of those receipts need not be the first that was stored.
 */
export function seqBefore(repoId: number, time: number): SQL {
  return sql`(select min(seq) - 1 from (select seq from receipts
    where repo_id = ${repoId} and at >= ${time} order by at limit 100))`
}

/** The `hash` of a receipt that is not sealed is empty. */
export async function readLines(
  db: Db,
  repoId: number,
  { after, limit, where }: { after: number | SQL; limit: number; where?: SQL },
): Promise<ReceiptLine[]> {
  const rows = await db
    .select()
    .from(receipts)
    .where(and(eq(receipts.repoId, repoId), gt(receipts.seq, after), where))
    .orderBy(receipts.seq)
    .limit(limit)
  const bodies = await readBodies(
    db,
    rows.flatMap(({ pack }) => pack ?? []),
  )
  return rows.map((row) => ({
    ...linkOf(row),
    hash: row.hash ?? '',
    receipt: parsed(row.body ?? (row.pack === null ? null : bodies.get(row.pack))),
  }))
}

/** A body that is no longer JSON is served as missing, so that the rest can still be verified. */
function parsed(body: string | null | undefined): ReceiptBody | null {
  try {
    return JSON.parse(body ?? 'null')
  } catch {
    return null
  }
}

/** Gives as many of the first lines as fit one page, at least one, each with the parts that it adds. */
export async function withParts(
  db: Db,
  repoId: number,
  lines: ReceiptLine[],
  most = MAX_CHARACTERS,
): Promise<ReceiptLine[]> {
  const needs = lines.map((line) => {
    const basis = basisIn(line.receipt)
    return { line, pack: packIdOf(repoId, line), names: basis ? digestsIn(basis.inputs) : [] }
  })
  const packsOf = (some: typeof needs): number[] =>
    some.flatMap(({ pack, names }) => (names[0] ? pack : []))
  const packSizes = await readInputSizes(db, packsOf(needs))
  const blobsOf = (some: typeof needs): string[] => [
    ...new Set(some.flatMap(({ pack, names }) => (packSizes.has(pack) ? [] : names))),
  ]
  const blobSizes = await readBlobs(db, repoId, sql<number>`length(json)`, blobsOf(needs))

  let total = 0
  const fitting = needs.filter(({ pack, names }, index) => {
    total += packSizes.get(pack) ?? 0
    for (const name of names) {
      total += blobSizes.get(name) ?? 0
      blobSizes.delete(name)
    }
    return index === 0 || total <= most
  })
  const [packed, texts] = await Promise.all([
    readInputs(db, packsOf(fitting)),
    readBlobs(db, repoId, sql<string>`json`, blobsOf(fitting)),
  ])

  const seen = new Set<string>()
  return fitting.map(({ line, pack, names }) => {
    const parts = names.flatMap((name, index) => {
      const text = packed.get(pack)?.[index] ?? texts.get(name)
      return text !== undefined && !seen.has(name) && seen.add(name) ? [[name, text]] : []
    })
    return { ...line, parts: Object.fromEntries(parts) }
  })
}

/** The first release stored each input in a row of its own. */
async function readBlobs<T>(
  db: Db,
  repoId: number,
  value: SQL<T>,
  names: string[],
): Promise<Map<string, T>> {
  if (names.length === 0) return new Map()
  const rows = await db
    .select({ name: blobs.digest, value })
    .from(blobs)
    .where(and(eq(blobs.repoId, repoId), inArray(blobs.digest, among(names))))
  return new Map(rows.map((row) => [row.name, row.value as T]))
}

/** The bodies of these receipts, in the same order. It is only for kinds that are never packed. */
export async function readUnpacked<Body>(db: Db, repoId: number, seqs: number[]): Promise<Body[]> {
  if (seqs.length === 0) return []
  const rows = await db.all<{
    place: number
    body: string
  }>(sql`select wanted.key as place, body from json_each(${JSON.stringify(seqs)}) as wanted
    cross join receipts on repo_id = ${repoId} and seq = wanted.value`)
  return rows.sort((a, b) => a.place - b.place).map(({ body }) => JSON.parse(body))
}
