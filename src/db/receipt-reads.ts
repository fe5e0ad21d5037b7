/** Pages of receipts, and the inputs that they name. Nothing here writes. */
import { and, eq, gt, inArray, type SQL, sql } from 'drizzle-orm'
import type { ReceiptLine } from '../receipts/chain.ts'
import { digestsIn, type ReceiptBody } from '../receipts/format.ts'
import { basisIn } from '../receipts/replay.ts'
import type { Db } from './db.ts'
import { blobs, receipts } from './schema.ts'
import { linkOf } from './seal.ts'

/** The size limit of the inputs on one page. A Worker has 128 MB, and holds several copies while it answers. */
const MAX_CHARACTERS = 4_000_000

/** The `hash` of a receipt that is not sealed is empty. */
export async function readLines(
  db: Db,
  repoId: number,
  { after, limit, where }: { after: number; limit: number; where?: SQL },
): Promise<ReceiptLine[]> {
  const rows = await db
    .select()
    .from(receipts)
    .where(and(eq(receipts.repoId, repoId), gt(receipts.seq, after), where))
    .orderBy(receipts.seq)
    .limit(limit)
  return linesOf(rows)
}

export function linesOf(rows: (typeof receipts.$inferSelect)[]): ReceiptLine[] {
  return rows.map((row) => ({ ...linkOf(row), hash: row.hash ?? '', receipt: parsed(row.body) }))
}

/** A body that is no longer JSON is served as missing, so that the rest can still be verified. */
function parsed(body: string | null): ReceiptBody | null {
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
  const seen = new Set<string>()
  const added = lines.map(({ receipt }) => {
    const basis = basisIn(receipt)
    return basis ? digestsIn(basis.inputs).filter((name) => !seen.has(name) && seen.add(name)) : []
  })
  const read = async <T>(value: SQL<T>, names: string[]): Promise<Map<string, T>> => {
    const among = sql`(select value from json_each(${JSON.stringify(names)}))`
    const rows = await db
      .select({ name: blobs.digest, value })
      .from(blobs)
      .where(and(eq(blobs.repoId, repoId), inArray(blobs.digest, among)))
    return new Map(rows.map((row) => [row.name, row.value as T]))
  }

  const sizes = await read(sql<number>`length(json)`, [...seen])
  let total = 0
  const fitting = added.filter((names, index) => {
    for (const name of names) total += sizes.get(name) ?? 0
    return index === 0 || total <= most
  })
  const texts = await read(sql<string>`json`, fitting.flat())
  return fitting.map((names, index) => ({
    ...(lines[index] as ReceiptLine),
    parts: Object.fromEntries(
      names.flatMap((name) => (texts.has(name) ? [[name, texts.get(name) as string]] : [])),
    ),
  }))
}
