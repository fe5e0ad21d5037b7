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
import type { Entry, Health } from './state.ts'

/** With nothing required, how long a train waits for its checks to register. */
const REGISTRATION = 60_000

export interface Rules {
  policy: Policy
  /** The checks that GitHub's own rules require. */
  required: RequiredCheck[]
  appId: number
}

export type Verdict =
  | { state: 'passed' }
  | { state: 'failed' | 'skipped' | 'cancelled'; names: string[] }
  /** `silent`: not one of these has begun. */
  | { state: 'awaited'; names: string[]; silent: boolean }

/** Of Actions, only the runs that a push to this very branch started count. */
function ownResults({ sha, checks, suites }: CommitCi, branch: string): CommitCi {
  const own = suites?.filter((suite) => suite.workflow?.event === 'push' && suite.branch === branch)
  const counts = ({ kind, by, suite }: Check): boolean =>
    kind === 'status' || !isActions(by) || !!own?.some(({ id }) => id === suite)
  return { sha, checks: checks.filter(counts), suites: own ?? null }
}

/** Any branch's workflow can post a status as GitHub Actions, so no such status counts on the train. */
export function mayReportOnTrain({ kind, by }: Check, members: Entry[]): boolean {
  if (isActions(by)) return kind === 'run'
  if (kind === 'status' && by.id === 0 && !isApp(by)) return false
  return !members.some(({ side }) => side.some((login) => sameActor(byLogin(login), by)))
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

/** `age` is the time since the train's branch was made. */
export function judgeTrain(
  built: CommitCi,
  branch: string,
  members: Entry[],
  rules: Rules,
  age: number,
): Verdict {
  const own = ownResults(built, branch)
  const checks = own.checks.filter((check) => mayReportOnTrain(check, members))
  const ci = trainStanding({ ...own, checks }, members, rules)
  const failed = [...namesOf(ci.failures.filter(isFailure)), ...ci.neutral]
  if (failed.length > 0) return { state: 'failed', names: failed }
  const ranOnMember = (check: Check): boolean =>
    members.some(({ ran }) => ran.some((name) => isNamed(check, name)))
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
  if (causes.length > 0) return { state: 'failed', names: namesOf(causes) }
  const running = ci.open.some(({ state }) => state === 'unfinished')
  if (unrun[0] && !running)
    return {
      state: cancelled[0] ? 'cancelled' : 'skipped',
      names: namesOf(cancelled[0] ? cancelled : skipped),
    }

  const unproven =
    ci.judgesAll && (age < REGISTRATION || (!ci.relevant[0] && !rules.policy.ci.allow_none))
  if (!unrun[0] && !ci.awaited[0] && !ci.holding[0] && !ci.suitesUnknown && !unproven)
    return { state: 'passed' }
  const begun = running || ci.relevant.some(({ conclusion }) => !conclusion)
  return { state: 'awaited', names: ci.awaited, silent: !begun }
}

function trainStanding(ci: CommitCi, members: Entry[], rules: Rules): CiStanding {
  const { policy } = rules
  const { checks } = policy.merge.train
  if (checks.length === 0) {
    const ofScopes = members.flatMap(({ scopeChecks }) => scopeChecks)
    const standing = standingOn(ci, rules, ofScopes)
    // CI outside Actions gives no notice of a build, so what it did on the members is the only sign.
    const outside = standing.judgesAll ? members.flatMap(({ outside = [] }) => outside) : []
    return outside.length > 0 ? standingOn(ci, rules, [...ofScopes, ...outside]) : standing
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
  return { failing: Object.fromEntries(failing), merges, ...(hidden && { hidden }) }
}

/** How each of these checks stands on the base's own tip. */
export function onTip(
  tip: BaseCommit,
  base: string,
  names: string[],
  rules: Rules,
): { failing: string[]; running: boolean } {
  const { counted, open } = standingOn(ownResults(tip, base), rules)
  const results = counted.filter(({ name }) => names.includes(name))
  const failing = names.filter((name) =>
    results.some((check) => check.name === name && isFailure(check)),
  )
  const toCome =
    open.some(({ state }) => state === 'unfinished') &&
    names.some((name) => !results.some((check) => check.name === name))
  return { failing, running: toCome || results.some(({ conclusion }) => !conclusion) }
}
