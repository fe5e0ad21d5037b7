/**
 * Gives the effective policy for one change: the policy with every matching scope applied. Gates
 * see only this result. Requirements add up, so the order of scopes decides only the merge method.
 */
import {
  matchesLabel,
  type Policy,
  type Requirements,
  type Scope,
  teamsOfScopes,
  type Waivable,
} from '../../policy/index.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { ScopeDoubt, ScopeEffect, ScopeMatch } from '../messages/scopes.ts'
import { type Change, type ChangeInputs, changeOf, type Held, test } from './conditions.ts'

interface MatchedScope {
  name: string
  matches: ScopeMatch[]
  effects: ScopeEffect[]
}

/** What the matching scopes ask for. A `scope` field holds the name of the scope that asks. */
interface Scoped {
  matched: MatchedScope[]
  /** The highest `require.approvals`. No waiver lowers it. */
  approvals: { scope: string; needed: number } | null
  from: { scope: string; names: string[]; needed: number }[]
  checks: string[]
  person: { scope: string } | null
  manualMerge: { scope: string } | null
  waived: Partial<Record<Waivable, { scope: string }>>
  /** The teams that the matching scopes name. */
  teams: string[]
  /** The removed labels that still add a requirement. An owner can release them. */
  obstacles: Obstacle[]
  /** A waiver or an exception may apply once GitHub says who pushed. */
  pusherUnknown: boolean
}

/** `merge.method` is the method for this change. */
export interface EffectivePolicy extends Policy {
  scoped: Scoped
}

export function effectivePolicy(inputs: ChangeInputs): EffectivePolicy {
  const { policy } = inputs
  const scoped: Scoped = {
    matched: [],
    approvals: null,
    from: [],
    checks: [],
    person: null,
    manualMerge: null,
    waived: {},
    teams: [],
    obstacles: [],
    pusherUnknown: false,
  }
  if (policy.scopes.length === 0) return { ...policy, scoped }

  const change = changeOf(inputs)
  const { scopes: ofParent = 0, protected_paths = [] } = policy.parent ?? {}
  const guarded = change.paths.find(protected_paths)
  let setsMethod: Scope | undefined

  for (const [index, scope] of policy.scopes.entries()) {
    const when = test(scope.when ?? {}, change)
    if (!when) continue
    scoped.teams.push(...teamsOfScopes([scope]))
    const unless = scope.unless ? test(scope.unless, change) : null
    const exceptionDoubt = unless && doubtAboutException(scope, unless, change)
    if (unless && !exceptionDoubt) continue

    const effects: ScopeEffect[] = []
    if (scope.require) {
      effects.push(...addRequirements(scoped, scope.name, scope.require))
      if (exceptionDoubt) effects.push({ code: 'not-excepted', scopeDoubt: exceptionDoubt })
      scoped.obstacles.push(...keptBy(scope, change))
    }
    if (scope.waive) {
      const protectedPath = index < ofParent ? undefined : guarded
      const scopeDoubt = doubtAboutWaiver(when, !!unless, change, protectedPath)
      effects.push(
        scopeDoubt
          ? { code: 'waives-nothing', scopeDoubt }
          : { code: 'waives', names: scope.waive },
      )
      if (!scopeDoubt) for (const gate of scope.waive) scoped.waived[gate] ??= { scope: scope.name }
    }
    // A method is a preference and no safeguard, so it follows the labels that GitHub shows.
    if (scope.method && isShown(when) && !(unless && isShown(unless))) {
      effects.push(
        setsMethod
          ? { code: 'method-unused', scope: setsMethod.name }
          : { code: 'method', method: scope.method },
      )
      setsMethod ??= scope
    }
    if (effects.length === 0) continue
    scoped.pusherUnknown ||= effects.some(
      (effect) => 'scopeDoubt' in effect && effect.scopeDoubt.code === 'pusher-unknown',
    )
    scoped.matched.push({ name: scope.name, matches: when.map(({ match }) => match), effects })
  }

  scoped.obstacles = [...new Set(scoped.obstacles)]
  const method = setsMethod?.method ?? policy.merge.method
  return { ...policy, merge: { ...policy.merge, method }, scoped }
}

function addRequirements(scoped: Scoped, scope: string, require: Requirements): ScopeEffect[] {
  const { approvals, from, from_count: needed = 1, checks, person, manual_merge } = require
  const effects: ScopeEffect[] = []
  if (approvals) {
    if (approvals > (scoped.approvals?.needed ?? 0)) scoped.approvals = { scope, needed: approvals }
    effects.push({ code: 'approvals', needed: approvals })
  }
  if (from) {
    scoped.from.push({ scope, names: from, needed })
    effects.push({ code: 'from', names: from, needed })
  }
  if (checks) {
    scoped.checks.push(...checks)
    effects.push({ code: 'checks', names: checks })
  }
  if (person) {
    scoped.person ??= { scope }
    effects.push({ code: 'person' })
  }
  if (manual_merge) {
    scoped.manualMerge ??= { scope }
    effects.push({ code: 'manual-merge' })
  }
  return effects
}

const firstDoubt = (held: Held[]): ScopeDoubt | null =>
  held.find(({ doubt }) => doubt)?.doubt ?? null

const isShown = (held: Held[]): boolean => held.every(({ doubt }) => doubt?.code !== 'label-absent')

/** An `unless` drops a requirement, so its label counts only from an account that may do that. */
function doubtAboutException(scope: Scope, unless: Held[], change: Change): ScopeDoubt | null {
  const doubt = firstDoubt(unless)
  const { labels: patterns, authors } = scope.unless ?? {}
  // Where the policy names the authors, it trusts them to apply the label themselves.
  if (doubt || !scope.require || !patterns || authors) return doubt
  const labels = change.labels.filter((label) => matchesLabel(patterns, label))
  return labels.some(change.isVouchedFor)
    ? null
    : { code: 'label-unvouched', label: labels[0] ?? '' }
}

function doubtAboutWaiver(
  when: Held[],
  mayBeExcepted: boolean,
  change: Change,
  protectedPath: string | undefined,
): ScopeDoubt | null {
  if (!change.complete) return { code: 'files-incomplete' }
  if (protectedPath !== undefined) return { code: 'parent-protects', path: protectedPath }
  return mayBeExcepted ? { code: 'excepted' } : firstDoubt(when)
}

function keptBy({ when }: Scope, { keptLabels }: Change): Obstacle[] {
  return keptLabels
    .filter(({ label }) => matchesLabel(when?.labels ?? [], label))
    .map(({ obstacle }) => obstacle)
}
