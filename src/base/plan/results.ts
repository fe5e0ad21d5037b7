/** Judges CI on a commit of the base or of its train. */
import { type CiStanding, ciStanding, namesOf } from '../../core/ci/standing.ts'
import { isApp } from '../../core/inputs/account.ts'
import {
  type Check,
  hasFailed,
  isActions,
  isAnyones,
  isNamed,
  type RequiredCheck,
} from '../../core/inputs/checks.ts'
import { byLogin, sameActor } from '../../core/trust/rules.ts'
import type { BaseCommit, CommitCi } from '../../github/base/read.ts'
import { matchesName, type Policy } from '../../policy/index.ts'
import { short } from '../../text/words.ts'
import type { Demands, Health } from './state.ts'

/** With nothing required, how long a train waits for its checks to register. */
const REGISTRATION = 60_000
/** How long a control run waits for a check that shows no sign of starting. */
const CONTROL_STARTS_WITHIN = 5 * 60_000

export interface Rules {
  policy: Policy
  /** The checks that GitHub's own rules require. */
  required: RequiredCheck[]
  appId: number
}

export interface Verdict {
  state: 'passed' | 'failed' | 'skipped' | 'cancelled' | 'awaited'
  /** The checks that are in that state. A pass names none. */
  names: string[]
  /** Of a failure or a cancellation: which of those are jobs of Actions, and a key for each result. */
  actions: string[]
  results: string[]
  /** The checks that really succeeded, and those that have begun and not finished. */
  succeeded: string[]
  pending: string[]
  /** CI is at work on the commit. */
  busy: boolean
}

export const NO_RESULTS: Verdict = {
  state: 'awaited',
  names: [],
  actions: [],
  results: [],
  succeeded: [],
  pending: [],
  busy: false,
}

/** Of Actions, only the runs that a push to this very branch started count. */
function ownResults({ sha, checks, suites }: CommitCi, branch: string): CommitCi {
  const own = suites?.filter((suite) => suite.workflow?.event === 'push' && suite.branch === branch)
  const counts = ({ kind, by, suite }: Check): boolean =>
    kind === 'status' || !isActions(by) || !!own?.some(({ id }) => id === suite)
  return { sha, checks: checks.filter(counts), suites: own ?? null }
}

/** Any branch's workflow can post a status as GitHub Actions, so no such status counts on the train. */
export function mayReportOnTrain({ kind, by }: Check, { side }: Demands): boolean {
  if (isActions(by)) return kind === 'run'
  if (kind === 'status' && by.id === 0 && !isApp(by)) return false
  return !side.some((login) => sameActor(byLogin(login), by))
}

/** `more` are further checks to require. */
function standingOn(
  { checks, suites }: CommitCi,
  { policy, required, appId }: Rules,
  more: string[] = [],
): CiStanding {
  return ciStanding({
    policy: { ...policy, scoped: { checks: more } },
    checks,
    suites,
    required,
    app: { id: appId },
    mayReport: () => true,
    isReporter: ({ login }) => policy.ci.reporters.includes(login.toLowerCase()),
  })
}

function isFailure(check: Check): boolean {
  return hasFailed(check) && check.conclusion !== 'cancelled' && check.conclusion !== 'stale'
}

/** `age` is the time since the run's branch was made. */
export function judgeRun(
  built: CommitCi,
  branch: string,
  demands: Demands,
  rules: Rules,
  age: number,
): Verdict {
  const own = ownResults(built, branch)
  const checks = own.checks.filter((check) => mayReportOnTrain(check, demands))
  const ci = trainStanding({ ...own, checks }, demands, rules)
  const running = ci.open.some(({ state }) => state === 'unfinished')
  const pending = namesOf(ci.relevant.filter(({ conclusion }) => !conclusion))
  const notSucceeded = namesOf(ci.counted.filter(({ conclusion }) => conclusion !== 'success'))
  const succeeded = namesOf(ci.counted).filter((name) => !notSucceeded.includes(name))
  const verdict = (state: Verdict['state'], about: Check[]): Verdict => ({
    state,
    names: namesOf(about),
    actions: namesOf(about.filter(({ kind, by }) => kind === 'run' && isActions(by))),
    results: about.map(({ name, id, completedAt }) => `${name}:${id}:${completedAt}`),
    succeeded,
    pending,
    busy: running || pending.length > 0,
  })

  const neutral = ci.relevant.filter(({ name }) => ci.neutral.includes(name))
  const failed = [...ci.failures.filter(isFailure), ...neutral]
  if (failed.length > 0) return verdict('failed', failed)
  const ranOnMember = (check: Check): boolean => demands.ran.some((name) => isNamed(check, name))
  const skipped = ci.relevant.filter(
    (check) =>
      (check.conclusion === 'skipped' && ranOnMember(check)) || ci.notRun.includes(check.name),
  )
  const cancelled = ci.failures
  const unrun = [...cancelled, ...skipped]
  // A job is also cancelled when another job of its workflow fails.
  const causes = ci.counted.filter(
    (check) => isFailure(check) && unrun.some(({ suite }) => suite && suite === check.suite),
  )
  if (causes.length > 0) return verdict('failed', causes)
  if (unrun.length > 0 && !running)
    return cancelled.length > 0 ? verdict('cancelled', cancelled) : verdict('skipped', skipped)

  // A job that no member had, such as a deployment that only the base runs, says nothing by being skipped.
  const hasEvidence = ci.relevant.some(
    (check) => check.conclusion !== 'skipped' || demands.idle?.some((name) => isNamed(check, name)),
  )
  const unproven =
    ci.judgesAll && (age < REGISTRATION || (!hasEvidence && !rules.policy.ci.allow_none))
  if (!unrun[0] && !ci.awaited[0] && !ci.holding[0] && !ci.suitesUnknown && !unproven)
    return verdict('passed', [])
  // A workflow that is cancelled while it waits for its concurrency group has no jobs.
  const neverBegan = own.suites?.some(
    ({ id, conclusion }) => conclusion === 'cancelled' && !checks.some(({ suite }) => suite === id),
  )
  if (neverBegan && !running && pending.length === 0) return verdict('cancelled', [])
  return { ...verdict('awaited', []), names: ci.awaited }
}

/**
 * A control run only asks whether the tip passes a check that failed with a member on it.
 * It is `skipped` if none of those starts, as happens to a path-filtered workflow on an empty commit.
 */
export function judgeControl(
  all: Verdict,
  asks: string[],
  { policy }: Rules,
  age: number,
): Verdict {
  const { state, succeeded, pending, busy } = all
  if (asks.length === 0 && state === 'passed') return all
  if (asks.some((name) => succeeded.includes(name))) return { ...all, state: 'passed', names: [] }
  if (asks.some((name) => pending.includes(name))) return { ...all, state: 'awaited' }
  if (state === 'failed' || state === 'cancelled') return all
  const mayStart =
    age < Math.min(CONTROL_STARTS_WITHIN, policy.merge.train.timeout_minutes * 60_000)
  return { ...all, state: busy || (mayStart && state !== 'skipped') ? 'awaited' : 'skipped' }
}

function trainStanding(ci: CommitCi, { scopeChecks, outside }: Demands, rules: Rules): CiStanding {
  const { policy } = rules
  const { checks } = policy.merge.train
  if (checks.length === 0) {
    const standing = standingOn(ci, rules, scopeChecks)
    // CI outside Actions gives no notice of a build, so what it did on the members is the only sign.
    const awaitsOutside = standing.judgesAll && outside.length > 0
    return awaitsOutside ? standingOn(ci, rules, [...scopeChecks, ...outside]) : standing
  }
  // GitHub's rules still say which App must report a check.
  const required = rules.required.filter(({ name }) => checks.some((one) => matchesName(one, name)))
  const must_run = namesOf(ci.checks).filter((name) =>
    [checks, policy.ci.must_run].every((some) => some.some((one) => matchesName(one, name))),
  )
  return standingOn(ci, {
    ...rules,
    required,
    policy: { ...policy, ci: { ...policy.ci, required: checks, if_present: [], must_run } },
  })
}

// Works out whether the base is red: for each required check, is its newest finished result a failure?

const MAX_MERGES = 30

/** Such a status does not end a failure that another account reported, even on a later commit. */
export function isAnyonesPass(check: Check, { ci }: Policy): boolean {
  const listed = ci.reporters.includes(check.by.login.toLowerCase())
  return check.kind === 'status' && check.conclusion === 'success' && isAnyones(check) && !listed
}

/** `commits` are the tip and its first parents. A skipped or cancelled run says nothing about a commit. */
export function healthOf(
  commits: BaseCommit[],
  base: string,
  rules: Rules,
  before: Health,
): Health {
  const results = commits.map((commit) => standingOn(ownResults(commit, base), rules).relevant)
  const named = [...rules.required.map(({ name }) => name), ...rules.policy.ci.required]
  const names = new Set([
    ...results.flat().map(({ name }) => name),
    ...Object.keys(before.failing).filter((name) => named.includes(name)),
  ])
  const isPinnedElsewhere = ({ name, kind, by }: Check): boolean =>
    kind === 'status' && !isApp(by) && rules.required.some((one) => one.name === name && one.app)

  const failing = new Map<string, string>()
  const suspects = new Set<number>()
  for (const name of names) {
    const byCommit = results.map((all) => all.filter((check) => check.name === name))
    const failure = byCommit.flat().find(isFailure)
    const mayPass = (check: Check): boolean =>
      !isPinnedElsewhere(check) &&
      (!isAnyonesPass(check, rules.policy) || !failure || failure.by.login === check.by.login)
    const states = byCommit.map((own, index) => {
      if (own.some(isFailure)) return 'failed'
      const passes = own.some((check) => check.conclusion === 'success' && mayPass(check))
      if (passes && own.every(({ conclusion }) => conclusion)) return 'passed'
      // A re-run hides the failure that it replaces.
      return before.failing[name] === commits[index]?.sha ? 'failed' : null
    })
    const newest = states.findIndex(Boolean)
    if (states[newest] === 'passed') continue
    const sha =
      commits[newest]?.sha ?? (Object.hasOwn(before.failing, name) && before.failing[name])
    if (!sha) continue
    failing.set(name, sha)
    const green = states.indexOf('passed')
    for (let at = newest; at >= 0 && at < (green < 0 ? states.length : green); at++)
      suspects.add(at)
  }

  const found = commits
    .filter((_, index) => suspects.has(index))
    .map(({ pull, sha }) => (pull ? `#${pull}` : short(sha)))
  const merges =
    failing.size > 0 ? [...new Set([...found, ...before.merges])].slice(0, MAX_MERGES) : []
  const [tip] = commits
  const hidden = !!tip && (!tip.suites || tip.suites.some(({ workflow }) => !workflow))
  const untried = !results
    .flat()
    .some((check) => check.conclusion === 'success' || isFailure(check))
  return {
    failing: Object.fromEntries(failing),
    merges,
    ...(hidden && { hidden }),
    ...(untried && { untried }),
  }
}

/** The checks that the base's own CI has failed on its tip. */
export function failingOnTip({
  tip,
  base,
  rules,
}: {
  tip: BaseCommit
  base: string
  rules: Rules
}): string[] {
  return namesOf(standingOn(ownResults(tip, base), rules).counted.filter(isFailure))
}
