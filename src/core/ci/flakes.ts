/** Finds the checks that failed on a head, and then passed on the same tree. */
import { botOfCheck } from '../../reviewers/index.ts'
import type { Check } from '../inputs/checks.ts'
import { type Fact, type FactOf, factsOf } from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

/** A cancellation says nothing about the code. */
const FAILURES = ['failure', 'error', 'timed_out']

/** Gives the passing results. */
export function flakesOf({ pull, checks, suites }: Snapshot, facts: Fact[]): Check[] {
  const failures = factsOf(facts, 'result').filter(
    ({ sha, conclusion }) => sha === pull.head && FAILURES.includes(conclusion),
  )
  const pushedBy = (id: number | null): number | undefined => {
    const workflow = suites?.find((suite) => suite.id === id)?.workflow
    return workflow?.event === 'push' ? workflow.id : undefined
  }
  // A re-run tests what the run tested. A new run for a pull request may test a merge with a newer base.
  const onSameTree = (failure: FactOf<'result'>, { suite }: Check): boolean =>
    failure.suite === suite || (!!pushedBy(suite) && pushedBy(suite) === pushedBy(failure.suite))
  const ends = (check: Check, failure: FactOf<'result'>): boolean =>
    failure.name === check.name &&
    failure.login === check.by.login &&
    // Two jobs of one run can share a name.
    failure.at <= (check.startedAt ?? 0) &&
    onSameTree(failure, check)
  return (checks ?? []).filter(
    (check) =>
      check.conclusion === 'success' &&
      !botOfCheck(check.name) &&
      failures.some((failure) => ends(check, failure)),
  )
}
