/** Warns of settings that are valid, but that are unsafe or cannot work. */

import picomatch from 'picomatch'
import { listedBot } from './bots.ts'
import { matchesName, matchesPath } from './matching/globs.ts'
import { isPolicyPath } from './paths.ts'
import { type Policy, policySchema } from './schema.ts'
import type { Conditions, Scope, Waivable } from './scopes.ts'

const UNSET_TRAIN = policySchema.parse({}).merge.train

export function policyWarnings(policy: Policy): PolicyWarning[] {
  const { authority } = policy
  const warnings: PolicyWarning[] = []
  if (authority.allow_author) {
    warnings.push({
      id: 'allow-author',
      problem:
        "authority.allow_author is on, so an agent that comments under an owner's login can override the gate on its own pull request.",
      fix: "Remove it, and sign off with the buttons on the pull request's page in Clearhead.",
    })
  }
  if (authority.apps.includes('github-actions[bot]')) {
    warnings.push({
      id: 'actions-trusted',
      problem:
        'authority.apps lists github-actions[bot], so anyone who can push a workflow to a branch can remove a blocking label or dismiss a review.',
      fix: 'Remove it, and run that automation under an App of its own.',
    })
  }
  const actions = listedBot(policy, 'github-actions[bot]')
  if (actions && policy.bots[actions]?.role !== 'advises') {
    warnings.push({
      id: 'actions-reviews',
      problem: `bots.${actions} has the login github-actions[bot], so anyone who can push a workflow to a branch can answer as that bot.`,
      fix: 'Run that reviewer under an App of its own.',
    })
  }
  if (policy.merge.message && policy.merge.method === 'rebase') {
    warnings.push({
      id: 'message-unused',
      problem:
        'merge.method is rebase, which keeps the message of each commit, so merge.message does not apply.',
      fix: 'Remove merge.message, or use the method squash or merge.',
    })
  }
  for (const setting of policy.overruled ?? []) {
    warnings.push({
      id: 'guard-overruled',
      problem: `"${setting}" would loosen the parent policy's guard, which a child cannot do.`,
      fix: "Move it to the parent's policy, or remove it.",
    })
  }
  return [
    ...warnings,
    ...trainWarnings(policy),
    ...scopeWarnings(policy),
    ...ignoredCheckWarnings(policy),
  ]
}

function* trainWarnings({ mode, merge: { train } }: Policy): Generator<PolicyWarning> {
  if (!train.enabled && JSON.stringify(train) !== JSON.stringify(UNSET_TRAIN)) {
    yield {
      id: 'train-not-enabled',
      problem: 'merge.train has settings, but no train runs, because merge.train.enabled is off.',
      fix: 'Add "enabled: true" to merge.train.',
    }
  }
  if (train.enabled && mode === 'check') {
    yield {
      id: 'train-unused',
      problem:
        'The train is on, but in check mode people merge, and what they merge does not ride it.',
      fix: 'Set "mode: merge".',
    }
  }
  if (train.checks.some((name) => name.toLowerCase() === 'clearhead')) {
    yield {
      id: 'train-own-check',
      problem: "merge.train.checks names Clearhead's own check, which never runs on the train.",
      fix: "List only your CI's checks.",
    }
  }
}

// Finds scopes and CI patterns that are valid, but that cannot do what their writer meant.

interface PolicyWarning {
  id: string
  problem: string
  fix: string
}

type Flaw = [why: string, fix: string]

const WELL_KNOWN_APPS = ['dependabot', 'renovate', 'github-actions', 'pre-commit-ci']

function* scopeWarnings(policy: Policy): Generator<PolicyWarning> {
  for (const [index, scope] of policy.scopes.entries()) {
    const warning = (id: string, what: string, [why, fix]: Flaw): PolicyWarning => ({
      id,
      problem: `The scope "${scope.name}" ${what}, because ${why}.`,
      fix,
    })
    const never = whyNeverMatches(scope)
    if (never) {
      yield warning('scope-never-matches', 'can never match', never)
      continue
    }
    const guarded = index < (policy.parent?.scopes ?? 0) ? [] : policy.parent?.protected_paths
    for (const gate of scope.waive ?? []) {
      const idle = whyNeverWaives(gate, scope, policy, guarded ?? [])
      if (idle) yield warning('waiver-never-applies', `can never waive ${gate}`, idle)
    }
    const { only_paths, ...others } = scope.when ?? {}
    if (scope.waive && Object.keys(others).length === 0 && only_paths?.some(matchesEverything)) {
      yield warning('waiver-for-all', 'waives for every pull request', [
        'its only_paths match every file',
        'Narrow only_paths, or add authors.',
      ])
    }
    const barred = whyNoneApproves(scope, policy)
    if (barred) yield warning('scope-never-approved', 'can never get its approval', barred)
  }
}

function* ignoredCheckWarnings({ ci, scopes }: Policy): Generator<PolicyWarning> {
  const required = new Set([...ci.required, ...scopes.flatMap((one) => one.require?.checks ?? [])])
  for (const name of required) {
    const ignored = ci.ignore.find((one) => matchesName(one, name) || matchesName(name, one))
    if (!ignored) continue
    yield {
      id: 'ignored-and-required',
      problem: `ci.ignore has "${ignored}", but "${name}" is required, and a required check always counts.`,
      fix: 'Remove or narrow one of the two.',
    }
  }
}

function whyNeverMatches({ when = {}, unless }: Scope): Flaw | null {
  const { min_lines = 0, max_lines = Infinity, paths, only_paths, bases, authors } = when
  if (min_lines > max_lines) return ['min_lines is above max_lines', 'Swap them, or remove one.']
  if (paths && only_paths && paths.every((a) => only_paths.every((b) => areDisjoint(a, b)))) {
    return ['no file matches both its paths and its only_paths', 'Add its paths to only_paths.']
  }
  for (const globs of [paths, only_paths, bases]) {
    if (globs?.every((glob) => /^\^|\$$/.test(glob))) {
      return [`"${globs[0]}" is a regular expression`, "Write a glob, such as 'src/**'."]
    }
  }
  if (bases?.every((base) => base.startsWith('refs/heads/'))) {
    return ['bases holds full refs', 'Drop "refs/heads/".']
  }
  if (authors?.every((author) => WELL_KNOWN_APPS.includes(author))) {
    return [`the App's login is not "${authors[0]}"`, `Write '${authors[0]}[bot]'.`]
  }
  return unless && implies(when, unless)
    ? ['its "unless" holds whenever its "when" does', 'Narrow "unless", or remove the scope.']
    : null
}

function whyNeverWaives(
  gate: Waivable,
  { when = {} }: Scope,
  { review, body, guard, scopes }: Policy,
  guarded: string[],
): Flaw | null {
  const lists = [when.paths, when.only_paths].filter((globs) => !!globs)
  if (lists.some((globs) => globs.every((glob) => isWithin(glob, guarded)))) {
    return ['the parent policy protects its paths', "Move the scope to the parent's policy."]
  }
  if (gate !== 'body' && lists.some((globs) => globs.every(isPolicyPath))) {
    return ['a change to the policy file always needs a review', 'Remove the waiver.']
  }
  const drop = `Remove ${gate} from "waive".`
  if (gate === 'guard' && !guard.enabled) return ['guard.enabled is off', drop]
  if (gate === 'approval' && review.approvals === 0) return ['review.approvals is 0', drop]
  const stricter = scopes.find(({ require = {}, unless, ...other }) => {
    const { approvals = 0, from, from_count = 1, person } = require
    const needed = Math.max(approvals, from ? from_count : 0, person ? 1 : 0)
    return needed >= review.approvals && !unless && implies(when, other.when ?? {})
  })
  if (gate === 'approval' && stricter) {
    return [`"${stricter.name}" requires approval of the same pull requests`, drop]
  }
  const asksNothing = !body.admissions && !body.require_agent && !body.require_sections[0]
  return gate === 'body' && asksNothing
    ? ['the policy asks nothing of the description', drop]
    : null
}

function whyNoneApproves({ require }: Scope, { review: { reviewers } }: Policy): Flaw | null {
  const { from, from_count = 1 } = require ?? {}
  const isTeam = (entry: string): boolean => entry.startsWith('@')
  if (!from || from.some(isTeam)) return null
  if (from.length < from_count) return ['from_count is above the number of accounts', 'Lower it.']
  const reviews = (login: string): boolean =>
    reviewers?.includes(login) || (!login.endsWith('[bot]') && (reviewers?.some(isTeam) ?? true))
  const outside = from.filter((login) => !reviews(login))
  return from.length - outside.length < from_count
    ? [`${outside[0]} is not a reviewer`, `Add ${outside[0]} to review.reviewers.`]
    : null
}

/** Whether `inner` holds whenever `outer` does, as far as their text shows. */
function implies(outer: Conditions, inner: Conditions): boolean {
  return Object.entries(inner).every(([key, value]) => {
    const own = outer[key as keyof Conditions]
    if (!Array.isArray(own) || !Array.isArray(value)) return own === value
    return own.every((entry) => value.includes(entry))
  })
}

const matchesEverything = (glob: string): boolean => glob === '**' || glob === '**/*'

function areDisjoint(a: string, b: string): boolean {
  const [first, second] = [picomatch.scan(a), picomatch.scan(b)]
  if (!first.isGlob) return !matchesPath([b], a)
  if (!second.isGlob) return !matchesPath([a], b)
  if (!first.base || !second.base) return false
  const [one, other] = [`${first.base}/`.toLowerCase(), `${second.base}/`.toLowerCase()]
  return !one.startsWith(other) && !other.startsWith(one)
}

/** Whether every path that the glob matches is matched by one of `others`, as far as their text shows. */
function isWithin(glob: string, others: string[]): boolean {
  const { isGlob, base } = picomatch.scan(glob)
  if (!isGlob) return matchesPath(others, glob)
  const folders = others.filter((other) => other.endsWith('**'))
  return others.includes(glob) || (!!base && matchesPath(folders, `${base}/any`))
}
