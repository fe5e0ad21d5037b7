/** Reads the few fields of each receipt that the reports need. */

import { and, desc, eq, inArray, or, type SQL, sql } from 'drizzle-orm'
import type { MergeJudgement } from '../../core/after-merge.ts'
import type { Gate, Status } from '../../core/decision.ts'
import type { GateId } from '../../core/gates/registry.ts'
import type { State } from '../../core/inputs/snapshot.ts'
import type { Policy } from '../../policy/index.ts'
import { among, type Db } from '../db.ts'
import { evidenceList } from '../decode.ts'
import { judgements, packs, pulls, receipts } from '../schema.ts'

export type MergeOutcome = MergeJudgement['outcome']

/** A reviewer's first answer on one head, and how many seconds after the head it came. */
export interface Answer {
  by: string
  at: number
  seconds: number
}

export type Judgement = Pick<
  typeof judgements.$inferSelect,
  'sha' | 'call' | 'at' | 'rulesMerge' | 'modelMerge'
>

/** What the metrics need of a receipt. Rollups store these, so keep the names. */
export type Entry = {
  seq: number
  number: number
  at: number
  /** A decision from before the period that still stood when it began, which is then its time. */
  carried?: true
} & (
  | {
      kind: 'decision'
      state: State
      rounds: number
      waiting: GateId[]
      failing: GateId[]
      /** Set once the pull request has merged or closed. */
      answers?: Answer[]
    }
  | {
      kind: 'command'
      name: string
      accepted: boolean
      delegated: boolean
      /** For `judge` and `revert`: all of the pull request's, as they stood when this was read. */
      judgements?: Judgement[]
    }
  | { kind: 'outcome'; outcome: MergeOutcome; by: string }
  | { kind: 'fault' }
)
export type Decided = Extract<Entry, { kind: 'decision' }>

/** What the audit and the plots need of a merge or a late finding. Rollups store these too. */
export type AuditEntry = { seq: number; at: number } & (
  | {
      kind: 'outcome'
      outcome: MergeOutcome
      /** It was cleared, and no administrator merged it over open threads. */
      routine: boolean
      day: string
      /** These two are null in what the first release stored. `seconds` is from opening to merging. */
      mode: Policy['mode'] | null
      seconds: number | null
    }
  | { kind: 'late-finding' }
)

export const isOpen = ({ state }: Decided): boolean => state !== 'merged' && state !== 'closed'

/** The newest `limit` receipts that match `where` and have not expired, oldest first. */
export async function readEntries(
  db: Db,
  repoId: number,
  where: SQL,
  limit: number,
): Promise<Entry[]> {
  // A pack's summary is the list that `summaryOf` makes. Older ones have the same paths as the body,
  // which only the first release kept in the row.
  const json = sql`coalesce(${receipts.body}, ${packs.summary})`
  const gates = sql`json(iif(${receipts.body} is null, ${packs.summary} -> '$.decision.gates',
    (select json_group_array(json_object('id', value ->> 'id', 'status', value ->> 'status'))
      from json_each(${receipts.body}, '$.decision.gates'))))`
  const fields = sql<string>`case kind
    when 'decision' then iif(json_type(${json}) = 'array',
      json_object('state', ${json} ->> '$[0]', 'rounds', ${json} ->> '$[1]',
        'waiting', ${json} -> '$[2]', 'failing', ${json} -> '$[3]'),
      json_object('state', ${json} ->> '$.decision.state',
        'rounds', ${json} ->> 'rounds', 'gates', ${gates}))
    when 'command' then json_object('name', ${json} ->> '$.command.name', 'accepted', ${json} -> 'accepted',
      'delegated', json(iif(${json} ->> 'grantor' is null, 'false', 'true')))
    when 'freeze' then json_object('kind', 'command', 'name', iif(${json} ->> 'frozen', 'freeze', 'unfreeze'),
      'accepted', json('true'), 'delegated', json('false'))
    when 'outcome' then json_object('outcome', ${json} ->> 'outcome', 'by', ${json} ->> 'merged_by')
    else '{}' end`
  const { seq, kind, number, at } = receipts
  // A press on a base's page counts as the command of that name. The API's freezes need no person.
  const kinds = or(
    inArray(kind, ['decision', 'command', 'outcome', 'fault']),
    sql`iif(kind = 'freeze' and json_valid(${json}), ${json} ->> 'via' = 'page', false)`,
  )
  const rows = await db
    .select({ seq, kind, number, at, fields })
    .from(receipts)
    .leftJoin(packs, eq(packs.id, receipts.pack))
    .where(and(eq(receipts.repoId, repoId), where, kinds, sql`json_valid(${json})`))
    .orderBy(desc(seq))
    .limit(limit)
  const entries = rows.reverse().map(({ fields, ...row }) => {
    const { gates, ...rest } = JSON.parse(fields) as { gates?: Gate[] }
    const ids = (wanted: Gate['status']) =>
      gates?.flatMap(({ id, status }) => (status === wanted ? id : []))
    return {
      ...row,
      ...rest,
      ...(gates && { waiting: ids('wait'), failing: ids('fail') }),
    } as Entry
  })
  return withDetails(db, repoId, entries)
}

async function withDetails(db: Db, repoId: number, entries: Entry[]): Promise<Entry[]> {
  const ends = entries.flatMap((one) => (one.kind === 'decision' && !isOpen(one) ? one : []))
  const calls = entries.flatMap((one) =>
    one.kind === 'command' && one.accepted && ['judge', 'revert'].includes(one.name) ? one : [],
  )
  const [answers, judged] = await Promise.all([
    readAnswers(
      db,
      repoId,
      ends.map(({ number }) => number),
    ),
    readJudgements(
      db,
      repoId,
      calls.map(({ number }) => number),
    ),
  ])
  for (const end of ends) end.answers = answers.get(end.number) ?? []
  for (const call of calls) call.judgements = judged.get(call.number)
  return entries
}

/** From the stored status of each pull request, by number. */
export async function readAnswers(
  db: Db,
  repoId: number,
  numbers: number[],
): Promise<Map<number, Answer[]>> {
  if (numbers.length === 0) return new Map()
  const rows = await db
    .select({
      number: pulls.number,
      heads: evidenceList('heads'),
      signals: evidenceList('signals'),
    })
    .from(pulls)
    .where(and(eq(pulls.repoId, repoId), inArray(pulls.number, among(numbers))))
  return new Map(rows.map(({ number, ...evidence }) => [number, answersIn(evidence)]))
}

function answersIn({ heads, signals }: Pick<Status['evidence'], 'heads' | 'signals'>): Answer[] {
  const first = new Map<string, Answer>()
  const secondOf = (time: string): number => Math.floor(Date.parse(time) / 1000)
  for (const { kind, status, by, head, at: time } of signals) {
    const answers = ['approval', 'changes-requested', 'clean', 'findings'].includes(kind)
    const arrived = heads[head]?.arrived_at
    if (!answers || !arrived || (status !== 'counted' && status !== 'stale')) continue
    const [key, at] = [`${head} ${by}`, Date.parse(time)]
    if (at < (first.get(key)?.at ?? Infinity))
      first.set(key, { by, at, seconds: Math.max(0, secondOf(time) - secondOf(arrived)) })
  }
  return [...first.values()]
}

async function readJudgements(
  db: Db,
  repoId: number,
  numbers: number[],
): Promise<Map<number, Judgement[]>> {
  const found = new Map<number, Judgement[]>()
  if (numbers.length === 0) return found
  const { number, sha, call, at, rulesMerge, modelMerge } = judgements
  const rows = await db
    .select({ number, sha, call, at, rulesMerge, modelMerge })
    .from(judgements)
    .where(and(eq(judgements.repoId, repoId), inArray(number, among(numbers))))
  for (const { number, ...one } of rows) found.set(number, [...(found.get(number) ?? []), one])
  return found
}

/** In no order. */
export async function readAuditEntries(db: Db, repoId: number, where: SQL): Promise<AuditEntry[]> {
  const fields = sql<string>`iif(kind = 'outcome', json_object('outcome', body ->> 'outcome',
    'routine', json(iif(body ->> 'outcome' = 'cleared'
      and not (body ->> 'admin' and body ->> 'open_threads'), 'true', 'false')),
    'day', date(body ->> 'merged_at'), 'mode', body ->> 'mode',
    'seconds', unixepoch(body ->> 'merged_at') - unixepoch(body ->> 'opened_at')), '{}')`
  const { seq, kind, at } = receipts
  const kinds = inArray(kind, ['outcome', 'late-finding'])
  const rows = await db
    .select({ seq, kind, at, fields })
    .from(receipts)
    .where(and(eq(receipts.repoId, repoId), where, kinds, sql`json_valid(body)`))
  return rows.map(({ fields, ...row }) => ({ ...row, ...JSON.parse(fields) }) as AuditEntry)
}
