/**
 * Builds the audit, which lists how each change reached the repository. A merge is judged by what
 * was known when it happened.
 */

import type { Gate } from '../core/decision.ts'
import type { Budget, GitHub } from '../github/client/client.ts'
import { GitHubError, isRefusal } from '../github/client/errors.ts'
import { type Activity, slim } from '../github/pull/history.ts'
import type { Policy } from '../policy/index.ts'
import { decodeGate } from '../receipts/decode.ts'
import type { ReceiptBody, ReceiptKind } from '../receipts/format.ts'
import type { Severity } from '../reviewers/types.ts'
import type { Services } from '../services/services.ts'
import type { AuditEntry, MergeOutcome } from '../store/receipts/entries.ts'
import { readUnpacked } from '../store/receipts/read.ts'
import { readAuditPeriod } from '../store/receipts/rollups.ts'
import type { Address, Repo } from '../store/repos.ts'
import { iso, sentence } from '../text/words.ts'

export type { MergeOutcome }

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

interface LateFinding {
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

interface Options {
  budget?: Budget
  /** The caller will ask again, so an outage throws instead of shortening a list. */
  retries?: boolean
  /** How many merges, and how many late findings, are listed at most. */
  most?: number
  /** The period's entries, if the caller has read them already. */
  period?: AuditEntry[]
}

export async function readAudit(
  services: Services,
  repo: Repo,
  since: number,
  { budget, retries = false, most = MAX_LISTED, period }: Options = {},
): Promise<Audit> {
  const { db, app, now } = services
  const until = now()
  const entries = period ?? (await readAuditPeriod(db, repo.id, since))
  const outcomes = entries.filter((entry) => entry.kind === 'outcome')

  const incomplete: string[] = []
  const listed = <T>(all: AuditEntry[], what: string): Promise<T[]> => {
    if (all.length > most) incomplete.push(`Only ${most} ${what} are listed.`)
    return readUnpacked(
      db,
      repo.id,
      all.slice(0, most).map(({ seq }) => seq),
    )
  }
  const [merges, late] = await Promise.all([
    listed<Body<'outcome'>>(
      outcomes.toSorted((a, b) => +a.routine - +b.routine),
      'merges',
    ),
    listed<Body<'late-finding'>>(
      entries.filter(({ kind }) => kind === 'late-finding'),
      'late findings',
    ),
  ])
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
  for (const { outcome } of outcomes) counts[outcome]++
  return {
    since: iso(since),
    until: iso(until),
    known_since: iso(repo.knownSince),
    counts,
    merges: merges.map(mergeOf),
    direct_pushes: pushes,
    late_findings: late.map(({ number, by, severity, title, url, at }) => ({
      number,
      by,
      severity,
      title,
      url,
      at,
    })),
    incomplete,
  }
}

function mergeOf(body: Body<'outcome'>): AuditedMerge {
  const { number, title, sha, merged_by, merged_at, outcome, open_threads, admin } = body
  const failing = body.failing.map(decodeGate)
  const about = { number, title, sha, merged_by, merged_at, outcome, failing, open_threads }
  const { mode = null, commit = null, override = null } = body
  return { ...about, mode, commit, override, admin_over_threads: admin && open_threads > 0 }
}

// Finds the pushes that reached the default branch without a pull request. Only GitHub's activity
// list shows them.

export interface DirectPush {
  branch: string
  sha: string
  before: string
  by: string
  at: string
  forced: boolean
}

export const DIRECT_PUSHES = ['push', 'force_push']
/** The most pages that are read for each kind of push. */
const MAX_PAGES = 3

/** Newest first. `whole` is false if there are more than it reads. */
async function readDirectPushes(
  github: GitHub,
  { id, owner, name: repo }: Address,
  since: number,
): Promise<{ pushes: DirectPush[]; whole: boolean }> {
  const route = 'GET /repos/{owner}/{repo}'
  const shown = await github.rest<{ id: number; default_branch: string }>(route, { owner, repo })
  if (shown.id !== id) throw new GitHubError(route, 404, `${owner}/${repo} is another repository`)
  const branch = shown.default_branch
  // GitHub's times have whole seconds.
  const recent = ({ timestamp }: Activity): boolean => Date.parse(timestamp) + 1000 > since

  const entries: Activity[] = []
  let whole = true
  // Asked for by kind, so that a busy branch's merges do not fill the pages.
  for (const activity_type of DIRECT_PUSHES) {
    const params = { owner, repo, ref: `refs/heads/${branch}`, activity_type }
    const found = await github.pages<Activity>(`${route}/activity`, params, {
      most: MAX_PAGES,
      enough: (entry) => !recent(entry),
    })
    entries.push(...found.items.filter(recent))
    whole &&= found.whole
  }
  const pushes = entries
    .sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp) || b.id - a.id)
    .map((entry) => directPushOf(branch, entry))
  return { pushes, whole }
}

export function directPushOf(branch: string, entry: Activity): DirectPush {
  const { after: sha, before, actor, timestamp, activity_type } = entry
  const [by, at] = [slim(actor).login, iso(Date.parse(timestamp))]
  return { branch, sha, before, by, at, forced: activity_type === 'force_push' }
}
