/**
 * The one judge of CI on a commit, whether that is a pull request's head, a base's tip or a batch
 * of the train. If no check is required by name, every check is judged, except those in `ci.ignore`.
 */

import { botBehindCheck, matchesName, type Policy } from '../../policy/index.ts'
import { botOfCheck } from '../../reviewers/index.ts'
import { type Account, isApp } from '../inputs/account.ts'
import {
  type Check,
  hasFailed,
  isActions,
  isIdle,
  isOwnCheck,
  type Suite,
} from '../inputs/checks.ts'
import {
  type Reported,
  type Result,
  type Results,
  resultsFor,
  resultsOf,
  stateOf,
} from './results.ts'
import { type OpenSuite, openSuites, owesResult, sameWorkflow } from './suites.ts'
import { type CheckPolicy, mustRun, type Wanted, wantedChecks } from './wanted.ts'

interface CiSubject extends Omit<Reported, 'suites'> {
  policy: Policy & CheckPolicy
  /** Null when GitHub did not list the workflow runs. */
  suites: Suite[] | null
  /** Clearhead's own App. */
  app: { id: number } | null
  /** Of a pull request: who opened it, and whether it may have been a draft at a time before it was marked ready. */
  author?: Account
  wasDraftAt?: (at: number | null) => boolean
}

export interface CiStanding extends Results, Wanted {
  /** The results of the judged checks. */
  relevant: Result[]
  /** The results that failed. In place of a skipped job stand the jobs that caused the skip. */
  failures: Result[]
  /** The names of the judged checks, by state. */
  awaited: string[]
  passed: string[]
  /** The required checks that ended as neutral, where the policy does not accept that. */
  neutral: string[]
  /** The checks that were skipped or neutral, and have not succeeded on this commit. */
  idle: string[]
  /** Those of them that `ci.must_run` names. */
  notRun: string[]
  skippedOnDraft: string[]
  /** The passing checks whose workflow is to report them again. */
  restarted: string[]
  /**
   * `open` lists the workflow runs that are unfinished, or that failed with no failed job.
   * `holding` lists the runs that hold the gate.
   */
  open: OpenSuite[]
  holding: OpenSuite[]
  /** GitHub did not list the workflow runs, and they matter. */
  suitesUnknown: boolean
}

export function namesOf(checks: { name: string }[]): string[] {
  return [...new Set(checks.map(({ name }) => name))]
}

export function ciStanding(subject: CiSubject): CiStanding {
  const { policy, author, wasDraftAt } = subject
  const suites = subject.suites ?? []
  const everyones = subject.checks.filter((check) => !isOwnCheck(check, subject.app))
  const checks = everyones.filter((check) => !isReview(check, subject))
  const { counted, ignored } = resultsOf({ ...subject, checks, suites })

  const wanted = wantedChecks(policy, subject.required, counted)
  const { required, present, judgesAll, openEnded, isIgnored } = wanted
  const advisory = (check: Check): boolean => {
    const bot = botBehindCheck(policy, check)
    return !!bot && policy.bots[bot]?.role === 'advises'
  }
  // Renovate says "this release is too young" with a status of its own, which no rule requires.
  const byAuthorsApp = (check: Check): boolean =>
    !!author &&
    isApp(author) &&
    check.by.login === author.login &&
    !isActions(check.by) &&
    !botBehindCheck(policy, check)
  const others = counted.filter(
    (check) => (judgesAll ? !advisory(check) : byAuthorsApp(check)) && !isIgnored(check.name),
  )
  const run = { counted, suites, isIgnored }
  const unnamed = namesOf(others).map((name) => ({ name, app: null }))
  const judged = [...required, ...present, ...unnamed].map((check) => {
    const results = resultsFor(check, counted).map((result) => withCauses(result, run))
    return { name: check.name, results, state: stateOf(check, results) }
  })
  const isRequired = ({ name }: Check): boolean => required.some((check) => check.name === name)
  const named = (state: string): string[] => namesOf(judged.filter((one) => one.state === state))
  const relevant = judged.flatMap(({ results }) => results)
  const idle = relevant.filter((check) => isIdle(check) && !check.succeededBefore)

  const open = openSuites(suites, everyones)
  const owes = (suite: OpenSuite, check: Check): boolean => owesResult(suite, check, suites)
  // An ignored job may have others that wait for it, so its workflow must be ignored by name too.
  const mayAddJobs = ({ suite: { workflow }, runs }: OpenSuite): boolean =>
    !(workflow && isIgnored(workflow.name)) &&
    (runs.length === 0 || runs.some((job) => checks.includes(job) && !advisory(job)))
  const holding = open.filter(
    (suite) =>
      ((judgesAll || openEnded) && mayAddJobs(suite)) ||
      relevant.some((check) => owes(suite, check) && (!judgesAll || isRequired(check))),
  )
  for (const suite of runsBehindSkips(relevant, run)) {
    const runs = checks.filter((check) => check.suite === suite.id)
    if (!holding.some((one) => one.suite === suite))
      holding.push({ suite, runs, state: 'unfinished' })
  }

  const skips =
    !wasDraftAt || policy.ci.trust_draft_skips
      ? []
      : judged.flatMap(({ results }) => draftSkips(results, suites, wasDraftAt))
  const seesDrafts = (check: Check): boolean => {
    const event = suites.find(({ id }) => id === check.suite)?.workflow?.event
    return !event || event === 'pull_request' || event === 'pull_request_target'
  }

  return {
    counted,
    ignored,
    ...wanted,
    relevant,
    failures: [...new Set(relevant.filter(hasFailed).flatMap((check) => check.causes ?? check))],
    awaited: named('awaited'),
    passed: named('passed'),
    neutral: policy.ci.neutral_passes
      ? []
      : namesOf(relevant.filter((check) => check.conclusion === 'neutral' && isRequired(check))),
    idle: namesOf(idle),
    notRun: namesOf(idle.filter((check) => mustRun(policy, check))),
    skippedOnDraft: namesOf(skips.filter((check) => isRequired(check) || seesDrafts(check))),
    restarted: namesOf(relevant.filter((check) => holding.some((suite) => owes(suite, check)))),
    open,
    holding,
    suitesUnknown:
      subject.suites === null &&
      (judgesAll || openEnded || relevant.some(({ kind }) => kind === 'run')),
  }
}

/** A built-in review bot's check is no CI, unless a rule requires it by its full name. */
function isReview({ name }: Check, { policy: { ci, scoped }, required }: CiSubject): boolean {
  if (!botOfCheck(name)) return false
  return ![...ci.required, ...ci.must_run, ...scoped.checks, ...namesOf(required)].includes(name)
}

/** Whether a result is from CI outside GitHub Actions. Such CI is invisible until it reports. */
export function isOutsideCi(policy: Policy, check: Check): boolean {
  const ignored = policy.ci.ignore.some((pattern) => matchesName(pattern, check.name))
  return !isActions(check.by) && !botBehindCheck(policy, check) && !ignored
}

// Says when a skipped job does not pass. GitHub reports the same "skipped" whether a path filter
// found nothing to test, or a job that it needs has failed.

interface Run {
  counted: Result[]
  suites: Suite[]
  isIgnored(name: string): boolean
}

/** Gives a skipped job the result of any job beside it that failed, or is being run again. */
function withCauses(skip: Result, { counted, suites, isIgnored }: Run): Result {
  if (skip.conclusion !== 'skipped') return skip
  const suiteOf = (check: Check): Suite | undefined => suites.find(({ id }) => id === check.suite)
  const beside = counted.filter(
    (job) => job.name !== skip.name && !isIgnored(job.name) && bearsOn(job, skip),
  )
  // A job with `continue-on-error` fails in a run that succeeds, and causes no skip.
  const causes = beside.filter((job) => hasFailed(job) && suiteOf(job)?.conclusion !== 'success')
  const cause = causes.find(({ conclusion }) => conclusion !== 'cancelled') ?? causes[0]
  if (cause) return { ...skip, conclusion: cause.conclusion, causes }

  const suite = suiteOf(skip)
  // Outside Actions, only the jobs themselves show that a run is unfinished.
  if (!suite) return beside.every((job) => job.conclusion) ? skip : { ...skip, conclusion: null }
  const unexplained =
    hasFailed(suite) &&
    !suites.some((other) => other.id > suite.id && sameWorkflow(suite, other)) &&
    !counted.some((job) => job.suite === suite.id && hasFailed(job))
  return unexplained ? { ...skip, conclusion: suite.conclusion } : skip
}

/** A job bears on a skip in its own run. Until the skipped job has succeeded, an earlier run's does too. */
function bearsOn(job: Check, skip: Result): boolean {
  if (job.kind !== 'run') return false
  return job.suite === skip.suite || (job.origin === skip.origin && !skip.succeededBefore)
}

/** The unfinished runs that may yet show why a job was skipped, or give it a real result. */
function runsBehindSkips(results: Result[], { suites, isIgnored }: Run): Suite[] {
  const skips = results.filter(({ conclusion }) => conclusion === 'skipped')
  const bears = (suite: Suite, skip: Result): boolean => {
    const own = suites.find(({ id }) => id === skip.suite)
    const sameEvent = sameWorkflow(suite, own) && suite.workflow?.event === own?.workflow?.event
    return suite === own || (sameEvent && !skip.succeededBefore)
  }
  return suites.filter(
    (suite) =>
      !suite.conclusion &&
      !(suite.workflow && isIgnored(suite.workflow.name)) &&
      skips.some((skip) => bears(suite, skip)),
  )
}

/**
 * The skipped results that date from a time when the pull request was a draft, and that no other
 * run of their workflow makes up for. A workflow run sees the pull request as it was when the run was
 * created, even in a re-run, so that is the time that counts.
 */
function draftSkips(
  results: Check[],
  suites: Suite[],
  wasDraftAt: (at: number | null) => boolean,
): Check[] {
  const suiteOf = (check: Check): Suite | undefined => suites.find(({ id }) => id === check.suite)
  const early = (check: Check): boolean =>
    check.conclusion === 'skipped' &&
    wasDraftAt(suiteOf(check)?.createdAt ?? check.startedAt ?? null)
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
