/** Every check that matters must have passed on this head. */

import { botBehindCheck, matchesName } from '../../policy/index.ts'
import { iso } from '../../text/words.ts'
import { type CiStanding, ciStanding } from '../ci/standing.ts'
import type { OpenSuite } from '../ci/suites.ts'
import type { GateContext } from '../context.ts'
import { GHOST } from '../inputs/account.ts'
import { suiteKey } from '../inputs/checks.ts'
import type { Workflow } from '../messages/gates/ci.ts'
import type { Reason } from '../messages/gates/index.ts'
import { checksFailed } from './support/ci-failure.ts'
import { defineGate } from './support/define.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

export const ciGate = defineGate({
  id: 'ci',
  order: 60,
  override: 'waives',
  judge,
})

/** With nothing required, how long a head must wait for its checks to register. */
const REGISTRATION = 60_000

function judge(c: GateContext): GateResult {
  if (c.snapshot.checksHidden) return wait('machine', { code: 'ci-hidden' })
  if (!c.snapshot.checks) return { ...wait('machine', { code: 'ci-other-commit' }), lagging: true }
  const ci = ciStanding(c, c.snapshot.checks)
  const head = c.heads.current.sha
  const result = failure(c, ci, head) ?? delay(ci, head) ?? success(c, ci, head)
  const { matter, awaited, restarted, skippedOnDraft, holding } = ci
  const suites = holding.map(({ suite }) => suiteKey(suite.id))
  return {
    ...result,
    notes: [...(result.notes ?? []), ...ignoredNote(ci)],
    checks: {
      matter,
      awaited: [...new Set([...awaited, ...restarted, ...skippedOnDraft, ...suites])],
    },
  }
}

function failure(
  { trust }: GateContext,
  { failed, neutral, holding, counted }: CiStanding,
  head: string,
): GateResult | null {
  const rerunBy = trust.authorIsOutsider ? 'owner' : 'author'
  if (failed[0]) return checksFailed(failed, counted, head, rerunBy)
  if (neutral[0]) return fail('author', { code: 'ci-neutral', names: neutral, head })
  const workflows = holding.filter(({ state }) => state === 'failed').map(workflowOf)
  if (workflows[0] && workflows.every(({ state }) => state === 'cancelled'))
    return fail(rerunBy, { code: 'workflow-cancelled', workflows, head })
  return workflows[0] ? fail('author', { code: 'workflow-failed', workflows, head }) : null
}

function delay(ci: CiStanding, head: string): GateResult | null {
  const { awaited, holding, skippedOnDraft } = ci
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
  if (workflows[0]) notes.push({ code: 'workflows-stopped', workflows, head })
  const code = ci.ignored.some(({ name }) => names.some((one) => matchesName(one, name)))
    ? 'ci-result-ignored'
    : 'ci-pending'
  const actor = workflows.some(({ state }) => state === 'unapproved') ? 'owner' : 'machine'
  return { ...wait(actor, { code, names, head }), notes }
}

function success(
  { policy, snapshot, heads, now }: GateContext,
  ci: CiStanding,
  head: string,
): GateResult {
  const passed = pass({ code: 'ci-passed', checks: ci.passed.length, head })
  if (!ci.judgesAll) {
    const unverified = ci.counted.filter((check) => check.privateApp)
    return {
      ...passed,
      notes: unverified.map(({ name, by }) => ({ code: 'ci-private-app', name, by: by.login })),
    }
  }
  const isLeftOut = (name: string): boolean =>
    ci.isIgnored(name) && !ci.required.some((check) => check.name === name)
  if (
    !policy.ci.allow_none &&
    ci.counted.every((check) => botBehindCheck(policy, check) || isLeftOut(check.name))
  ) {
    return wait('machine', { code: 'ci-none', head, ignored: ci.ignored.length > 0 })
  }
  const nextPassAt = Math.max(heads.current.at, snapshot.pull.createdAt) + REGISTRATION
  if (now >= nextPassAt) return passed
  return {
    ...wait('machine', { code: 'ci-registering', head, until: iso(nextPassAt) }),
    nextPassAt,
  }
}

function workflowOf({ suite: { workflow, conclusion }, state }: OpenSuite): Workflow {
  const cancelled = state === 'failed' && conclusion === 'cancelled'
  return { name: workflow?.name ?? null, state: cancelled ? 'cancelled' : state }
}

function ignoredNote({ ignored, matter }: CiStanding): Reason[] {
  const results = ignored
    .filter(({ name }) => !matter || matter.some((one) => matchesName(one, name)))
    .map(({ name, by }) => ({ name, by: by.login === GHOST.login ? null : by.login }))
  return results[0] ? [{ code: 'ci-reporters-ignored', results }] : []
}

function pinNote({ required, awaited, counted }: CiStanding): Reason[] {
  const foreign = required.find(({ name, app }) => {
    const same = counted.filter((check) => check.name === name)
    const others = same.every((check) => check.app !== app && !check.privateApp)
    return app !== null && awaited.includes(name) && same[0] && others
  })
  return foreign?.app ? [{ code: 'ci-pinned', name: foreign.name, app: foreign.app }] : []
}
