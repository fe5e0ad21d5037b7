/**
 * Checks that GitHub's own settings enforce Clearhead's check, and that they let Clearhead merge.
 */

import { CHECK_NAME } from '../core/inputs/checks.ts'
import { requiredBy } from '../github/repo/rules.ts'
import { ALLOW_PUSHES } from '../github/setup/advice.ts'
import type { Policy } from '../policy/index.ts'
import { list } from '../text/words.ts'
import { error, type Problem, type Protection, type RepoSettings, warning } from './setup.ts'

export function* ruleProblems(
  { base, rules, branch }: Protection,
  mode: Policy['mode'] | undefined,
  appId: number,
): Generator<Problem> {
  if (!branch) {
    yield warning(
      'empty',
      `The repository has no commits on ${base} yet, so its rules were not checked.`,
      'Push a first commit.',
    )
    return
  }
  if (!rules) {
    yield warning(
      'plan',
      `This repository's GitHub plan cannot enforce rules, so anyone with write access can merge or push to ${base} around the gate.`,
      'Make the repository public, or move to a paid plan. Until then, the audit lists what went around.',
    )
    return
  }

  const ours = requiredBy(rules, branch).filter(({ name }) => name === CHECK_NAME)
  const pin = `In the rules for ${base}, require "${CHECK_NAME}" with this App as its source.`
  if (ours.length === 0) {
    yield warning(
      'check-not-required',
      `The ${CHECK_NAME} check is not required on ${base}, so a pull request can be merged around it.`,
      mode === 'observe' ? `Set "mode: check" first, so that there is a check. ${pin}` : pin,
    )
  } else if (mode === 'observe') {
    yield error(
      'check-never-reported',
      `The ${CHECK_NAME} check is required on ${base}, but observe mode never reports it, so nothing can merge.`,
      'Set "mode: check" in the policy, which needs a bypass of that rule, or stop requiring the check.',
    )
  } else if (ours.some(({ app }) => app !== null && app !== appId)) {
    yield error(
      'check-other-app',
      `The ${CHECK_NAME} check on ${base} must come from another App, so this one can never pass it.`,
      pin,
    )
  } else if (ours.every(({ app }) => app === null)) {
    yield warning(
      'check-not-pinned',
      `The ${CHECK_NAME} check on ${base} may come from any source, so anyone with write access can fake it.`,
      pin,
    )
  }

  if (rules.some(({ type }) => ['pull_request', 'merge_queue', 'update'].includes(type))) return
  const fix = `Turn on "Require a pull request before merging" in a ruleset for ${base}.`
  yield branch.protection?.enabled
    ? warning(
        'direct-pushes-unknown',
        `${base} has classic branch protection, of which the App cannot see whether it stops direct pushes.`,
        fix,
      )
    : warning('direct-pushes', `No rule says that changes to ${base} need a pull request.`, fix)
}

/** The App cannot see classic restrictions, nor whether it is on a ruleset's bypass list. */
export function* restrictionProblems(
  { base, rules }: Protection,
  mode: Policy['mode'],
): Generator<Problem> {
  if (mode !== 'merge' || !rules?.some(({ type }) => type === 'update')) return
  yield warning(
    'push-restricted',
    `A ruleset restricts updates to ${base}. Unless the App may bypass it, GitHub refuses every merge.`,
    ALLOW_PUSHES,
  )
}

export function* methodProblems(
  { mode, merge: { method }, scopes }: Policy,
  repository: RepoSettings,
  protection: Protection | undefined,
): Generator<Problem> {
  const rules = protection?.rules ?? []
  // A queue merges by its own method.
  if (rules.some(({ type }) => type === 'merge_queue')) return
  const switches = {
    squash: repository.allow_squash_merge,
    merge: repository.allow_merge_commit,
    rebase: repository.allow_rebase_merge,
  }
  const report = mode === 'merge' ? error : warning
  if (switches[method] === undefined) {
    yield report(
      'merge-method-unknown',
      'GitHub does not show the App which merge methods are on.',
      'Give the App Contents: write.',
    )
    return
  }
  const allowed = Object.entries(switches)
    .filter(
      ([name, on]) =>
        on &&
        rules.every(({ type, parameters }) =>
          type === 'required_linear_history'
            ? name !== 'merge'
            : (parameters?.allowed_merge_methods?.includes(name) ?? true),
        ),
    )
    .map(([name]) => name)
  // A scope's pull requests may go to another branch, so only the repository's own switches are checked.
  for (const scope of scopes) {
    if (!scope.method || switches[scope.method]) continue
    yield report(
      'scope-method',
      `The scope "${scope.name}" has the method ${scope.method}, which the repository does not allow.`,
      "Allow it in the repository's settings, or change the scope's method.",
    )
  }
  if (allowed.includes(method)) return
  const other = allowed[0] ? `, or set merge.method to ${list(allowed, 'or')}` : ''
  yield report(
    'merge-method',
    `merge.method is ${method}, which GitHub does not allow on ${repository.default_branch}.`,
    `Allow it in the repository's settings and rules${other}.`,
  )
}
