/** Puts a pull request's head before the judge of CI, with what only a pull request has: a past. */

import { type Reported, resultsOf } from '../ci/results.ts'
import { type CiStanding, ciStanding, isOutsideCi } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import {
  type Check,
  hasFailed,
  isNamed,
  isOwnCheck,
  passed,
  pushedWorkflow,
} from '../inputs/checks.ts'
import { factsOf } from '../inputs/facts.ts'
import type { TimelineEvent } from '../inputs/snapshot.ts'

function reporters({ policy, trust }: GateContext): Pick<Reported, 'mayReport' | 'isReporter'> {
  return {
    mayReport: (account) => trust.mayReportCi(account),
    isReporter: (account) => trust.listed(policy.ci.reporters, account),
  }
}

export function ciOnHead(c: GateContext, checks: Check[]): CiStanding {
  const { policy, snapshot, ledger } = c
  const { pull, suites = [], events, required, app } = snapshot
  // A merge is judged afterwards too, and closing a pull request can start workflows.
  const mergedAt = pull.merged?.at ?? Infinity
  return ciStanding({
    ...reporters(c),
    policy,
    checks,
    suites: suites?.filter(({ createdAt }) => createdAt < mergedAt) ?? null,
    required,
    app,
    author: pull.author,
    wasDraftAt: (at) => wasDraftAt(events, at),
    remembered: factsOf(ledger.facts, 'result').filter(({ sha }) => sha === pull.head),
    onOtherBase: onOtherBase(c),
    sharedWithOtherBase: isSharedWithOtherBase(c),
  })
}

/** An unknown time may be any, and within one second the order is unknown. */
function wasDraftAt(events: TimelineEvent[], at: number | null): boolean {
  const later = events.filter((event) => event.at >= (at ?? 0))
  const next = later.find(({ kind }) => kind === 'ready' || kind === 'drafted')
  const wasReady = at !== null && next?.kind === 'drafted' && next.at > at
  return !wasReady && later.some(({ kind }) => kind === 'ready')
}

function isSharedWithOtherBase({ ledger, snapshot: { pull } }: GateContext): boolean {
  return ledger.sharing.some(({ base, outsider }) => base && base !== pull.base && !outsider)
}

/** A result belongs to a commit, so the runs of another pull request into another base show here too. */
function onOtherBase(c: GateContext): Reported['onOtherBase'] {
  const { heads, ledger } = c
  const { pull } = c.snapshot
  const retarget = heads.all.findLast(({ base }, at) => at > 0 && base !== heads.all[at - 1]?.base)
  const closed = (ledger.earlier ?? []).flatMap(({ left }) => {
    const { last, closedAt: until = 0 } = left ?? {}
    return last?.sha === pull.head && last.base !== pull.base ? { from: last.openedAt, until } : []
  })
  const open = isSharedWithOtherBase(c) ? [{ from: 0, until: pull.createdAt - 1 }] : []
  return [...(retarget ? [{ from: 0, until: retarget.at }] : []), ...closed, ...open]
}

/** A check that reported on an earlier head, and has not on this one. */
export interface MissingCheck {
  name: string
  /** Set if its latest result was a failure: the commit that it failed. */
  failedOn?: string
}

export function missingChecks(c: GateContext, { counted, judgesAll }: CiStanding): MissingCheck[] {
  const { policy, snapshot } = c
  if (!judgesAll || !snapshot.earlierChecks) return []
  const accounts = reporters(c)
  const latest = new Map<string, { check: Check; failedOn?: string }>()
  for (const { sha, checks } of snapshot.earlierChecks) {
    const results = resultsOf({ ...accounts, checks, suites: [], required: [] }).counted.filter(
      (check) =>
        isOutsideCi(policy, check) &&
        !isOwnCheck(check, snapshot.app) &&
        accounts.mayReport(check.by),
    )
    for (const check of results) {
      const key = `${check.by.login}:${check.name}`
      // A push often cancels the build before it, and that says nothing new.
      const failed = hasFailed(check) && check.conclusion !== 'cancelled'
      const before = check.conclusion === 'success' ? undefined : latest.get(key)?.failedOn
      latest.set(key, { check, failedOn: failed ? sha : before })
    }
  }
  const answers = (now: Check, { name, by }: Check): boolean =>
    isNamed(now, name) && (now.by.login === by.login || accounts.isReporter(now.by))
  return [...latest.values()]
    .filter(({ check }) => !counted.some((now) => answers(now, check)))
    .map(({ check: { name }, failedOn }) => ({ name, failedOn }))
}

/**
 * The jobs that had failed or not ended on an earlier head, in a workflow that did not run on this one.
 * `[skip ci]` starts no workflow, and the path filter of a `push` workflow sees only the last push.
 * That of a `pull_request` workflow sees the whole change, so it is believed if any workflow ran.
 */
export function missingJobs(c: GateContext, ci: CiStanding): MissingCheck[] {
  if (!ci.judgesAll) return []
  const byWorkflow = new Map<string, (MissingCheck & { event: string })[]>()
  for (const { sha, checks } of c.snapshot.earlierChecks ?? []) {
    const jobs = resultsOf({ ...reporters(c), checks, suites: [], required: [] }).counted.flatMap(
      (job) => {
        const workflow = pushedWorkflow(job)
        return workflow && !ci.isIgnored(job.name) ? { ...workflow, job } : []
      },
    )
    for (const id of new Set(jobs.map((one) => one.id))) {
      const own = jobs.filter((one) => one.id === id)
      const before = byWorkflow.get(id)?.find(({ failedOn }) => failedOn)?.failedOn
      const unpassed = own.flatMap(({ event, job }) => {
        if (passed(job) || job.conclusion === 'cancelled') return []
        return { event, name: job.name, failedOn: hasFailed(job) ? sha : before }
      })
      if (unpassed.length > 0 || own.some(({ job }) => job.conclusion === 'success'))
        byWorkflow.set(id, unpassed)
    }
  }
  const ran = (c.snapshot.checks ?? []).flatMap((check) => pushedWorkflow(check) ?? [])
  return [...byWorkflow]
    .filter(([id]) => !ran.some((workflow) => workflow.id === id))
    .flatMap(([, jobs]) => jobs.filter(({ event }) => event === 'push' || ran.length === 0))
}
