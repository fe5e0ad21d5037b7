import { botOfCheck } from '../../reviewers/index.ts'
import type { Case } from '../case.ts'
import type { Check, RequiredCheck, Snapshot } from '../snapshot.ts'
import { count, list, short, when } from '../words.ts'
import { fail, type Outcome, pass, wait } from './outcome.ts'

export const CHECK_NAME = 'clearhead'
/** With nothing required, how long a head must wait for its checks to register. */
const REGISTRATION = 60_000
const PASSING = ['success', 'neutral', 'skipped']

export function isOwnCheck({ name, app }: Check, us: Snapshot['app']): boolean {
  return name === CHECK_NAME && (!us || app === us.id)
}

export function ciGate({ policy, snapshot, heads, now }: Case): Outcome {
  if (!snapshot.checks) {
    const reason = "GitHub still shows another commit's checks."
    return { ...wait(reason, 'Wait for GitHub to catch up.'), lagging: true }
  }
  const reported = latest(snapshot.checks.filter((check) => !isOwnCheck(check, snapshot.app)))
  const required = [
    ...policy.ci.required.map((name) => ({ name, app: null })),
    ...snapshot.required,
  ].filter(({ name }) => name !== CHECK_NAME)
  const advisory = ({ name }: Check): boolean => {
    const bot = botOfCheck(name)
    return !!bot && policy.bots[bot]?.role === 'advises'
  }
  const judged =
    required.length > 0
      ? required
      : reported.filter((check) => !advisory(check)).map(({ name }) => ({ name, app: null }))

  const results = judged.map((check) => ({ name: check.name, result: resultOf(check, reported) }))
  const named = (...wanted: string[]): string[] => [
    ...new Set(results.filter(({ result }) => wanted.includes(result)).map(({ name }) => name)),
  ]
  const [failed, awaited] = [named('failed'), named('awaited')]
  const checks = {
    matter: required.length > 0 ? named('failed', 'awaited', 'passed') : null,
    awaited,
  }
  const head = short(heads.current.sha)

  if (failed.length > 0) {
    const names = list(failed)
    return { ...fail(`${names} failed on ${head}.`, `Fix ${names}, or run it again.`), checks }
  }
  if (awaited.length > 0) {
    const names = list(awaited)
    const foreign = required.find(({ name, app }) => {
      const same = reported.filter((check) => check.name === name)
      return app !== null && same[0] && same.every((check) => check.app !== app)
    })
    const note = foreign ? ` Only the App with id ${foreign.app} may report ${foreign.name}.` : ''
    return {
      ...wait(`No result from ${names} on ${head} yet.${note}`, `Wait for ${names}.`),
      checks,
    }
  }
  const done = pass(`${count(named('passed').length, 'check')} passed on ${head}.`)
  if (required.length > 0) return { ...done, checks }

  if (!policy.ci.allow_none && reported.every((check) => botOfCheck(check.name))) {
    const next = 'Wait for CI, or set ci.allow_none in the policy if there is none.'
    return { ...wait(`No CI has reported on ${head}.`, next), checks }
  }
  const lookAt = Math.max(heads.current.at, snapshot.pull.createdAt) + REGISTRATION
  if (now >= lookAt) return { ...done, checks }
  const reason = `No check is required, so others may still register on ${head} until ${when(lookAt)}.`
  return { ...wait(reason, 'Wait a minute for checks to register.'), checks, lookAt }
}

function resultOf(
  { name, app }: RequiredCheck,
  reported: Check[],
): 'passed' | 'failed' | 'awaited' {
  const same = reported.filter((check) => check.name === name)
  const pinned = same.filter((check) => app === null || check.app === app)
  // A red status holds a pinned check even if we cannot tell which App posted it.
  const relevant = [...pinned, ...same.filter((check) => check.app === null)]
  if (relevant.some(({ conclusion }) => conclusion && !PASSING.includes(conclusion)))
    return 'failed'
  return pinned[0] && relevant.every((check) => check.conclusion) ? 'passed' : 'awaited'
}

/** Drops the runs that a re-run replaced. Two that overlap in one suite are different jobs. */
function latest(checks: Check[]): Check[] {
  const newest = new Map<string, Check>()
  const keyOf = (check: Check): string => `${check.kind}:${check.origin}:${check.name}`
  for (const check of checks.toSorted((a, b) => a.id - b.id)) newest.set(keyOf(check), check)
  return checks.filter((check) => {
    const last = newest.get(keyOf(check)) as Check
    if (last === check) return true
    const overlaps = (last.startedAt ?? Infinity) < (check.completedAt ?? 0)
    return overlaps && last.suite === check.suite && check.conclusion !== 'cancelled'
  })
}
