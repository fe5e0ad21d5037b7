/**
 * D1 bills by the rows read, and a busy repository has thousands of receipts a day. So the cron
 * copies what the reports need of them into rollups: one row for a run of about 2,000 receipts. A
 * report reads the rollups of its period, and then the receipts that are newer than any rollup.
 * Its figures are therefore the same however far the cron has come.
 */
import { and, asc, desc, eq, gte, inArray, type SQL, sql } from 'drizzle-orm'
import { RETENTION } from '../../receipts/chain.ts'
import { among, commit, type Db, type PullKey, type Write } from '../db.ts'
import { compressJson, expandJson } from '../packing/compress.ts'
import { OPEN } from '../pulls.ts'
import { pulls, receipts, rollups } from '../schema.ts'
import {
  type AuditEntry,
  type Decided,
  type Entry,
  isOpen,
  readAuditEntries,
  readEntries,
} from './entries.ts'
import { seqBefore } from './read.ts'

type Rollup = typeof rollups.$inferSelect

/** The newest rollup grows until it has this many entries. */
const FULL = 1800
/** A repository is rolled up once it has this many newer receipts. */
const LEAST_NEW = 100
/** What one run of the cron takes on. Each repository costs five of an invocation's 50 queries. */
const STEP = { repos: 2, receipts: 2000 }

/** The last receipt that a rollup holds, or 0. */
const rolledUpTo = (repoId: number | SQL): SQL => sql`coalesce((select last_seq from rollups
  where repo_id = ${repoId} order by latest_at desc, last_seq desc limit 1), 0)`

/** The rollups that may hold a receipt from `time` on. The newest is always among them. */
function reaching(repoId: number, time: number): SQL | undefined {
  const newest = sql`(select max(latest_at) from rollups where repo_id = ${repoId})`
  return and(eq(rollups.repoId, repoId), gte(rollups.latestAt, sql`min(${time}, ${newest})`))
}
const NEWEST_FIRST = [desc(rollups.latestAt), desc(rollups.lastSeq)]

/** The receipts from `time` on that no rollup holds. A `+` keeps SQLite from searching by that column. */
function notRolledUp(
  repoId: number,
  newest: Pick<Rollup, 'latestAt' | 'lastSeq'> | undefined,
  time: number,
): SQL {
  const after = newest && newest.latestAt >= time ? newest.lastSeq : seqBefore(repoId, time)
  return sql`seq > ${after} and +at >= ${time}`
}

/** The latest decision on each pull request, if it left that open. */
function stillOpen(entries: Entry[]): Decided[] {
  const decisions = entries.filter((entry) => entry.kind === 'decision')
  return [...new Map(decisions.map((one) => [one.number, one])).values()].filter(isOpen)
}

const byTime = (a: { at: number; seq: number }, b: { at: number; seq: number }): number =>
  a.at - b.at || a.seq - b.seq

interface Period {
  /** Later than was asked for, if the period held too many entries. */
  from: number
  /** Oldest first. They begin with the decisions that still stood at `from`. */
  entries: Entry[]
}

/** The newest `most` entries from `since` on. */
export async function readPeriod(
  db: Db,
  repoId: number,
  since: number,
  most: number,
  now: number,
): Promise<Period> {
  const { latestAt, lastSeq, standing, entries: packed } = rollups
  const rows = await db
    .select({ latestAt, lastSeq, standing, packed })
    .from(rollups)
    .where(reaching(repoId, since))
    .orderBy(...NEWEST_FIRST)
    .limit(Math.ceil(most / FULL) + 2)
  const [newest, oldest] = [rows[0], rows.at(-1)]
  const recent = await readEntries(db, repoId, notRolledUp(repoId, newest, since), most + 1)
  const all = [
    ...rows.toReversed().flatMap((row) => expandJson<Entry[]>(row.packed)),
    ...recent,
  ].sort(byTime)
  const beyond = all.at(-most - 1)
  const from = beyond && beyond.at >= since ? beyond.at + 1 : since
  const entries = all.filter(({ at }) => at >= from)

  const open = await db
    .select({ number: pulls.number })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.state, OPEN)))
  const numbers = new Set([...entries, ...open].map(({ number }) => number))
  const lastBefore = sql`seq in (select max(seq) from receipts where repo_id = ${repoId}
    and seq > ${newest?.lastSeq ?? 0} and +at < ${from} and kind = 'decision'
    and number in ${among([...numbers])} group by number)`
  const carried = stillOpen([
    ...(oldest ? expandJson<Decided[]>(oldest.standing) : []),
    ...all.filter(({ at }) => at < from),
    ...(await readEntries(db, repoId, lastBefore, most)),
  ]).filter(({ number, at }) => numbers.has(number) && at >= now - RETENTION)
  return {
    from,
    entries: [...carried.map((one) => ({ ...one, at: from, carried: true as const })), ...entries],
  }
}

/** Every merge and late finding from `since` on, newest first. */
export async function readAuditPeriod(
  db: Db,
  repoId: number,
  since: number,
): Promise<AuditEntry[]> {
  const { latestAt, lastSeq, audit } = rollups
  const rows = await db
    .select({ latestAt, lastSeq, audit })
    .from(rollups)
    .where(reaching(repoId, since))
    .orderBy(...NEWEST_FIRST)
  const recent = await readAuditEntries(db, repoId, notRolledUp(repoId, rows[0], since))
  return [...rows.flatMap((row) => expandJson<AuditEntry[]>(row.audit)), ...recent]
    .filter(({ at }) => at >= since)
    .sort((a, b) => byTime(b, a))
}

/** The `seq` of the pull request's last decision before `time`, if that left it open. */
export async function findDecisionBefore(
  db: Db,
  { repoId, number }: PullKey,
  time: number,
): Promise<number | undefined> {
  const [[recent], rows] = await db.batch([
    db
      .select({ seq: receipts.seq })
      .from(receipts)
      .where(sql`repo_id = ${repoId} and seq > ${rolledUpTo(repoId)} and +at < ${time}
        and number = ${number} and kind = 'decision'`)
      .orderBy(desc(receipts.seq))
      .limit(1),
    db
      .select({ standing: rollups.standing, entries: rollups.entries })
      .from(rollups)
      .where(reaching(repoId, time))
      .orderBy(asc(rollups.latestAt), asc(rollups.lastSeq))
      .limit(2),
  ])
  if (recent || !rows[0]) return recent?.seq
  const texts = [rows[0].standing, ...rows.map(({ entries }) => entries)]
  const entries = texts.flatMap((text) => expandJson<Entry[]>(text))
  return stillOpen(entries.filter((one) => one.number === number && one.at < time))[0]?.seq
}

/** One step of the cron's job. It takes the repositories that are furthest behind. */
export async function rollUp(db: Db, leastNew = LEAST_NEW): Promise<void> {
  const behind = await db.all<{
    id: number
    last: number
  }>(sql`with ends as materialized (select id,
      (select max(seq) from receipts where repo_id = repos.id) as last,
      ${rolledUpTo(sql`repos.id`)} as done from repos)
    select id, last from ends where last - done >= ${leastNew}
    order by last - done desc limit ${STEP.repos}`)
  const writes = await Promise.all(behind.map(({ id, last }) => extend(db, id, last)))
  await commit(db, writes.flat())
}

/** Adds receipts up to `last` to the newest rollup, or starts the next if that is full. */
async function extend(db: Db, repoId: number, last: number): Promise<Write[]> {
  const mine = eq(rollups.repoId, repoId)
  const newest = await db
    .select()
    .from(rollups)
    .where(mine)
    .orderBy(...NEWEST_FIRST)
    .limit(1)
    .get()
  const done = newest?.lastSeq ?? 0
  if (last <= done) return []
  const lastSeq = Math.min(last, done + STEP.receipts)
  const range = sql`seq > ${done} and seq <= ${lastSeq}`
  const [entries, audit] = await Promise.all([
    readEntries(db, repoId, range, STEP.receipts),
    readAuditEntries(db, repoId, range),
  ])
  const latestAt = Math.max(newest?.latestAt ?? 0, ...[...entries, ...audit].map(({ at }) => at))

  const stored = <T>(column: 'standing' | 'entries' | 'audit'): T[] =>
    newest ? expandJson(newest[column]) : []
  const [standing, held] = [stored<Decided>('standing'), stored<Entry>('entries')]
  const grows = newest && held.length < FULL
  const lists = grows
    ? [standing, [...held, ...entries], [...stored<AuditEntry>('audit'), ...audit]]
    : [stillOpen([...standing, ...held]), entries, audit]
  const values = [repoId, latestAt, lastSeq, ...lists.map(compressJson)].map((one) => sql`${one}`)
  // Two runs of the cron may overlap, and only the first of them may write.
  const insert = db
    .insert(rollups)
    .select(sql`select ${sql.join(values, sql`, `)} where ${rolledUpTo(repoId)} = ${done}`)
  if (!grows) return [insert]
  const replaced = and(mine, eq(rollups.latestAt, newest.latestAt), eq(rollups.lastSeq, done))
  return [insert, db.delete(rollups).where(replaced)]
}
