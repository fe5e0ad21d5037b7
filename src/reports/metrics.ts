/** Reads a repository's metrics. */

import { and, eq, sql } from 'drizzle-orm'
import type { Policy } from '../policy/index.ts'
import { RETENTION } from '../receipts/chain.ts'
import type { Services } from '../services/services.ts'
import type { Db } from '../store/db.ts'
import { type FlakyCheck, readFlakyChecks } from '../store/flakes.ts'
import {
  type Answer,
  type AuditEntry,
  type Entry,
  type Judgement,
  readAnswers,
} from '../store/receipts/entries.ts'
import { readPeriod } from '../store/receipts/rollups.ts'
import type { Repo } from '../store/repos.ts'
import { receipts } from '../store/schema.ts'
import { iso } from '../text/words.ts'
import { DAY } from '../util/time.ts'
import { type Agreement, agreementOf, type Spread, spreadOf, type Tally, tally } from './tally.ts'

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
  /** The checks that failed and then passed on the same tree, the flakiest first. */
  flakes: FlakyCheck[]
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
  const start = repo.knownSince < kept ? Math.max(since, kept) : since
  const { from, entries } = await readPeriod(db, repo.id, start, most, until)
  // GitHub's times have whole seconds.
  const inPeriod = ({ at }: { at: number }): boolean => at >= from - (from % 1000)
  const answers = (await answersOf(db, repo.id, entries))
    .filter(inPeriod)
    .sort((a, b) => b.at - a.at)
    .slice(0, most + 1)
  const calls = judgementsOf(entries).filter(inPeriod)
  const flaky = await readFlakyChecks(db, repo.id, from - (from % 1000))
  const waits = new Map<string, number[]>()
  for (const { by, seconds } of answers) {
    if (!waits.has(by)) waits.set(by, [])
    waits.get(by)?.push(seconds)
  }
  const against = (signal: 'rulesMerge' | 'modelMerge'): Agreement =>
    agreementOf(
      calls.flatMap(({ call, [signal]: said }) =>
        said === null ? [] : { owner: call === 'merge', signal: said, n: 1 },
      ),
    )
  return {
    since: iso(from),
    until: iso(until),
    truncated: from > since || answers.length > most || flaky.truncated,
    ...tally(entries, until),
    review_latency: {
      ...spreadOf(answers.map(({ seconds }) => seconds)),
      reviewers: [...waits]
        .map(([by, seconds]) => ({ by, ...spreadOf(seconds) }))
        .sort((a, b) => b.count - a.count || a.by.localeCompare(b.by)),
    },
    calibration: { rules: against('rulesMerge'), second_read: against('modelMerge') },
    reverts: calls.filter(({ call }) => call === 'revert').length,
    flakes: flaky.checks,
  }
}

/** The answers on a pull request that is still open can change without a receipt, so they are read now. */
async function answersOf(db: Db, repoId: number, entries: Entry[]): Promise<Answer[]> {
  const final = new Map<number, Answer[] | undefined>()
  for (const entry of entries) {
    if (entry.kind === 'decision') final.set(entry.number, entry.answers)
  }
  const open = [...final].flatMap(([number, answers]) => (answers ? [] : number))
  const live = await readAnswers(db, repoId, open)
  return [...final.values(), ...live.values()].flatMap((answers) => answers ?? [])
}

/** A later command's copy of a pull request's judgements replaces an earlier one's. */
function judgementsOf(entries: Entry[]): Judgement[] {
  const latest = new Map<number, Judgement[]>()
  for (const entry of entries) {
    if (entry.kind === 'command' && entry.judgements) latest.set(entry.number, entry.judgements)
  }
  return [...latest.values()].flat()
}

// How many pull requests merged on each day, and how long they took.

export interface MergeTrends {
  /** Every day of the period in UTC, oldest first. `held` merges were not cleared or overridden. */
  days: { day: string; cleared: number; overridden: number; held: number }[]
  /** Seconds from opening to merging. Each bucket counts those below its `under` that no earlier one does. */
  timeToMerge: Spread & { buckets: { under: number; count: number }[] }
  /** The merges that people made in observe mode, by what Clearhead had decided. */
  observed: { cleared: number; held: number }
  truncated: boolean
}

const MAX_MERGES = 10_000
const BUCKETS = [600, 3600, 4 * 3600, 86_400, 3 * 86_400, 7 * 86_400, Infinity]

export async function hasMerges(db: Db, repoId: number): Promise<boolean> {
  const keyed = sql`${receipts.key} > 'outcome:' and ${receipts.key} < 'outcome;'`
  const where = and(eq(receipts.repoId, repoId), keyed)
  return !!(await db.select({ seq: receipts.seq }).from(receipts).where(where).limit(1).get())
}

/** `period` is newest first. `mode` is the present one, which stands in where a merge's own was not stored. */
export function trendsOf(
  period: AuditEntry[],
  since: number,
  until: number,
  mode: Policy['mode'] | undefined,
): MergeTrends {
  const merges = period.filter((entry) => entry.kind === 'outcome').slice(0, MAX_MERGES)
  const days = new Map<string, MergeTrends['days'][number]>()
  for (let at = since - (since % DAY); at <= until; at += DAY) {
    const day = iso(at).slice(0, 10)
    days.set(day, { day, cleared: 0, overridden: 0, held: 0 })
  }
  const observed = { cleared: 0, held: 0 }
  for (const merge of merges) {
    const kind = merge.outcome === 'around' || merge.outcome === 'raced' ? 'held' : merge.outcome
    const day = days.get(merge.day)
    if (day) day[kind]++
    if ((merge.mode ?? mode) === 'observe') observed[kind === 'held' ? kind : 'cleared']++
  }
  const times = merges.flatMap(({ seconds }) => (seconds === null ? [] : Math.max(0, seconds)))
  const buckets = BUCKETS.map((under, i) => ({
    under,
    count: times.filter((seconds) => seconds < under && seconds >= (BUCKETS[i - 1] ?? 0)).length,
  }))
  return {
    days: [...days.values()],
    timeToMerge: { ...spreadOf(times), buckets },
    observed,
    truncated: merges.length === MAX_MERGES,
  }
}
