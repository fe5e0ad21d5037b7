/**
 * Builds the audit, which lists how each change reached the repository. A merge is judged by what
 * was known when it happened.
 */
import { and, count, desc, eq, gte, isNotNull, type SQL, sql } from 'drizzle-orm'
import type { MergeJudgement } from '../clearance/after-merge.ts'
import type { Gate } from '../clearance/decision.ts'
import { upgradeGate } from '../clearance/status/upgrade.ts'
import type { Repo } from '../db/repos.ts'
import { receipts } from '../db/schema.ts'
import type { Budget } from '../github/client/client.ts'
import { GitHubError, isRefusal } from '../github/client/errors.ts'
import type { Policy } from '../policy/index.ts'
import type { ReceiptBody, ReceiptKind } from '../receipts/format.ts'
import type { Severity } from '../reviewers/types.ts'
import type { Services } from '../services/services.ts'
import { iso, sentence } from '../text/words.ts'
import { type DirectPush, readDirectPushes } from './direct-pushes.ts'

export type MergeOutcome = MergeJudgement['outcome']

export interface AuditedMerge {
  number: number
  title: string
  sha: string
  merged_by: string
  merged_at: string
  outcome: MergeOutcome
  /** The gates that did not pass at that moment. */
  failing: Gate[]
  open_threads: number
  /** An administrator merged it over unresolved threads. */
  admin_over_threads: boolean
  /** These three are null in what the first release stored. `commit` is the one that the merge made. */
  mode: Policy['mode'] | null
  commit: string | null
  override: { by: string; reason: string } | null
}

export interface LateFinding {
  number: number
  by: string
  severity: Severity
  title: string
  url: string | null
  at: string
}

export interface Audit {
  since: string
  until: string
  /** When Clearhead first knew the repository. It knows of no earlier merge. */
  known_since: string
  /** The counts cover every merge in the period, including those that are not listed. */
  counts: Record<MergeOutcome, number>
  /** The merges that need attention come first. Within each group, the newest is first. */
  merges: AuditedMerge[]
  direct_pushes: DirectPush[]
  late_findings: LateFinding[]
  /** Why a list may be short. Empty when all are whole. */
  incomplete: string[]
}

const MAX_LISTED = 500

type Body<K extends ReceiptKind> = Extract<ReceiptBody, { kind: K }>

/** With `retries`, the caller will ask again, so an outage throws instead of shortening a list. */
export async function readAudit(
  services: Services,
  repo: Repo,
  since: number,
  { budget, retries = false }: { budget?: Budget; retries?: boolean } = {},
): Promise<Audit> {
  const { db, app, now } = services
  const until = now()
  const of = (kind: ReceiptKind): SQL | undefined =>
    and(
      eq(receipts.repoId, repo.id),
      gte(receipts.at, since),
      eq(receipts.kind, kind),
      isNotNull(receipts.body),
    )
  const outcome = sql<MergeOutcome>`body ->> 'outcome'`
  const routine = sql`${outcome} = 'cleared' and not (body ->> 'admin' and body ->> 'open_threads')`
  const bodies = (kind: ReceiptKind, ...order: SQL[]) =>
    db
      .select({ body: receipts.body })
      .from(receipts)
      .where(of(kind))
      .orderBy(...order, desc(receipts.at))
      .limit(MAX_LISTED + 1)
  const [tally, merges, late] = await db.batch([
    db
      .select({ outcome: outcome.as('outcome'), n: count().as('n') })
      .from(receipts)
      .where(of('outcome'))
      .groupBy(outcome),
    bodies('outcome', routine),
    bodies('late-finding'),
  ])

  const incomplete: string[] = []
  const listed = <T>(rows: { body: string | null }[], what: string): T[] => {
    if (rows.length > MAX_LISTED) incomplete.push(`Only ${MAX_LISTED} ${what} are listed.`)
    return rows.slice(0, MAX_LISTED).map(({ body }) => JSON.parse(body as string) as T)
  }
  let pushes: DirectPush[] = []
  try {
    const found = await readDirectPushes(
      app.asInstallation(repo.installationId, budget),
      repo,
      since,
    )
    pushes = found.pushes
    if (!found.whole) incomplete.push('Only the newest direct pushes are listed.')
  } catch (error) {
    if (!(error instanceof GitHubError) || (retries && !isRefusal(error))) throw error
    incomplete.push(sentence(`Direct pushes could not be read. ${error.message}`))
  }

  const counts = { cleared: 0, overridden: 0, raced: 0, around: 0 }
  for (const row of tally) counts[row.outcome] = row.n
  return {
    since: iso(since),
    until: iso(until),
    known_since: iso(repo.knownSince),
    counts,
    merges: listed<Body<'outcome'>>(merges, 'merges').map(mergeOf),
    direct_pushes: pushes,
    late_findings: listed<Body<'late-finding'>>(late, 'late findings').map(
      ({ number, by, severity, title, url, at }) => ({ number, by, severity, title, url, at }),
    ),
    incomplete,
  }
}

function mergeOf(body: Body<'outcome'>): AuditedMerge {
  const { number, title, sha, merged_by, merged_at, outcome, open_threads, admin } = body
  // The first release stored gates without `code` and `actor`.
  const failing = body.failing.map(upgradeGate)
  const about = { number, title, sha, merged_by, merged_at, outcome, failing, open_threads }
  const { mode = null, commit = null, override = null } = body
  return { ...about, mode, commit, override, admin_over_threads: admin && open_threads > 0 }
}
