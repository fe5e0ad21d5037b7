/**
 * Works out the state of CI on the head, for the `ci` gate to report. If no check is required by
 * name, every check is judged, except those in `ci.ignore` and those of advisory bots.
 */

import { botBehindCheck, type Policy } from '../../policy/index.ts'
import { type Check, isOwnCheck } from '../inputs/checks.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from '../trust/trust.ts'
import { draftSkips, type Results, resultsFor, resultsOf, stateOf } from './results.ts'
import { type OpenSuite, openSuites, owesResult } from './suites.ts'
import { type CheckPolicy, type Wanted, wantedChecks } from './wanted.ts'

export interface CiStanding extends Results, Wanted {
  /** The results of the judged checks. */
  relevant: Check[]
  /** The names of the judged checks, by state. */
  failed: string[]
  awaited: string[]
  passed: string[]
  /** The required checks that ended as neutral, where the policy does not accept that. */
  neutral: string[]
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

/** What is judged: a pull request's head, or a commit of a base or of its train. */
export interface CiSubject {
  policy: Policy & CheckPolicy
  snapshot: Pick<Snapshot, 'app' | 'suites' | 'required' | 'events'> & {
    pull: Pick<Snapshot['pull'], 'merged'>
  }
  trust: Pick<Trust, 'mayReportCi'>
}

export function ciStanding({ policy, snapshot, trust }: CiSubject, all: Check[]): CiStanding {
  const checks = all.filter((check) => !isOwnCheck(check, snapshot.app))
  // A merge is judged afterwards too, and closing a pull request can start workflows.
  const mergedAt = snapshot.pull.merged?.at ?? Infinity
  const suites = (snapshot.suites ?? []).filter(({ createdAt }) => createdAt < mergedAt)
  const { counted, ignored } = resultsOf(checks, suites, (account) => trust.mayReportCi(account))

  const wanted = wantedChecks(policy, snapshot.required, counted)
  const { required, present, judgesAll, openEnded, isIgnored } = wanted
  const advisory = (check: Check): boolean => {
    const bot = botBehindCheck(policy, check)
    return !!bot && policy.bots[bot]?.role === 'advises'
  }
  const others = counted.filter((check) => judgesAll && !advisory(check) && !isIgnored(check.name))
  const unnamed = [...new Set(others.map(({ name }) => name))].map((name) => ({ name, app: null }))
  const judged = [...required, ...present, ...unnamed].map((check) => {
    const results = resultsFor(check, counted)
    return { name: check.name, results, state: stateOf(check, results) }
  })
  const isRequired = ({ name }: Check): boolean => required.some((check) => check.name === name)
  const namesOf = (some: { name: string }[]): string[] => [...new Set(some.map(({ name }) => name))]
  const named = (state: string): string[] => namesOf(judged.filter((one) => one.state === state))
  const relevant = judged.flatMap(({ results }) => results)

  const open = openSuites(suites, checks)
  const owes = (suite: OpenSuite, check: Check): boolean => owesResult(suite, check, suites)
  // An ignored job may have others that wait for it, so its workflow must be ignored by name too.
  const mayAddJobs = ({ suite: { workflow }, runs }: OpenSuite): boolean =>
    !(workflow && isIgnored(workflow.name)) && (runs.length === 0 || !runs.every(advisory))
  const holding = open.filter(
    (suite) =>
      ((judgesAll || openEnded) && mayAddJobs(suite)) ||
      relevant.some((check) => owes(suite, check) && (!judgesAll || isRequired(check))),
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
    ...wanted,
    relevant,
    failed: named('failed'),
    awaited: named('awaited'),
    passed: named('passed'),
    neutral: policy.ci.neutral_passes
      ? []
      : namesOf(relevant.filter((check) => check.conclusion === 'neutral' && isRequired(check))),
    skippedOnDraft: namesOf(skips.filter((check) => isRequired(check) || seesDrafts(check))),
    restarted: namesOf(relevant.filter((check) => holding.some((suite) => owes(suite, check)))),
    open,
    holding,
    suitesUnknown:
      snapshot.suites === null &&
      (judgesAll || openEnded || relevant.some(({ kind }) => kind === 'run')),
  }
}
