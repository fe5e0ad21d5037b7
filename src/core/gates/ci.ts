/** Every check that matters must have passed on this head. */

import { botBehindCheck, matchesName } from '../../policy/index.ts'
import { iso } from '../../text/words.ts'
import { type CiStanding, namesOf } from '../ci/standing.ts'
import type { OpenSuite } from '../ci/suites.ts'
import type { GateContext } from '../context.ts'
import { GHOST, isApp } from '../inputs/account.ts'
import { isIdle, passed, suiteKey } from '../inputs/checks.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { isReleased, unreleased } from '../inputs/obstacle.ts'
import type { Workflow } from '../messages/gates/ci.ts'
import type { Reason } from '../messages/gates/index.ts'
import { ciOnHead, type MissingCheck, missingChecks, missingJobs } from './ci-on-head.ts'
import { withRetry } from './ci-retry.ts'
import { type Actor, defineGate, fail, type GateResult, pass, wait } from './gate.ts'

export const ciGate = defineGate({
  id: 'ci',
  passesWhen: 'Every check that matters passed on this head.',
  order: 60,
  override: 'waives',
  needs: { wait: 'checks', fail: 'passing-checks' },
  judge,
})

/** With nothing required, how long a head must wait for its checks to register. */
const REGISTRATION = 60_000

/** How long a head waits for outside CI that reported on an earlier head. */
const MISSING_FOR = 30 * 60_000

function judge(c: GateContext): GateResult {
  if (c.snapshot.checksHidden) return wait('machine', { code: 'ci-hidden' })
  if (!c.snapshot.checks) return { ...wait('machine', { code: 'ci-other-commit' }), lagging: true }
  const ci = ciOnHead(c, c.snapshot.checks)
  const head = c.heads.current.sha
  const result =
    failure(c, ci, head) ??
    neverStarted(c, ci) ??
    delay(ci, head) ??
    notRun(ci, head) ??
    missing(c, ci, head) ??
    unreadEarlier(c, ci) ??
    success(c, ci, head)
  const { awaited, restarted, skippedOnDraft, holding } = ci
  const suites = holding.map(({ suite }) => suiteKey(suite.id))
  return {
    ...result,
    notes: [...(result.notes ?? []), ...ignoredNote(ci)],
    checks: {
      matter: watched(c, ci),
      awaited: [
        ...new Set([
          ...awaited,
          ...restarted,
          ...skippedOnDraft,
          ...suites,
          ...(result.checks?.awaited ?? []),
        ]),
      ],
    },
    ci,
  }
}

/** The names and patterns of the checks whose webhooks call for a pass. Null means all. */
function watched({ snapshot }: GateContext, ci: CiStanding): string[] | null {
  if (!ci.matter || isApp(snapshot.pull.author)) return null
  const skippedIn = ci.counted.filter(isIdle).map(({ suite }) => suite)
  const beside = ci.counted.filter(({ suite }) => suite !== null && skippedIn.includes(suite))
  return [...new Set([...ci.matter, ...namesOf([...ci.failures, ...beside])])]
}

function failure(c: GateContext, ci: CiStanding, head: string): GateResult | null {
  const { failures, neutral, holding } = ci
  const rerunBy = c.trust.authorIsOutsider ? 'owner' : 'author'
  if (failures.length > 0) return withRetry(c, ci, checksFailed(ci, head, rerunBy))
  if (neutral.length > 0) return fail('author', { code: 'ci-neutral', names: neutral, head })
  const workflows = holding.filter(({ state }) => state === 'failed').map(workflowOf)
  if (workflows.length > 0 && workflows.every(({ state }) => state === 'cancelled'))
    return fail(rerunBy, { code: 'workflow-cancelled', workflows, head })
  return workflows.length > 0 ? fail('author', { code: 'workflow-failed', workflows, head }) : null
}

/** A workflow may run only for the new base, and a change of base starts no run. */
function neverStarted({ heads, now }: GateContext, ci: CiStanding): GateResult | null {
  const { retargetedAt, current } = heads
  const silent = ci.awaited.length > 0 && ci.open.length === 0 && ci.relevant.every(passed)
  if (!silent || retargetedAt < current.at) return null
  const nextPassAt = retargetedAt + REGISTRATION
  if (now < nextPassAt) return { ...noResult(ci, current.sha), nextPassAt }
  return wait('author', { code: 'ci-not-started', names: ci.awaited })
}

function delay(ci: CiStanding, head: string): GateResult | null {
  const { awaited, holding, skippedOnDraft } = ci
  const outdated = ci.relevant.filter(({ otherBase }) => otherBase)
  if (outdated.length > 0 && !ci.open.some(({ state }) => state === 'unfinished')) {
    const code = outdated.some(({ hiddenBy }) => hiddenBy)
      ? 'ci-other-base-skipped'
      : 'ci-other-base'
    return wait('author', { code, names: namesOf(outdated) })
  }
  if (awaited.length > 0) return noResult(ci, head)
  if (holding.length > 0) {
    const about = { workflows: holding.map(workflowOf), head }
    const result = holding.some(({ state }) => state === 'unapproved')
      ? wait('owner', { code: 'workflow-unapproved', ...about })
      : wait('machine', { code: 'workflow-unfinished', ...about })
    // GitHub completes a suite a moment after its last job, perhaps while this pass is reading.
    const lagging = holding.some(({ runs }) => runs[0] && runs.every((run) => run.conclusion))
    return { ...result, lagging }
  }
  if (skippedOnDraft.length > 0)
    return wait('author', { code: 'ci-skipped-on-draft', names: skippedOnDraft })
  if (!ci.suitesUnknown) return null
  return { ...wait('machine', { code: 'workflows-unlisted', head }), lagging: true }
}

function noResult(ci: CiStanding, head: string): GateResult {
  const names = ci.awaited
  // A check that never reported cannot be traced to a workflow, so any stopped one may be the cause.
  const workflows = ci.open.filter(({ state }) => state !== 'unfinished').map(workflowOf)
  const notes = pinNote(ci)
  if (workflows.length > 0) notes.push({ code: 'workflows-stopped', workflows, head })
  const code = ci.ignored.some(({ name }) => names.some((one) => matchesName(one, name)))
    ? 'ci-result-ignored'
    : 'ci-pending'
  const actor = workflows.some(({ state }) => state === 'unapproved') ? 'owner' : 'machine'
  const lagging = ci.relevant.some(({ replaced }) => replaced === null)
  return { ...wait(actor, { code, names, head }), notes, lagging }
}

function notRun({ notRun: names }: CiStanding, head: string): GateResult | null {
  return names.length > 0 ? fail('author', { code: 'ci-not-run', names, head }) : null
}

/** With nothing required, a check's reports on earlier heads are the only sign that it is missing. */
function missing(c: GateContext, ci: CiStanding, head: string): GateResult | null {
  const keyOf = ({ name, failedOn }: MissingCheck): string => `check:${name}:${failedOn}`
  const stands = (check: MissingCheck): boolean => !isReleased({ key: keyOf(check) }, c)
  const obstaclesFrom = (since: number, failed: MissingCheck[]): Obstacle[] =>
    failed.map((check) => ({
      key: keyOf(check),
      at: since - (since % 1000),
      name: { code: 'missing-check', name: check.name },
    }))

  const jobs = missingJobs(c, ci).filter(stands)
  const failedJobs = jobs.filter(({ failedOn }) => failedOn)
  const registered = c.heads.current.at + REGISTRATION
  if (failedJobs.length > 0) {
    if (c.now < registered) return registering(head, registered)
    return {
      ...wait('author', { code: 'ci-workflow-not-run', names: namesOf(failedJobs), head }),
      obstacles: obstaclesFrom(registered, failedJobs),
    }
  }

  const checks = [...missingChecks(c, ci).filter(stands), ...jobs]
  const until = c.heads.current.at + MISSING_FOR
  if (checks.length > 0 && c.now < until) {
    const reason = { code: 'ci-missing', names: namesOf(checks), head, until: iso(until) } as const
    return { ...wait('machine', reason), nextPassAt: until }
  }
  const failed = checks.filter(({ failedOn }) => failedOn)
  if (failed.length === 0) return null
  return {
    ...wait('owner', { code: 'ci-missing-after-failure', names: namesOf(failed), head }),
    obstacles: obstaclesFrom(until, failed),
  }
}

/** Any of an earlier head's checks may be a failure that has not reported on this one. */
function unreadEarlier(c: GateContext, ci: CiStanding): GateResult | null {
  const earlier = ci.judgesAll ? (c.snapshot.earlierChecks ?? []) : []
  const at = c.heads.current.at - (c.heads.current.at % 1000)
  const all = earlier
    .filter(({ unread }) => unread)
    .map(({ sha }) => ({
      key: `checks-unread:${sha}`,
      at,
      name: { code: 'checks-unread', sha } as const,
    }))
  const obstacles = unreleased(all, c)
  const [first] = obstacles
  if (!first) return null
  return { ...wait('owner', { code: 'ci-earlier-unread', head: first.name.sha }), obstacles }
}

function registering(head: string, nextPassAt: number): GateResult {
  return {
    ...wait('machine', { code: 'ci-registering', head, until: iso(nextPassAt) }),
    nextPassAt,
  }
}

function success(
  { policy, snapshot, heads, now }: GateContext,
  ci: CiStanding,
  head: string,
): GateResult {
  const green = pass({ code: 'ci-passed', checks: ci.passed.length, head })
  if (!ci.judgesAll) {
    const unverified = ci.counted.filter((check) => check.privateApp)
    return {
      ...green,
      notes: unverified.map(({ name, by }) => ({ code: 'ci-private-app', name, by: by.login })),
    }
  }
  const isLeftOut = (name: string): boolean =>
    ci.isIgnored(name) && !ci.required.some((check) => check.name === name)
  if (
    !policy.ci.allow_none &&
    ci.counted.every((check) => botBehindCheck(policy, check) || isLeftOut(check.name))
  ) {
    const none = wait('machine', { code: 'ci-none', head, ignored: ci.ignored.length > 0 })
    // A workflow may run only for the new base, and a change of base starts no run.
    if (heads.retargetedAt < heads.current.at) return none
    const nextPassAt = heads.retargetedAt + REGISTRATION
    if (now < nextPassAt) return { ...none, nextPassAt }
    return wait('author', { code: 'ci-not-started', names: ['CI'] })
  }
  const nextPassAt = Math.max(heads.current.at, snapshot.pull.createdAt) + REGISTRATION
  return now >= nextPassAt ? green : registering(head, nextPassAt)
}

function workflowOf({ suite: { workflow, conclusion }, state }: OpenSuite): Workflow {
  const cancelled = state === 'failed' && conclusion === 'cancelled'
  return { name: workflow?.name ?? null, state: cancelled ? 'cancelled' : state }
}

function ignoredNote({ ignored, matter }: CiStanding): Reason[] {
  const results = ignored
    .filter(({ name }) => !matter || matter.some((one) => matchesName(one, name)))
    .map(({ name, by }) => ({ name, by: by.login === GHOST.login ? null : by.login }))
  return results.length > 0 ? [{ code: 'ci-reporters-ignored', results }] : []
}

function pinNote({ required, awaited, counted }: CiStanding): Reason[] {
  const foreign = required.find(({ name, app }) => {
    const same = counted.filter((check) => check.name === name)
    const others = same.every((check) => check.app !== app && !check.privateApp)
    return app !== null && awaited.includes(name) && same[0] && others
  })
  return foreign?.app ? [{ code: 'ci-pinned', name: foreign.name, app: foreign.app }] : []
}

// Says how checks ended without passing, because only some of those ends call for a fix.

/** `rerunBy` is who may run a check again, which takes write access. */
function checksFailed(
  { failures, relevant }: CiStanding,
  head: string,
  rerunBy: Actor,
): GateResult {
  const failed = namesOf(failures)
  const endsOf = (name: string): (string | null)[] =>
    failures.filter((check) => check.name === name).map(({ conclusion }) => conclusion)
  const endedAs = (...conclusions: string[]): string[] =>
    failed.filter(
      (name) =>
        conclusions.some((end) => endsOf(name).includes(end)) && !endsOf(name).includes('failure'),
    )
  const timedOut = endedAs('timed_out')
  const needAction = endedAs('action_required')
  const cancelled = endedAs('cancelled', 'stale')
  const broken = failed.filter((name) => ![...timedOut, ...needAction, ...cancelled].includes(name))
  const kinds = [
    ['ci-failed', broken, 'author'],
    ['ci-timed-out', timedOut, 'author'],
    ['ci-action-required', needAction, 'owner'],
    ['ci-cancelled', cancelled, rerunBy],
  ] as const
  const present = kinds.filter(([, names]) => names.length > 0)
  const [reason, ...notes] = present.map(([code, names]): Reason => ({ code, names, head }))

  const skipped = namesOf(relevant.filter(({ causes }) => causes))
  if (skipped.length > 0) notes.push({ code: 'ci-skipped-beside-failure', names: skipped })
  for (const { name, by, hiddenBy } of failures) {
    if (hiddenBy?.kind === 'run') notes.push({ code: 'ci-not-run-since', name })
    if (hiddenBy?.kind === 'status')
      notes.push({ code: 'ci-failure-of-other', name, by: by.login, poster: hiddenBy.by.login })
  }
  // A job that a newer run cancelled and then skipped has no result yet, good or bad.
  const unjudged = failures.every((check) => check.conclusion === 'cancelled' && check.hiddenBy)
  return { ...(unjudged ? wait : fail)(present[0]?.[2] ?? 'author', reason as Reason), notes }
}
