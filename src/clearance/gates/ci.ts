import { botOfCheck } from '../../reviewers/index.ts'
import { count, list, short, verb, when } from '../../text/words.ts'
import { type CiStanding, ciStanding } from '../ci/standing.ts'
import type { OpenSuite } from '../ci/suites.ts'
import type { GateContext } from '../context.ts'
import { GHOST } from '../inputs/account.ts'
import { suiteKey } from '../inputs/checks.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

export { CHECK_NAME, isOwnCheck } from '../inputs/checks.ts'

/** With nothing required, how long a head must wait for its checks to register. */
const REGISTRATION = 60_000

export function ciGate(c: GateContext): GateResult {
  if (!c.snapshot.checks) {
    const reason = "GitHub still shows another commit's checks."
    return { ...wait(reason, 'Wait for GitHub to catch up.'), lagging: true }
  }
  const ci = ciStanding(c, c.snapshot.checks)
  const head = short(c.heads.current.sha)
  const outcome = failure(ci, head) ?? delay(ci, head) ?? success(c, ci, head)
  const { required, awaited, restarted, skippedOnDraft, holding } = ci
  const suites = holding.map(({ suite }) => suiteKey(suite.id))
  return {
    ...outcome,
    reason: [outcome.reason, ...ignoredNote(ci)].join(' '),
    checks: {
      matter: required.length > 0 ? [...new Set(required.map(({ name }) => name))] : null,
      awaited: [...new Set([...awaited, ...restarted, ...skippedOnDraft, ...suites])],
    },
  }
}

function failure({ failed, holding }: CiStanding, head: string): GateResult | null {
  if (failed.length > 0) {
    const names = list(failed)
    return fail(`${names} failed on ${head}.`, `Fix ${names}, or run it again.`)
  }
  const broken = holding.filter(({ state }) => state === 'failed')
  if (broken.length === 0) return null
  const next = "Open the run in the repository's Actions tab, and fix it or run it again."
  return fail(aboutSuites(broken, head), next)
}

function delay(ci: CiStanding, head: string): GateResult | null {
  const { awaited, holding, skippedOnDraft } = ci
  if (awaited.length > 0) {
    const names = list(awaited)
    // A check that never reported cannot be traced to a workflow, so any stopped one may be the cause.
    const stopped = ci.open.filter(({ state }) => state !== 'unfinished')
    const notes = [...pinNote(ci), ...(stopped[0] ? [aboutSuites(stopped, head)] : [])]
    const distrusted = ci.ignored.some(({ name }) => awaited.includes(name))
    return wait(
      [`No result from ${names} on ${head} yet.`, ...notes].join(' '),
      distrusted
        ? `Have CI report ${names}. If CI posts as the ignored account, add that account to ci.reporters.`
        : `Wait for ${names}.`,
    )
  }
  if (holding.length > 0) {
    const next = holding.some(({ state }) => state === 'unapproved')
      ? 'Ask someone with write access to approve the workflow run.'
      : 'Wait for the workflow. If it never starts, cancel it and run it again.'
    // GitHub completes a suite a moment after its last job, perhaps while this pass is reading.
    const lagging = holding.some(({ runs }) => runs[0] && runs.every((run) => run.conclusion))
    return { ...wait(aboutSuites(holding, head), next), lagging }
  }
  if (skippedOnDraft.length > 0) {
    return wait(
      `${list(skippedOnDraft)} ${verb(skippedOnDraft, 'was', 'were')} skipped while this was a draft, and no run has started since.`,
      "Push a commit, or close and reopen the pull request: a re-run would still see a draft. To avoid this, add ready_for_review to the workflow's pull_request types, or set ci.trust_draft_skips.",
    )
  }
  if (!ci.suitesUnknown) return null
  const reason = `GitHub did not list the workflow runs on ${head}, so some may be unfinished.`
  const next = 'Wait for GitHub. If this lasts, check that the App may read checks.'
  return { ...wait(reason, next), lagging: true }
}

function success(
  { policy, snapshot, heads, now }: GateContext,
  ci: CiStanding,
  head: string,
): GateResult {
  const passed = `${count(ci.passed.length, 'check')} passed on ${head}.`
  if (ci.required.length > 0) return pass([passed, ...privateAppNote(ci)].join(' '))

  if (!policy.ci.allow_none && ci.counted.every((check) => botOfCheck(check.name))) {
    const next = ci.ignored[0]
      ? 'Wait for CI. If CI posts as the ignored account, add that account to ci.reporters.'
      : 'Wait for CI, or set ci.allow_none in the policy if there is none.'
    return wait(`No CI has reported on ${head}.`, next)
  }
  const nextPassAt = Math.max(heads.current.at, snapshot.pull.createdAt) + REGISTRATION
  if (now >= nextPassAt) return pass(passed)
  const reason = `No check is required, so others may still register on ${head} until ${when(nextPassAt)}.`
  return { ...wait(reason, 'Wait a minute for checks to register.'), nextPassAt }
}

function aboutSuites(suites: OpenSuite[], head: string): string {
  const sentences = suites.map(({ suite: { workflow, conclusion }, state }) => {
    const subject = workflow ? `The workflow ${workflow.name}` : 'A workflow'
    if (state === 'unfinished') return `${subject} has not finished on ${head}.`
    if (state === 'unapproved') return `${subject} awaits approval to run on ${head}.`
    const ended = conclusion === 'cancelled' ? 'was cancelled' : 'failed'
    return `${subject} ${ended} on ${head} before all of its jobs had reported.`
  })
  const distinct = [...new Set(sentences)]
  const more =
    distinct.length > 3 ? [`Not shown: ${count(distinct.length - 3, 'more workflow')}.`] : []
  return [...distinct.slice(0, 3), ...more].join(' ')
}

function ignoredNote({ ignored, required }: CiStanding): string[] {
  const results = ignored
    .filter(({ name }) => required.length === 0 || required.some((check) => check.name === name))
    .map(
      ({ name, by }) =>
        `${name} from ${by.login === GHOST.login ? 'an unknown account' : by.login}`,
    )
  if (results.length === 0) return []
  return [`Clearhead ignored ${list(results)}, who may not report CI on this pull request.`]
}

function pinNote({ required, awaited, counted }: CiStanding): string[] {
  const foreign = required.find(({ name, app }) => {
    const same = counted.filter((check) => check.name === name)
    const others = same.every((check) => check.app !== app && !check.privateApp)
    return app !== null && awaited.includes(name) && same[0] && others
  })
  return foreign ? [`Only the App with id ${foreign.app} may report ${foreign.name}.`] : []
}

function privateAppNote({ counted }: CiStanding): string[] {
  return counted
    .filter((check) => check.privateApp)
    .map(
      ({ name, by }) =>
        `${by.login} is a private App, so only GitHub can check that it is the required source of ${name}.`,
    )
}
