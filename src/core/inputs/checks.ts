/** Describes the CI results that GitHub shows for a head. Receipts store these field names. */
import { type Account, isApp } from './account.ts'

export const CHECK_NAME = 'clearhead'
const PASSING = ['success', 'neutral', 'skipped']

export interface Check {
  kind: 'run' | 'status'
  id: number
  name: string
  /** The App behind it. For a status it is looked up only where a rule pins one. */
  app: number | null
  /** Runs with one name and one origin replace each other; others stand side by side. */
  origin: string
  suite: number | null
  /** In lower case; null until it has finished. */
  conclusion: string | null
  title: string
  by: Account
  startedAt: number | null
  completedAt: number | null
  /** Of a status that a rule pins: GitHub would not give the id of the App that posted it. */
  privateApp?: boolean
  /**
   * Of a status: each other account's last status of that name, newest first. Absent if there was no
   * reason to read them, and null if GitHub did not give them. A run has only that null.
   */
  replaced?: Check[] | null
}

/** One run of a GitHub Actions workflow. It exists before any of its jobs has a check run. */
export interface Suite {
  id: number
  /** Null without the Actions permission. */
  workflow: { id: number; name: string; event: string } | null
  /** These two are in lower case. The conclusion is null until it has finished. */
  status: string
  conclusion: string | null
  createdAt: number
  /** It looks like a run for a pull request from a fork, which need not be this one. */
  maybeFork?: boolean
}

export interface RequiredCheck {
  name: string
  app: number | null
}

/** The part of a snapshot that is about CI. */
export interface CiEvidence {
  /** Null when GitHub's answer was about another commit. */
  checks: Check[] | null
  /** The reader's token may not read checks. Only `explain` sets it. */
  checksHidden?: true
  /** Null when GitHub did not list them all. Absent from receipts that are older than this field. */
  suites?: Suite[] | null
  /**
   * The results on earlier heads, oldest first. Read only if no check is required. Of Actions, it has
   * only the workflows that did not always pass. `unread` says that GitHub did not give them all.
   */
  earlierChecks?: { sha: string; checks: Check[]; unread?: true }[]
  /** The `owner/name` that the head branch lives in. Only a live read has it, not a snapshot. */
  headRepo?: string
}

export function passed({ conclusion }: { conclusion: string | null }): boolean {
  return conclusion !== null && PASSING.includes(conclusion)
}

/** Whether it has ended without passing. That includes a cancellation. */
export function hasFailed(result: { conclusion: string | null }): boolean {
  return result.conclusion !== null && !passed(result)
}

/** GitHub takes a skipped or neutral result for a pass, although it says nothing about the code. */
export function isIdle({ conclusion }: Check): boolean {
  return conclusion === 'skipped' || conclusion === 'neutral'
}

/** A job that is cancelled while it waits for another job ends in the second that it is listed. */
export function hasStarted(job: Pick<Check, 'conclusion' | 'startedAt' | 'completedAt'>): boolean {
  return job.conclusion !== 'cancelled' || (job.startedAt ?? Infinity) < (job.completedAt ?? 0)
}

export function isActions({ login }: Account): boolean {
  return login === 'github-actions[bot]'
}

/** Any person with write access can post such a status, and so can any branch's workflow. */
export function isAnyones({ by }: Check): boolean {
  return !isApp(by) || isActions(by)
}

/** The workflow of a job that a push or a pull request started. Unknown without the Actions permission. */
export function pushedWorkflow({ origin }: Check): { id: string; event: string } | undefined {
  const [id = '', event] = origin.split(':')
  return event === 'push' || event === 'pull_request' ? { id, event } : undefined
}

export function isOwnCheck({ name, app }: Check, us: { id: number } | null): boolean {
  return name === CHECK_NAME && (!us || app === us.id)
}

const SUITE_KEY = 'check-suite:'

/** The name under which a workflow run appears in a list of awaited checks. */
export function suiteKey(id: number): string {
  return `${SUITE_KEY}${id}`
}

export function isSuiteKey(name: string): boolean {
  return name.startsWith(SUITE_KEY)
}

/** GitHub ignores letter case in a commit status's context, but not in a check run's name. */
export function isNamed(check: Pick<Check, 'kind' | 'name'>, name: string): boolean {
  return check.kind === 'status' ? sameContext(check.name, name) : check.name === name
}

export function sameContext(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase()
}
