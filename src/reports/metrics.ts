/** Reads a repository's metrics. The query picks a few fields of each receipt, to bound memory. */
import { and, count, desc, eq, gte, inArray, isNotNull, type SQL, sql } from 'drizzle-orm'
import type { Db } from '../db/db.ts'
import { OPEN } from '../db/pulls.ts'
import { receiptJson } from '../db/receipt-reads.ts'
import type { Repo } from '../db/repos.ts'
import { judgements, receipts } from '../db/schema.ts'
import { RETENTION } from '../receipts/chain.ts'
import type { Services } from '../services/services.ts'
import { iso } from '../text/words.ts'
import {
  type Agreement,
  agreementOf,
  type Entry,
  type Spread,
  spreadOf,
  type Tally,
  tally,
} from './tally.ts'

export interface Metrics extends Tally {
  /** The start of the period. If `truncated`, it is later than the one that was asked for. */
  since: string
  until: string
  /** The period held more than one answer covers, or reached back to what has expired. */
  truncated: boolean
  /** Seconds from a head's arrival to each reviewer's first answer on it. */
  review_latency: Spread & { reviewers: (Spread & { by: string })[] }
  /** How well the rules and the second read agreed with the owners' own judgements. */
  calibration: { rules: Agreement; second_read: Agreement }
  reverts: number
}

const MAX_ROWS = 10_000

export async function readMetrics(
  { db, now }: Services,
  repo: Repo,
  since: number,
  most = MAX_ROWS,
): Promise<Metrics> {
  const until = now()
  const kept = until - RETENTION
  let from = repo.knownSince < kept ? Math.max(since, kept) : since
  const newest = await readEntries(db, repo.id, gte(receipts.at, from), most + 1)
  from = newest[most] ? newest[most].at + 1 : from
  const entries = newest.filter(({ at }) => at >= from).reverse()

  const numbers = [...new Set(entries.map(({ number }) => number))]
  const [carried, answers, calls] = await Promise.all([
    repo.knownSince < from ? readCarried(db, repo.id, numbers, from, most) : [],
    readAnswers(db, repo.id, numbers, from, most + 1),
    readCalls(db, repo.id, from),
  ])
  const waits = new Map<string, number[]>()
  for (const { by, seconds } of answers) {
    if (!waits.has(by)) waits.set(by, [])
    waits.get(by)?.push(seconds)
  }
  const against = (signal: 'rules' | 'model'): Agreement =>
    agreementOf(
      calls.flatMap(({ call, n, [signal]: said }) =>
        said === null ? [] : { owner: call === 'merge', signal: said, n },
      ),
    )
  return {
    since: iso(from),
    until: iso(until),
    truncated: from > since || answers.length > most,
    ...tally([...carried, ...entries], until),
    review_latency: {
      ...spreadOf(answers.map(({ seconds }) => seconds)),
      reviewers: [...waits]
        .map(([by, seconds]) => ({ by, ...spreadOf(seconds) }))
        .sort((a, b) => b.count - a.count || a.by.localeCompare(b.by)),
    },
    calibration: { rules: against('rules'), second_read: against('model') },
    reverts: calls.reduce((total, { call, n }) => total + (call === 'revert' ? n : 0), 0),
  }
}

/** The decision that stood when the period began, for each pull request that is open or in `numbers`. */
async function readCarried(
  db: Db,
  repoId: number,
  numbers: number[],
  from: number,
  limit: number,
): Promise<Entry[]> {
  const latest = sql`seq in (select max(seq) from receipts
    where repo_id = ${repoId} and at < ${from} and kind = 'decision' and number in (
      select value from json_each(${JSON.stringify(numbers)})
      union select number from pulls where repo_id = ${repoId} and state in ${OPEN})
    group by number)`
  const entries = await readEntries(db, repoId, latest, limit)
  return entries.map((entry) => ({ ...entry, at: from, carried: true }))
}

/** Newest first. */
async function readEntries(db: Db, repoId: number, where: SQL, limit: number): Promise<Entry[]> {
  const gates = (status: string): SQL => sql`json((select json_group_array(value ->> 'id')
    from json_each(${receiptJson}, '$.decision.gates') where value ->> 'status' = ${status}))`
  const fields = sql<string>`case kind
    when 'decision' then json_object('state', ${receiptJson} ->> '$.decision.state',
      'rounds', ${receiptJson} ->> 'rounds', 'waiting', ${gates('wait')}, 'failing', ${gates('fail')})
    when 'command' then json_object('name', body ->> '$.command.name', 'accepted', body -> 'accepted',
      'delegated', json(iif(body ->> 'grantor' is null, 'false', 'true')))
    when 'outcome' then json_object('outcome', body ->> 'outcome', 'by', body ->> 'merged_by')
    else '{}' end`
  const { kind, number, at } = receipts
  const rows = await db
    .select({ kind, number, at, fields })
    .from(receipts)
    .where(
      and(
        eq(receipts.repoId, repoId),
        where,
        inArray(kind, ['decision', 'command', 'outcome', 'fault']),
        isNotNull(receiptJson),
      ),
    )
    .orderBy(desc(at), desc(receipts.seq))
    .limit(limit)
  return rows.map(({ fields, ...row }) => ({ ...row, ...JSON.parse(fields) }) as Entry)
}

function readAnswers(
  db: Db,
  repoId: number,
  numbers: number[],
  from: number,
  limit: number,
): Promise<{ by: string; seconds: number }[]> {
  return db.all(sql`select reviewer as "by", max(0, unixepoch(answered) - unixepoch(arrived)) as seconds
    from (select signal.value ->> 'by' as reviewer, min(signal.value ->> 'at') as answered,
        status ->> ('$.evidence.heads[' || (signal.value ->> 'head') || '].arrived_at') as arrived
      from pulls, json_each(status, '$.evidence.signals') as signal
      where repo_id = ${repoId} and number in (select value from json_each(${JSON.stringify(numbers)}))
        and signal.value ->> 'kind' in ('approval', 'changes-requested', 'clean', 'findings')
        and signal.value ->> 'status' in ('counted', 'stale')
      group by number, signal.value ->> 'head', reviewer)
    where arrived is not null and answered >= ${iso(from - (from % 1000))}
    order by answered desc limit ${limit}`)
}

function readCalls(
  db: Db,
  repoId: number,
  from: number,
): Promise<{ call: string; rules: boolean; model: boolean | null; n: number }[]> {
  const { call, rulesMerge: rules, modelMerge: model } = judgements
  return db
    .select({ call, rules, model, n: count() })
    .from(judgements)
    .where(and(eq(judgements.repoId, repoId), gte(judgements.at, from - (from % 1000))))
    .groupBy(call, rules, model)
}
