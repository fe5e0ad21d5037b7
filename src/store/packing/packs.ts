/**
 * A pack holds the body and the inputs of one `decision` or `merge` receipt, compressed.
 *
 * One decision on a pull request is much like the next. So only the newest pack is whole, and each
 * earlier one is rewritten as its difference from its successor, which is its `base`. Packs expire
 * oldest first, so none loses its base. A merge's pack is kept for good, and so always stays whole.
 */
import { and, eq, isNull, type SQL, sql } from 'drizzle-orm'
import type { Basis } from '../../receipts/format.ts'
import { digest } from '../../util/digest.ts'
import type { Db, Write } from '../db.ts'
import { packs } from '../schema.ts'
import { bytesOf, compress, expand, textOf } from './compress.ts'

export type Pack = typeof packs.$inferSelect

interface PackContents {
  id: number
  /** What SQL may read of the receipt. */
  summary: string | null
  body: string
  inputs: string[]
  kept: boolean
}

/** Reading a pack means applying every difference up to a whole pack, so a run has a limit. */
const MAX_RUN = 40

/**
 * 52 bits of a digest, so that a writer knows the id without asking D1. Packs that are kept for good
 * have negative ids. They then share pages with each other, and expiry frees the other pages whole.
 */
export function packIdOf(repoId: number, receipt: { digest: string; keyed: boolean }): number {
  const id = Number.parseInt(digest(`${repoId}:${receipt.digest}`).slice(0, 13), 16)
  return receipt.keyed ? -id : id
}

/** What the metrics read of a decision: its state, its rounds, and the gates that wait and that fail. */
export function summaryOf({ decision, rounds }: Basis & { rounds: number }): string {
  const ids = (wanted: 'wait' | 'fail'): string[] =>
    decision.gates.flatMap(({ id, status }) => (status === wanted ? id : []))
  return JSON.stringify([decision.state, rounds, ids('wait'), ids('fail')])
}

/** `newest` is the pull request's newest whole pack. Gives the one that is the newest afterwards. */
export function addPack(
  db: Db,
  { id, summary, kept, ...texts }: PackContents,
  newest: Pack | undefined,
): { writes: Write[]; newest: Pack } {
  // The summary is repeated beside the body, so that an export can tell if it has been changed.
  const body = bytesOf(`${summary ?? ''}\n${texts.body}`)
  const inputs = bytesOf(texts.inputs.join('\n'))
  const about = { id, summary, kept, size: inputs.length }
  const insert = (pack: Pack): Write => db.insert(packs).values(pack).onConflictDoNothing()
  const previous = newest && newest.id !== id && newest.run < MAX_RUN && opened(newest)

  if (previous && newest.kept && !kept) {
    const difference = {
      body: compress(body, previous.body),
      inputs: compress(inputs, previous.inputs),
    }
    return { writes: [insert({ ...about, ...difference, base: newest.id, run: 1 })], newest }
  }

  const whole = { ...about, body: compress(body), inputs: compress(inputs), base: null, run: 1 }
  if (!previous || newest.kept) return { writes: [insert(whole)], newest: whole }
  whole.run += newest.run
  const rewrite = db
    .update(packs)
    .set({
      base: id,
      body: compress(previous.body, body),
      inputs: compress(previous.inputs, inputs),
    })
    .where(
      and(
        eq(packs.id, newest.id),
        isNull(packs.base),
        // Only a whole pack becomes a base, so a repeated write cannot make a loop.
        sql`exists (select 1 from packs where id = ${id} and base is null)`,
      ),
    )
  return { writes: [insert(whole), rewrite], newest: whole }
}

/** A damaged pack must not stop the next decision from being recorded. */
function opened(pack: Pack): { body: Uint8Array; inputs: Uint8Array } | null {
  try {
    return { body: expand(pack.body), inputs: expand(pack.inputs) }
  } catch {
    return null
  }
}

/** Joining a list to `packs` reads two rows for each id, where `id in (…)` reads three. */
const listOf = (ids: number[]): SQL => sql`json_each(${JSON.stringify([...new Set(ids)])})`
const isListed = eq(packs.id, sql`listed.value`)

/** The size in bytes of each pack's inputs. */
export async function readInputSizes(db: Db, ids: number[]): Promise<Map<number, number>> {
  if (ids.length === 0) return new Map()
  const { id, size } = packs
  const rows = await db
    .select({ id, size })
    .from(sql`${listOf(ids)} as listed`)
    .crossJoin(packs)
    .where(isListed)
  return new Map(rows.map((row) => [row.id, row.size]))
}

/** Each pack's body. If its summary was changed, that is added to it, so that it fails verification. */
export async function readBodies(db: Db, ids: number[]): Promise<Map<number, string>> {
  const found = await readPacks(db, ids, 'body')
  return new Map(
    found.map(({ id, summary, text }) => {
      const [original, body = ''] = text.split('\n')
      if (original === (summary ?? '')) return [id, body]
      return [id, `${body.slice(0, -1)},"changed_summary":${JSON.stringify(summary)}}`]
    }),
  )
}

export async function readInputs(db: Db, ids: number[]): Promise<Map<number, string[]>> {
  const found = await readPacks(db, ids, 'inputs')
  return new Map(found.map(({ id, text }) => [id, text.split('\n')]))
}

/** Leaves out a pack that has expired or is damaged, and those that rest on it. */
async function readPacks(
  db: Db,
  ids: number[],
  column: 'body' | 'inputs',
): Promise<{ id: number; summary: string | null; text: string }[]> {
  if (ids.length === 0) return []
  const read = (list: SQL) =>
    db
      .select({ id: packs.id, base: packs.base, summary: packs.summary, data: packs[column] })
      .from(sql`${list} as listed`)
      .crossJoin(packs)
      .where(isListed)
  // Most bases are among `ids`, and following each of them in SQL would double the rows read.
  const asked = await read(listOf(ids))
  const wanted = new Set(ids)
  const missing = asked.flatMap(({ base }) => (base === null || wanted.has(base) ? [] : base))
  const bases =
    missing.length === 0
      ? []
      : await read(sql`(with recursive needed(value) as (select value from ${listOf(missing)}
          union select base from needed cross join packs on id = value where base is not null)
          select value from needed)`)
  const rows = [...asked, ...bases.filter(({ id }) => !wanted.has(id))]
  const byBase = new Map<number | null, typeof rows>()
  for (const row of rows) byBase.get(row.base)?.push(row) ?? byBase.set(row.base, [row])

  const found = []
  // Each run is walked from its whole pack, and a text is let go as soon as nothing rests on it.
  const waiting: { row: (typeof rows)[number]; base?: Uint8Array }[] = []
  for (const row of byBase.get(null) ?? []) waiting.push({ row })
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { id, summary, data } = next.row
    try {
      const bytes = expand(data, next.base)
      if (wanted.has(id)) found.push({ id, summary, text: textOf(bytes) })
      for (const row of byBase.get(id) ?? []) waiting.push({ row, base: bytes })
    } catch {
      // The export then shows the receipt as having lost its body or its inputs.
    }
  }
  return found
}
