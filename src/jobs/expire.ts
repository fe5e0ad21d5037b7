/** Removes what is old and bulky, in one bounded transaction. The chain's links all stay. */
import { and, inArray, lt, lte, type SQL, sql } from 'drizzle-orm'
import type { SQLiteTable } from 'drizzle-orm/sqlite-core'
import { EXPIRING, RETENTION } from '../receipts/chain.ts'
import type { Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import { among, commit, type Write } from '../store/db.ts'
import { endExpiredFreezes } from '../store/freezes.ts'
import { repackPulls } from '../store/pulls.ts'
import {
  blobs,
  claims,
  facts,
  flakes,
  freezes,
  lookups,
  packs,
  pulls,
  receipts,
} from '../store/schema.ts'
import { DAY } from '../util/time.ts'

interface Cursor {
  ranAt: number
  /** Every receipt older than this has been dealt with, so that none is scanned twice. */
  done: number
}

type Expiring = Pick<typeof receipts.$inferSelect, 'repoId' | 'seq' | 'number' | 'pack' | 'at'>

/** Finding old lookups reads their whole table, and D1 bills by the rows read. */
const EVERY = 3_600_000
/** Rows of each table in one run. */
const BATCH = 2000
/** No lookup is reused for longer than a week. */
const LOOKUPS_KEPT = 8 * DAY
/** After it ends. A merge is judged by the freezes of its moment, however late Clearhead hears of it. */
const FREEZES_KEPT = 8 * DAY

export async function expire({ db, now: clock }: Services, batch = BATCH): Promise<void> {
  const now = clock()
  const { ranAt, done } = (await readCursor<Cursor>(db, 'expire')) ?? { ranAt: 0, done: 0 }
  if (now < ranAt + EVERY) return
  const cutoff = now - RETENTION

  const some = (table: SQLiteTable, key: SQL, where: SQL | undefined): Write =>
    db
      .delete(table)
      .where(sql`(${key}) in (select ${key} from ${table} where ${where} limit ${batch})`)
  // Naming the repositories lets the index on (repository, time) serve.
  const found =
    await db.all<Expiring>(sql`select repo_id as repoId, seq, number, pack, at from receipts
    where repo_id in (select id from repos) and at >= ${done} and at < ${cutoff}
      and (body is not null or pack is not null) and key is null and ${inArray(receipts.kind, EXPIRING)}
    order by at, repo_id, seq limit ${batch + 1}`)
  const oldest = found.slice(0, batch)
  const listed = (field: 'seq' | 'number'): SQL => {
    const pairs = new Set(oldest.map((one) => `[${one.repoId},${one[field]}]`))
    return sql`(select value ->> 0, value ->> 1 from json_each(${`[${[...pairs].join()}]`}))`
  }
  // Only a merged pull request is thinned: a closed one can reopen, and then every fact counts.
  const merged = sql`(repo_id, number) in ${listed('number')} and +state = 'merged' and since < ${cutoff}`
  // A merge that the first release began names its inputs, however old they are.
  const awaited = sql`(repo_id, digest) in (select repo_id, atom
    from pulls, json_tree(basis, '$.inputs') as part where state = 'cleared' and part.type = 'text')`
  const packIds = oldest.flatMap(({ pack }) => pack ?? [])

  await commit(db, [
    some(lookups, sql`repo_id, number, key`, lt(lookups.at, now - LOOKUPS_KEPT)),
    some(claims, sql`rowid`, lte(claims.expiresAt, now)),
    endExpiredFreezes(db, now),
    some(freezes, sql`rowid`, lte(freezes.expiresAt, now - FREEZES_KEPT)),
    some(flakes, sql`rowid`, and(sql`repo_id in (select id from repos)`, lt(flakes.at, cutoff))),
    // A blob's time of use is up to a day behind.
    some(blobs, sql`repo_id, digest`, and(lt(blobs.usedAt, cutoff - DAY), sql`not ${awaited}`)),
    // Posts are the bulk. The facts that say a command was run or a notice posted must stay.
    db
      .delete(facts)
      .where(
        and(
          sql`(repo_id, number) in (select repo_id, number from pulls where ${merged})`,
          inArray(sql`fact ->> 'kind'`, ['post', 'folded']),
        ),
      ),
    db.update(pulls).set({ basis: null }).where(and(merged, sql`basis is not null`)),
    // The metrics no longer reach it, and the compressed status still holds these.
    db
      .update(pulls)
      .set({ status: sql`json_remove(status, '$.evidence.heads', '$.evidence.signals')` })
      .where(and(merged, sql`status ->> 'compressed' is not null`)),
    repackPulls(db, merged),
    db.delete(packs).where(inArray(packs.id, among(packIds))),
    db
      .update(receipts)
      .set({ body: null, pack: null })
      .where(sql`(repo_id, seq) in ${listed('seq')}`),
    saveCursor(db, 'expire', { ranAt: now, done: found[batch]?.at ?? cutoff }),
  ])
}
