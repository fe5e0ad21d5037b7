/** Works out whether the base is red: for each required check, is its newest finished result a failure? */
import { isApp } from '../../clearance/inputs/account.ts'
import { type Check, isAnyones } from '../../clearance/inputs/checks.ts'
import type { BaseCommit } from '../../github/base/read.ts'
import type { Policy } from '../../policy/index.ts'
import { short } from '../../text/words.ts'
import { isFailure, ownResults, type Rules, standingOn } from './results.ts'
import type { Health } from './state.ts'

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
