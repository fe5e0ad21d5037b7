/** Turns the policy's names and patterns into the list of checks that must pass on this head. */
import { isPattern, matchesName } from '../../policy/index.ts'
import { CHECK_NAME, type Check, type RequiredCheck } from '../inputs/checks.ts'
import type { EffectivePolicy } from '../scopes/effective.ts'

export type CheckPolicy = Pick<EffectivePolicy, 'ci'> & { scoped: { checks: string[] } }

export interface Wanted {
  /** A pattern that no check matches yet stands here under its own text, and so is awaited. */
  required: RequiredCheck[]
  /** The reported checks that `ci.if_present` names. */
  present: RequiredCheck[]
  /** Neither `ci.required` nor GitHub names a check, so every reported one must pass. */
  judgesAll: boolean
  /** A job that has not started yet may turn out to be one of the checks. */
  openEnded: boolean
  /** The names and patterns whose results can change the gate. Null means every check. */
  matter: string[] | null
  isIgnored(name: string): boolean
}

export function requiresChecks(
  { ci }: Pick<CheckPolicy, 'ci'>,
  byGitHub: RequiredCheck[],
): boolean {
  return [...ci.required, ...byGitHub.map(({ name }) => name)].some((name) => name !== CHECK_NAME)
}

/** `byGitHub` are the checks that branch rules require. Their names are never patterns. */
export function wantedChecks(
  { ci, scoped }: CheckPolicy,
  byGitHub: RequiredCheck[],
  reported: Check[],
): Wanted {
  const notOurs = (name: string): boolean => name !== CHECK_NAME
  const unpinned = (name: string): RequiredCheck => ({ name, app: null })
  const matching = (pattern: string): string[] => {
    const found = reported.filter((check) => notOurs(check.name) && fits(pattern, check))
    return [...new Set(found.map(({ name }) => name))]
  }
  const isIgnored = (name: string): boolean => ci.ignore.some((one) => matchesName(one, name))

  const literal = byGitHub.filter(({ name }) => notOurs(name))
  const patterns = [...new Set([...ci.required, ...ci.must_run, ...scoped.checks])].filter(notOurs)
  const expanded = patterns.flatMap((pattern) => {
    const found = matching(pattern)
    return found.length > 0 ? found : pattern
  })
  const judgesAll = !requiresChecks({ ci }, byGitHub)
  const matter = [...patterns, ...literal.map(({ name }) => name), ...ci.if_present]
  return {
    required: [...expanded.map(unpinned), ...literal],
    present: ci.if_present
      .flatMap(matching)
      .filter((name) => !isIgnored(name))
      .map(unpinned),
    judgesAll,
    openEnded: ci.if_present.length > 0 || patterns.some(isPattern),
    matter: judgesAll ? null : [...new Set(matter)],
    isIgnored,
  }
}

export function mustRun({ ci }: CheckPolicy, check: Check): boolean {
  return ci.must_run.some((pattern) => fits(pattern, check))
}

/** A status replaces one whose name differs only in letter case, so case must not hide it from a pattern. */
function fits(pattern: string, { kind, name }: Check): boolean {
  return kind === 'status'
    ? matchesName(pattern.toLowerCase(), name.toLowerCase())
    : matchesName(pattern, name)
}
