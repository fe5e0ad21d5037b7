// What GitHub itself demands of a merge.
import picomatch from 'picomatch'
import { baseTip, contains } from './git.ts'
import { canWrite } from './hub.ts'
import { hasConflict } from './merging.ts'
import type {
  CheckRun,
  Hub,
  MergeMethod,
  PullState,
  RepoState,
  Review,
  Rules,
  Suite,
  SuiteState,
} from './types.ts'

export const PASSING = ['success', 'neutral', 'skipped']
const UNFINISHED = ['pending', 'queued', 'in_progress']

export const latestBy = <T>(items: T[], key: (item: T) => unknown) => [
  ...new Map(items.map((item) => [key(item), item])).values(),
]

export const matchesBranch = (pattern: string, branch: string) =>
  pattern === branch ||
  pattern === '~ALL' ||
  (pattern.includes('*') && picomatch.isMatch(branch, pattern))

export const rulesFor = (repo: RepoState, branch: string) =>
  repo.quirks.freePlan ? [] : repo.rules.filter((rules) => matchesBranch(rules.branch, branch))

export const queueRule = (pull: PullState) =>
  rulesFor(pull.repo, pull.base).find((rules) => rules.queue)?.queue

/** A re-run hides the earlier run of its suite, but not one in an earlier suite. */
export const listedRuns = (repo: RepoState, sha: string) =>
  latestBy(
    repo.checkRuns.filter((run) => run.suite.sha === sha),
    (run) => `${run.suite.id} ${run.name}`,
  )

export const runsOf = (repo: RepoState, suite: Suite) =>
  listedRuns(repo, suite.sha).filter((run) => run.suite === suite)

/** A suite with no runs is queued. One whose runs have all finished has the worst of their results. */
export function suiteState(repo: RepoState, suite: Suite): SuiteState {
  if (suite.stated) return suite.stated
  const all = runsOf(repo, suite).map((run) => run.conclusion)
  if (all.length === 0) return { status: 'queued', conclusion: null }
  if (all.includes(null)) return { status: 'in_progress', conclusion: null }
  const worst = all.find((conclusion) => !PASSING.includes(conclusion as string))
  const rest = all.every((conclusion) => conclusion === 'skipped') ? 'skipped' : 'success'
  return { status: 'completed', conclusion: worst ?? rest }
}

export const listedStatuses = (repo: RepoState, sha: string) =>
  latestBy(
    repo.statuses.filter((status) => status.sha === sha),
    (status) => status.context.toLowerCase(),
  )

/** The results that count for a commit: the newest of each job, and of each status. */
export function results(hub: Hub, repo: RepoState, sha: string) {
  const job = ({ suite, name }: CheckRun) =>
    `${suite.app.id} ${suite.workflow?.id} ${suite.workflow?.event} ${name}`
  const standing = (run: CheckRun) => {
    if (run.conclusion || !repo.quirks.stickyGreen || run.suite.app !== hub.app) return run
    const twins = repo.checkRuns.filter(
      ({ suite, name }) => suite === run.suite && name === run.name,
    )
    return twins.find(({ conclusion }) => conclusion === 'success') ?? run
  }
  const runs = latestBy(listedRuns(repo, sha), job)
    .map(standing)
    .map((run) => ({
      anyCase: false,
      name: run.name,
      state: run.conclusion ?? run.status,
      appId: run.suite.app.id as number | undefined,
    }))
  const statuses = listedStatuses(repo, sha).map((status) => ({
    anyCase: true,
    name: status.context,
    state: status.state,
    appId: status.by.type === 'Bot' ? hub.apps.get(status.by.login.slice(0, -5))?.id : undefined,
  }))
  return [...runs, ...statuses]
}

export function unmetChecks(hub: Hub, repo: RepoState, rules: Rules, sha: string) {
  const reported = results(hub, repo, sha)
  return rules.required.flatMap(({ name, appId }) => {
    const own = reported
      .filter((r) => (r.anyCase ? r.name.toLowerCase() === name.toLowerCase() : r.name === name))
      .filter((r) => !appId || r.appId === appId)
    if (own.length === 0) return [{ name, why: 'expected' }]
    const open = own.filter((result) => !PASSING.includes(result.state))
    if (open.length === 0) return []
    const failing = open.some((result) => !UNFINISHED.includes(result.state))
    return [{ name, why: failing ? 'failing' : 'in progress' }]
  })
}

function standingReviews(pull: PullState): Review[] {
  const opinions = pull.reviews.filter(
    ({ state, author }) =>
      state !== 'COMMENTED' &&
      state !== 'PENDING' &&
      (author.type === 'Bot' || canWrite(pull.repo, author)),
  )
  return latestBy(opinions, (review) => review.author)
}

const needsReview = (rules: Rules) => Boolean(rules.approvals || rules.codeOwners)

function unmetReviews(pull: PullState, rules: Rules) {
  if (!needsReview(rules)) return
  const reviews = standingReviews(pull)
  const approvers = reviews.filter((r) => r.state === 'APPROVED').map((r) => r.author.login)
  if (reviews.some((review) => review.state === 'CHANGES_REQUESTED')) {
    return '1 review requesting changes by reviewers with write access.'
  }
  if (approvers.length < (rules.approvals ?? 0)) {
    const reviewsAre = rules.approvals === 1 ? 'review is' : 'reviews are'
    return `At least ${rules.approvals} approving ${reviewsAre} required by reviewers with write access.`
  }
  if (rules.codeOwners && !rules.codeOwners.some((login) => approvers.includes(login))) {
    return `Waiting on code owner review from ${rules.codeOwners.join(' and/or ')}.`
  }
}

export function reviewDecision(pull: PullState) {
  const rules = rulesFor(pull.repo, pull.base).filter(needsReview)
  if (rules.length === 0) return null
  if (pull.repo.quirks.codeOwnersUndecided && !rules.some((rule) => rule.approvals)) return null
  if (standingReviews(pull).some((r) => r.state === 'CHANGES_REQUESTED')) return 'CHANGES_REQUESTED'
  return rules.some((rule) => unmetReviews(pull, rule)) ? 'REVIEW_REQUIRED' : 'APPROVED'
}

const isBehind = (pull: PullState, rules: Rules) =>
  Boolean(rules.strict) && !queueRule(pull) && !contains(pull.head, baseTip(pull))

function violation(hub: Hub, pull: PullState, rules: Rules) {
  const [first, ...others] = isBehind(pull, rules)
    ? rules.required.map(({ name }) => ({ name, why: 'expected' }))
    : unmetChecks(hub, pull.repo, rules, pull.head.sha)
  if (first && others.length === 0) return `Required status check "${first.name}" is ${first.why}.`
  if (first) {
    return `${others.length + 1} of ${rules.required.length} required status checks have not succeeded.`
  }
  if (rules.resolveThreads && pull.threads.some((thread) => !thread.resolvedBy)) {
    return 'A conversation must be resolved before this pull request can be merged.'
  }
  return unmetReviews(pull, rules)
}

export const ruleViolation = (text: string) => `Repository rule violations found\n\n${text}\n\n`

/** Why the branch's rules refuse this pull request, in GitHub's words. */
export function brokenRule(hub: Hub, pull: PullState): string | undefined {
  for (const rules of rulesFor(pull.repo, pull.base)) {
    const text = violation(hub, pull, rules)
    if (text) return rules.kind === 'ruleset' ? ruleViolation(text) : text
  }
}

export function forbiddenMethod(pull: PullState, method: MergeMethod): string | undefined {
  const name = { squash: 'Squash merges', merge: 'Merge commits', rebase: 'Rebase merges' }[method]
  const text = `${name} are not allowed on this repository.`
  if (!pull.repo.methods.includes(method)) return text
  const ruledOut = (rules: Rules) => rules.methods && !rules.methods.includes(method)
  if (rulesFor(pull.repo, pull.base).some(ruledOut)) return ruleViolation(text)
}

export function forgetMergeability(hub: Hub, pull: PullState) {
  const { unknownReads, unknownMs, lazyMergeability: awaitsRest } = pull.repo.quirks
  pull.unknown = { reads: unknownReads, until: hub.host.now() + unknownMs, awaitsRest }
}

/** Counts as one of the reads that GitHub needs before it knows. */
export function readMergeState(hub: Hub, pull: PullState) {
  const computing = pull.unknown.reads-- > 0 || hub.host.now() < pull.unknown.until
  if (computing || pull.unknown.awaitsRest || pull.state !== 'open') return 'UNKNOWN'
  if (hasConflict(pull)) return 'DIRTY'
  const all = rulesFor(pull.repo, pull.base)
  if (all.some((rules) => isBehind(pull, rules))) {
    const blocked = all.some((rules) => violation(hub, pull, { ...rules, strict: false }))
    return blocked && pull.repo.quirks.blockedHidesBehind ? 'BLOCKED' : 'BEHIND'
  }
  if (brokenRule(hub, pull)) return 'BLOCKED'
  const green = results(hub, pull.repo, pull.head.sha).every((r) => PASSING.includes(r.state))
  return green ? 'CLEAN' : 'UNSTABLE'
}
