/**
 * Chooses which CI results count. One job can have several results on one commit, and a newer one
 * does not always replace an older one: a skip says nothing about code that the job has failed.
 */
import type { Account } from '../inputs/account.ts'
import {
  type Check,
  hasFailed,
  hasStarted,
  isIdle,
  isNamed,
  passed,
  type RequiredCheck,
  type Suite,
} from '../inputs/checks.ts'
import type { FactOf } from '../inputs/facts.ts'
import { successorsOf } from './suites.ts'

export interface Result extends Check {
  /** GitHub shows this newer result in its place, which does not count. */
  hiddenBy?: Check
  /** Of a skipped or neutral result: the job did succeed earlier on this commit. */
  succeededBefore?: true
  /** Of a skipped job that is taken to have failed: the jobs whose failure may have caused the skip. */
  causes?: Check[]
  /** It tested a merge with another base, so it is taken to be unfinished. */
  otherBase?: true
}

export interface Results {
  counted: Result[]
  /** Passing results from accounts that may not report CI. */
  ignored: Check[]
}

export interface Reported {
  checks: Check[]
  suites: Suite[]
  required: RequiredCheck[]
  /** Whether a passing result from this account counts. */
  mayReport(account: Account): boolean
  /** Whether `ci.reporters` lists the account. */
  isReporter(account: Account): boolean
  /** The results on this commit that GitHub may no longer show. */
  remembered?: FactOf<'result'>[]
  /** The periods in which a `pull_request` run of this commit may have tested a merge with another base. */
  onOtherBase?: { from: number; until: number }[]
  /** An open pull request into another base has this commit too, and a run may be for either. */
  sharedWithOtherBase?: boolean
}

export function resultsOf(reported: Reported): Results {
  const { checks, suites, mayReport } = reported
  // A result that does not pass can only hold a pull request, so it counts whoever reported it.
  const counts = (check: Check): boolean => !passed(check) || mayReport(check.by)
  const runs = onThisBase(
    checks.filter(({ kind }) => kind === 'run').map((run) => withRemembered(run, reported)),
    reported,
  ).filter((run) => !cancelledByNewer(run, checks, suites))
  const standing = latest(runs, reported)
  const statuses = checks.filter(({ kind }) => kind === 'status')
  return {
    counted: [
      ...standing.filter(counts),
      ...statuses.flatMap((status) => standingStatuses(status, counts, reported)),
    ],
    ignored: [...standing, ...statuses].filter((check) => !counts(check)),
  }
}

/**
 * The results for one required check. A check is pinned when a rule names the App that must report
 * it. A result from an unknown App can hold a pinned check, but cannot pass it.
 */
export function resultsFor({ name, app }: RequiredCheck, counted: Result[]): Result[] {
  return counted.filter(
    (check) => isNamed(check, name) && (app === null || check.app === app || check.app === null),
  )
}

export function stateOf({ app }: RequiredCheck, results: Check[]): 'passed' | 'failed' | 'awaited' {
  if (results.some(hasFailed)) return 'failed'
  const fromSource = results.some((check) => app === null || check.app === app || check.privateApp)
  return fromSource && results.every(passed) ? 'passed' : 'awaited'
}

/**
 * GitHub shows only the newest status of each name, and anyone with write access can post one. So a
 * failure stands until its own account, a listed reporter or the pinned App posts a pass.
 */
function standingStatuses(
  status: Check,
  counts: (check: Check) => boolean,
  { required, isReporter }: Reported,
): Result[] {
  const { replaced } = status
  const unknown = replaced === null || (!replaced && !counts(status))
  if (unknown && passed(status)) return [{ ...status, conclusion: null }]

  const endsAnyFailure = (one: Check): boolean =>
    passed(one) &&
    counts(one) &&
    (isReporter(one.by) ||
      required.some(
        ({ name, app }) =>
          app !== null && isNamed(one, name) && (one.app === app || one.privateApp),
      ))
  const history = [status, ...(replaced ?? [])]
  const end = history.findIndex(endsAnyFailure)
  const newest = history.find(counts)
  return history
    .filter((one, index) => one === newest || (hasFailed(one) && (end < 0 || index < end)))
    .map((one) => (one === status ? one : { ...one, hiddenBy: status }))
}

/** A re-run hides the result before it. If the re-run did not run the job, that result stands. */
function withRemembered(run: Check, { remembered = [] }: Reported): Result {
  if (!isIdle(run) && hasStarted(run)) return run
  const last = remembered
    .filter(({ suite, name }) => suite === run.suite && name === run.name)
    .sort((a, b) => a.at - b.at || a.id - b.id)
    .at(-1)
  if (!last) return run.replaced === null ? { ...run, conclusion: null } : run
  if (last.conclusion === 'success') return isIdle(run) ? { ...run, succeededBefore: true } : run
  // Only jobs that had started are remembered.
  const startedAt = last.at - 1000
  return { ...run, conclusion: last.conclusion, startedAt, completedAt: last.at, hiddenBy: run }
}

/**
 * A `pull_request` run tests a merge with the base of the moment when it was created, even in a
 * re-run. After a change of base, each of its jobs is awaited until a newer run reports that job.
 */
function onThisBase(runs: Result[], { suites, onOtherBase = [] }: Reported): Result[] {
  if (onOtherBase.length === 0) return runs
  // Without the Actions permission, any run may be for that event.
  const testsMerge = ({ workflow }: Suite): boolean =>
    !workflow || workflow.event === 'pull_request'
  const isOld = ({ createdAt }: Suite): boolean =>
    onOtherBase.some(({ from, until }) => from <= createdAt && createdAt <= until)

  return runs.flatMap((run): Result | [] => {
    const suite = suites.find(({ id }) => id === run.suite)
    if (!suite || !testsMerge(suite) || !isOld(suite)) return run
    const newer = suites.filter(
      (other) => testsMerge(other) && !isOld(other) && other.workflow?.id === suite.workflow?.id,
    )
    const again = runs.filter(
      (other) => other.name === run.name && newer.some(({ id }) => id === other.suite),
    )
    // Even an old skip gives way only to a run that skipped no job that the old one ran.
    const ran = runs.flatMap((job) => (job.suite === run.suite && !isIdle(job) ? job.name : []))
    const didLess = ({ suite: id }: Result): boolean =>
      runs.some((job) => job.suite === id && isIdle(job) && ran.includes(job.name))
    if (again.some((other) => !isIdle(other) || !didLess(other))) return []
    const jobIsGone = again.length === 0 && newer.some((one) => one.workflow && ranAll(one, runs))
    return jobIsGone ? [] : { ...run, conclusion: null, otherBase: true, hiddenBy: again[0] }
  })
}

function ranAll({ id, conclusion }: Suite, runs: Check[]): boolean {
  return conclusion === 'success' && !runs.some((run) => run.suite === id && isIdle(run))
}

/** Drops the runs that a newer one replaced. Two that overlap in one suite are different jobs. */
function latest(runs: Result[], { sharedWithOtherBase }: Reported): Result[] {
  const byJob = new Map<string, Result[]>()
  for (const run of runs) {
    const key = `${run.origin}:${run.name}`
    byJob.set(key, [...(byJob.get(key) ?? []), run])
  }
  return [...byJob.values()].flatMap((all): Result[] => {
    if (all.length === 1) return all
    const earlier = all.sort((a, b) => a.id - b.id)
    const last = earlier.pop() as Result
    const beside = earlier.filter((run) => {
      if (run.conclusion === 'cancelled') return false
      if (run.suite !== last.suite) return run.otherBase || (sharedWithOtherBase && !passed(run))
      return (last.startedAt ?? Infinity) < (run.completedAt ?? 0)
    })
    const real = isIdle(last) && earlier.findLast((run) => !isIdle(run) && !beside.includes(run))
    if (!real) return [...beside, last]
    if (passed(real)) return [...beside, { ...last, succeededBefore: true }]
    return [...beside, { ...real, hiddenBy: last }]
  })
}

/**
 * A concurrency group cancels a run when a newer one begins. A cancelled job gives way to that run,
 * unless that run skipped it. Even a skip will do for a job that never started, if the newer run
 * passed every job that the older one did start.
 */
function cancelledByNewer(check: Check, checks: Check[], suites: Suite[]): boolean {
  const suite = check.conclusion === 'cancelled' && suites.find(({ id }) => id === check.suite)
  if (!suite) return false
  const jobsOf = (id: number): Check[] => checks.filter((run) => run.suite === id)
  const started = jobsOf(suite.id).filter((run) => !isIdle(run) && hasStarted(run))
  return successorsOf({ ...suite, conclusion: 'cancelled' }, suites).some(({ id, conclusion }) => {
    // Such a run would hand the job on as one that never started.
    if (conclusion === 'cancelled') return false
    const jobs = jobsOf(id)
    const same = jobs.filter(({ name }) => name === check.name)
    // A matrix job that is skipped or cancelled early has another name than one that runs.
    if (!(same.length > 0 ? same : jobs).some(isIdle)) return true
    const succeeded = ({ name }: Check): boolean =>
      jobs.some((job) => job.name === name && job.conclusion === 'success')
    return !hasStarted(check) && started.every(succeeded) && jobs.some(succeeded)
  })
}
