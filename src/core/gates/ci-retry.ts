/** `ci.retry`: gives the failed jobs of a workflow run one more try, if a flaky check failed first. */
import { matchesName } from '../../policy/index.ts'
import { earliest, MINUTE } from '../../util/time.ts'
import { type CiStanding, namesOf } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import { type Check, hasFailed, type Suite, suiteKey } from '../inputs/checks.ts'
import { type Fact, factsOf } from '../inputs/facts.ts'
import { type GateResult, type Rerun, wait } from './gate.ts'

/** How long GitHub may take to show that a re-run has begun. */
const BEGINS_WITHIN = 2 * MINUTE

/** Where one workflow run stands. At `over` there is no second try, or no further one. */
type Try =
  | {
      stage: 'unfinished' | 'due' | 'sent'
      suite: Suite
      flaky: Check
      rerun: Rerun
      until?: number
    }
  | { stage: 'over'; note?: GateResult['reason'] }

/**
 * `failed` is what the gate says without `ci.retry`. It stands unless every failure may yet be a flake,
 * since a head that must change anyway is not worth more CI.
 */
export function withRetry(c: GateContext, ci: CiStanding, failed: GateResult): GateResult {
  if (!applies(c)) return failed
  const all = [...new Set(ci.failures.map(({ suite }) => suite))].map((id) => tryOf(c, ci, id))
  const tries = all.filter((one) => one.stage !== 'over')
  if (tries.length < all.length) {
    const notes = all.flatMap((one) => (one.stage === 'over' && one.note) || [])
    return { ...failed, notes: [...(failed.notes ?? []), ...notes.slice(0, 1)] }
  }
  const unfinished = tries.filter(({ stage }) => stage === 'unfinished')
  const jobsOf = ({ id }: Suite): Check[] => ci.counted.filter(({ suite }) => suite === id)
  return {
    ...wait('machine', {
      code: unfinished.length > 0 ? 'ci-retry-later' : 'ci-retrying',
      names: namesOf(tries.map(({ flaky }) => flaky)),
      head: c.heads.current.sha,
    }),
    rerun: tries.flatMap(({ stage, rerun }) => (stage === 'due' ? rerun : [])),
    checks: { matter: null, awaited: tries.map(({ suite }) => suiteKey(suite.id)) },
    nextPassAt: earliest(tries.map(({ until }) => until)),
    // GitHub completes a suite a moment after its last job, perhaps while this pass is reading.
    lagging: unfinished.some(({ suite }) => jobsOf(suite).every((job) => job.conclusion)),
  }
}

function applies({ policy, snapshot: { pull }, trust }: GateContext): boolean {
  if (policy.ci.retry.length === 0 || policy.mode === 'observe') return false
  // A decision about a past merge reads the pull request as open.
  return pull.state === 'open' && !pull.merged && !(pull.fork && trust.authorIsOutsider)
}

function tryOf(c: GateContext, ci: CiStanding, id: number | null): Try {
  const { policy, snapshot, ledger, now } = c
  const suite = snapshot.suites?.find((one) => one.id === id)
  const jobs = ci.counted.filter((job) => job.suite === id)
  const matters = ({ name }: Check): boolean =>
    !ci.isIgnored(name) || ci.failures.some((one) => one.name === name)
  const [flaky] = jobs.filter((job) => hasFailed(job) && matters(job)).sort(byEnd)
  if (!suite?.workflow || !flaky) return { stage: 'over' }

  // Anyone can open a pull request from a branch of this repository, whose own runs are not theirs to restart.
  if (c.trust.authorIsOutsider && !suite.workflow.event.startsWith('pull_request')) return over()
  // By workflow and not by run, because closing and reopening starts a new run on the same head.
  const workflow = `:${suite.workflow.id}:${suite.workflow.event}`
  const key = `rerun:${snapshot.pull.head}${workflow}`
  const rerun = { key, suite: suite.id, jobs: jobs.filter(hasFailed).map((job) => job.id) }
  const about = { suite, flaky, rerun }
  const sent = factsOf(ledger.facts, 'rerun').find((fact) => fact.key === key)
  if (sent) {
    const refusal = factsOf(ledger.facts, 'rerun-refusal').find(({ attempt }) => attempt === key)
    if (refusal) return over({ code: 'ci-retry-refused', message: refusal.message })
    if (rerun.jobs.some((job) => !sent.jobs.includes(job))) return over({ code: 'ci-retry-used' })
    if (!suite.conclusion) return { stage: 'sent', ...about }
    const until = sent.at + BEGINS_WITHIN
    return now < until ? { stage: 'sent', ...about, until } : over({ code: 'ci-retry-unstarted' })
  }
  const isListed = policy.ci.retry.some((pattern) => matchesName(pattern, flaky.name))
  const flaked = isListed && ['failure', 'timed_out'].includes(flaky.conclusion ?? '')
  const replaced = snapshot.suites?.some(
    (one) => one.workflow?.id === suite.workflow?.id && one.id > suite.id,
  )
  if (!flaked && (replaced || !wasCancelledByRerun(flaky, workflow, ledger.facts))) return over()
  // Such a run does not end until a person approves a deployment.
  if (suite.status === 'waiting') return over()
  return { stage: suite.conclusion ? 'due' : 'unfinished', ...about }
}

/** In a concurrency group, a re-run that crosses a push cancels the run on the new head. */
function wasCancelledByRerun(job: Check, workflow: string, facts: Fact[]): boolean {
  const endedAt = job.completedAt ?? 0
  return (
    job.conclusion === 'cancelled' &&
    factsOf(facts, 'rerun').some(
      ({ key, at, jobs }) =>
        key.endsWith(workflow) &&
        jobs.length > 0 &&
        endedAt > at - 1000 &&
        endedAt < at + BEGINS_WITHIN,
    )
  )
}

function over(note?: GateResult['reason']): Try {
  return { stage: 'over', note }
}

/** GitHub's times have whole seconds, and a failure cancels the rest of its matrix at once. */
function byEnd(a: Check, b: Check): number {
  const cancelled = +(a.conclusion === 'cancelled') - +(b.conclusion === 'cancelled')
  return (a.completedAt ?? 0) - (b.completedAt ?? 0) || cancelled || a.id - b.id
}
