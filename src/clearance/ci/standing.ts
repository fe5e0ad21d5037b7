/**
 * Works out the state of CI on the head, for the `ci` gate to report. If no check is required by
 * name, every check is judged, except those of advisory bots.
 */

import { botBehindCheck, type Policy } from '../../policy/index.ts'
import { CHECK_NAME, type Check, isOwnCheck, type RequiredCheck } from '../inputs/checks.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from '../trust/trust.ts'
import { draftSkips, type Results, resultsFor, resultsOf, stateOf } from './results.ts'
import { type OpenSuite, openSuites, owesResult } from './suites.ts'

export interface CiStanding extends Results {
  required: RequiredCheck[]
  /** The names of the judged checks, by state. */
  failed: string[]
  awaited: string[]
  passed: string[]
  skippedOnDraft: string[]
  /** The passing checks whose workflow is to report them again. */
  restarted: string[]
  /**
   * `open` lists the workflow runs that are unfinished, or that failed with no failed job.
   * `holding` lists those of them that hold the gate.
   */
  open: OpenSuite[]
  holding: OpenSuite[]
  /** GitHub did not list the workflow runs, and they matter. */
  suitesUnknown: boolean
}

export function ciStanding(
  { policy, snapshot, trust }: { policy: Policy; snapshot: Snapshot; trust: Trust },
  all: Check[],
): CiStanding {
  const checks = all.filter((check) => !isOwnCheck(check, snapshot.app))
  // A merge is judged afterwards too, and closing a pull request can start workflows.
  const mergedAt = snapshot.pull.merged?.at ?? Infinity
  const suites = (snapshot.suites ?? []).filter(({ createdAt }) => createdAt < mergedAt)
  const { counted, ignored } = resultsOf(checks, suites, (account) => trust.mayReportCi(account))

  const required = [
    ...policy.ci.required.map((name) => ({ name, app: null })),
    ...snapshot.required,
  ].filter(({ name }) => name !== CHECK_NAME)
  const judgesAll = required.length === 0
  const advisory = (check: Check): boolean => {
    const bot = botBehindCheck(policy, check)
    return !!bot && policy.bots[bot]?.role === 'advises'
  }
  const names = new Set(counted.filter((check) => !advisory(check)).map(({ name }) => name))
  const judged = (judgesAll ? [...names].map((name) => ({ name, app: null })) : required).map(
    (check) => {
      const results = resultsFor(check, counted)
      return { name: check.name, results, state: stateOf(check, results) }
    },
  )
  const namesOf = (some: { name: string }[]): string[] => [...new Set(some.map(({ name }) => name))]
  const named = (state: string): string[] => namesOf(judged.filter((one) => one.state === state))
  const relevant = judged.flatMap(({ results }) => results)

  const open = openSuites(suites, checks)
  const owes = (suite: OpenSuite, check: Check): boolean => owesResult(suite, check, suites)
  const holding = open.filter((suite) =>
    judgesAll
      ? suite.runs.length === 0 || !suite.runs.every(advisory)
      : relevant.some((check) => owes(suite, check)),
  )

  const readyAt = snapshot.events.findLast(({ kind }) => kind === 'ready')?.at
  const skips =
    readyAt === undefined || policy.ci.trust_draft_skips
      ? []
      : judged.flatMap(({ results }) => draftSkips(results, suites, readyAt))
  const seesDrafts = (check: Check): boolean => {
    const event = suites.find(({ id }) => id === check.suite)?.workflow?.event
    return !event || event === 'pull_request' || event === 'pull_request_target'
  }

  return {
    counted,
    ignored,
    required,
    failed: named('failed'),
    awaited: named('awaited'),
    passed: named('passed'),
    skippedOnDraft: namesOf(judgesAll ? skips.filter(seesDrafts) : skips),
    restarted: namesOf(relevant.filter((check) => holding.some((suite) => owes(suite, check)))),
    open,
    holding,
    suitesUnknown:
      snapshot.suites === null && (judgesAll || relevant.some(({ kind }) => kind === 'run')),
  }
}
