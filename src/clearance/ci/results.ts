/**
 * Chooses which CI results count. It leaves out results that a re-run replaced, and passing results
 * from accounts that may not report CI.
 */
import type { Account } from '../inputs/account.ts'
import { type Check, isNamed, passed, type RequiredCheck, type Suite } from '../inputs/checks.ts'
import { sameWorkflow, successorsOf } from './suites.ts'

export interface Results {
  counted: Check[]
  /** Passing results from accounts that may not report CI. */
  ignored: Check[]
}

export function resultsOf(
  checks: Check[],
  suites: Suite[],
  mayReport: (account: Account) => boolean,
): Results {
  // A result that does not pass can only hold a pull request, so it counts whoever reported it.
  const counts = (check: Check): boolean => !passed(check) || mayReport(check.by)
  const current = latest(checks).filter((check) => !cancelledByNewer(check, checks, suites))
  const ignored = current.filter((check) => !counts(check))
  const uncovered = ignored.flatMap((check) => {
    if (check.kind === 'run') return []
    // If the statuses that it replaced are unknown, one of them may be red.
    return check.replaced ? (check.replaced.find(counts) ?? []) : { ...check, conclusion: null }
  })
  return { counted: [...current.filter(counts), ...uncovered], ignored }
}

/**
 * The results for one required check. A check is pinned when a rule names the App that must report
 * it. A result from an unknown App can hold a pinned check, but cannot pass it.
 */
export function resultsFor({ name, app }: RequiredCheck, counted: Check[]): Check[] {
  return counted.filter(
    (check) => isNamed(check, name) && (app === null || check.app === app || check.app === null),
  )
}

export function stateOf({ app }: RequiredCheck, results: Check[]): 'passed' | 'failed' | 'awaited' {
  if (results.some((check) => check.conclusion && !passed(check))) return 'failed'
  const fromSource = results.some((check) => app === null || check.app === app || check.privateApp)
  return fromSource && results.every(passed) ? 'passed' : 'awaited'
}

/**
 * The skipped results that date from before the pull request was last marked ready, and that no other
 * run of their workflow makes up for. A workflow run sees the pull request as it was when the run was
 * created, even in a re-run, so that is the time that counts.
 */
export function draftSkips(results: Check[], suites: Suite[], readyAt: number): Check[] {
  const suiteOf = (check: Check): Suite | undefined => suites.find(({ id }) => id === check.suite)
  const early = (check: Check): boolean =>
    check.conclusion === 'skipped' && (suiteOf(check)?.createdAt ?? check.startedAt ?? 0) <= readyAt
  return results.filter(
    (skip) =>
      early(skip) &&
      !results.some(
        (other) =>
          !early(other) &&
          other.suite !== skip.suite &&
          sameWorkflow(suiteOf(skip), suiteOf(other)),
      ),
  )
}

/** Drops the runs that a re-run replaced. Two that overlap in one suite are different jobs. */
function latest(checks: Check[]): Check[] {
  const newest = new Map<string, Check>()
  const keyOf = (check: Check): string => `${check.kind}:${check.origin}:${check.name}`
  for (const check of checks.toSorted((a, b) => a.id - b.id)) newest.set(keyOf(check), check)
  return checks.filter((check) => {
    const last = newest.get(keyOf(check)) as Check
    if (last === check) return true
    const overlaps = (last.startedAt ?? Infinity) < (check.completedAt ?? 0)
    return overlaps && last.suite === check.suite && check.conclusion !== 'cancelled'
  })
}

/** A cancelled job gives way to a newer run of its workflow, unless that run skipped the job. */
function cancelledByNewer(check: Check, checks: Check[], suites: Suite[]): boolean {
  const suite = check.conclusion === 'cancelled' && suites.find(({ id }) => id === check.suite)
  if (!suite) return false
  return successorsOf({ ...suite, conclusion: 'cancelled' }, suites).some(({ id }) => {
    const runs = checks.filter((run) => run.suite === id)
    const same = runs.filter(({ name }) => name === check.name)
    // A matrix job that is skipped or cancelled early has another name than one that runs.
    return (same.length > 0 ? same : runs).every((run) => run.conclusion !== 'skipped')
  })
}
