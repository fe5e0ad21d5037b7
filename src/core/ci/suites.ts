/**
 * Finds the jobs that have yet to report. A suite is one run of a GitHub Actions workflow. It
 * exists before its jobs do, so every visible check can be green while more are still to come.
 */
import { type Check, passed, type Suite } from '../inputs/checks.ts'

/** Why a suite holds the gate, beyond what its own check runs show. */
export interface OpenSuite {
  suite: Suite
  state: 'unfinished' | 'unapproved' | 'failed'
  runs: Check[]
}

export function sameWorkflow(a: Suite | undefined, b: Suite | undefined): boolean {
  return !!a?.workflow && a.workflow.id === b?.workflow?.id
}

/**
 * The newer runs that take a suite's place. Runs for two events stand side by side, unless the older
 * was cancelled, which is what a concurrency group does. A run that skipped every job replaces nothing.
 */
export function successorsOf(suite: Suite, suites: Suite[]): Suite[] {
  return suites.filter(
    (other) =>
      other.id > suite.id &&
      sameWorkflow(suite, other) &&
      other.conclusion !== 'skipped' &&
      (suite.conclusion === 'cancelled' || suite.workflow?.event === other.workflow?.event),
  )
}

export function openSuites(suites: Suite[], checks: Check[]): OpenSuite[] {
  return suites.flatMap((suite): OpenSuite[] => {
    if (passed(suite) || successorsOf(suite, suites).length > 0) return []
    const runs = checks.filter((check) => check.suite === suite.id)
    if (!suite.conclusion) return [{ suite, runs, state: 'unfinished' }]
    if (runs.some((run) => run.conclusion && !passed(run))) return []
    return [
      { suite, runs, state: suite.conclusion === 'action_required' ? 'unapproved' : 'failed' },
    ]
  })
}

/** Whether this suite is expected to replace `check` with a new result of the same job. */
export function owesResult(
  { suite, runs, state }: OpenSuite,
  check: Check,
  suites: Suite[],
): boolean {
  const source = suites.find(({ id }) => id === check.suite)
  if (!source) return false
  // A re-run puts the suite back in the queue before it replaces any of the finished jobs.
  if (source === suite) return suite.status === 'queued' && runs.every((run) => run.conclusion)
  if (runs.some(({ name }) => name === check.name)) return false
  if (suite.workflow && source.workflow) return sameWorkflow(suite, source)
  // Without the Actions permission, any newer run that has yet to start may be of the same workflow.
  return state !== 'failed' && suite.id > source.id && runs.length === 0
}
