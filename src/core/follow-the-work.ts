/**
 * Obstacles follow the work. Each gate's `passesOn` says which of its own do. This file collects them for
 * the next pull request with the same work, and fails a gate for those that came from an earlier one.
 */

import type { GateContext } from './context.ts'
import { isMachine } from './findings/withdrawal.ts'
import { fail, type GateResult, type GateTraits } from './gates/gate.ts'
import { GATES } from './gates/registry.ts'
import { inheritedObstacle, originsOf } from './inheritance.ts'
import { GHOST } from './inputs/account.ts'
import type { LeftBehind } from './inputs/facts.ts'
import { isBlockingLabel } from './inputs/labels.ts'
import type { Leftover } from './inputs/obstacle.ts'
import type { Reason } from './messages/gates/index.ts'

const MAX_LEFTOVERS = 100

/** Null if nothing can be inherited from it. */
export function leftBehind(c: GateContext): LeftBehind | null {
  const { number: from, url, state, closedAt = 0 } = c.snapshot.pull
  const nothing = { closedAt, lifted: [], addedRounds: [], pushers: [] }
  const passing = (obstacles: Leftover[]): LeftBehind => ({
    ...nothing,
    obstacles,
    ...(obstacles.some(({ kind }) => kind === 'finding') && {
      heads: c.heads.all.map(({ sha }) => sha),
    }),
  })
  // A pull request that was built on an earlier head still lacks the fixes that followed it.
  if (state === 'merged') {
    const obstacles = ownLeftovers(c, 'finding')
      .filter(({ onlyAt }) => onlyAt)
      .slice(0, MAX_LEFTOVERS)
    return obstacles.length > 0 ? passing(obstacles) : null
  }

  const { standing, dormant, scopeLabels, borrowed } = c.inherited
  // Whatever contains this pull request contains the open ones below it too, and asks them itself.
  const inherited = [...new Set([...standing, ...dormant, ...scopeLabels])].filter(
    (one) => !borrowed.includes(one),
  )
  const all = [...ownLeftovers(c), ...inherited]
  const obstacles = all.slice(0, MAX_LEFTOVERS)
  const { overflow, pull } = c.snapshot
  // An outsider can open a pull request from a maintainer's branch, and make it too large to read.
  const unknown = overflow && (pull.fork || !c.trust.authorIsOutsider)
  if (all.length > MAX_LEFTOVERS || unknown) {
    const name = { code: 'earlier-unknown' } as const
    const key = `earlier:${from}:more`
    obstacles.push({ key, kind: 'hold', source: GHOST, at: closedAt, name, from, url })
  }
  if (state === 'open') {
    const stops = ({ kind, label }: Leftover): boolean =>
      kind !== 'round' && (!label || isBlockingLabel(c.policy, label))
    return passing(obstacles.filter(stops))
  }
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const { lifted, addedRounds, unread } = c.inherited
  return {
    closedAt,
    last: { sha: pull.head, base: pull.base, openedAt: pull.createdAt },
    obstacles,
    lifted,
    pushers: c.trust.pushers,
    addedRounds: [...new Set([...added, ...addedRounds])],
    ...(unread.length > 0 && { unread: unread.map(({ number }) => number) }),
  }
}

function ownLeftovers(c: GateContext, only?: Leftover['kind']): Leftover[] {
  const { number: from, url } = c.snapshot.pull
  return GATES.flatMap(({ passesOn }) => {
    if (!passesOn || (only && passesOn.kind !== only)) return []
    const { kind, find } = passesOn
    return find(c).map(({ key, source = GHOST, selfLifted: _, ...rest }) => {
      return { ...rest, kind, key: `earlier:${from}:${key}`, source, from, url }
    })
  })
}

type Kind = Exclude<Leftover['kind'], 'round'>

/** A gate's own result, failed if obstacles of its kind were inherited from another pull request. */
export function withInherited(c: GateContext, gate: GateTraits, own: GateResult): GateResult {
  const kind = gate.passesOn?.kind
  // An inherited round only counts against the budget, which its own gate does.
  if (!kind || kind === 'round') return own
  const leftovers = c.inherited.standing.filter((leftover) => leftover.kind === kind)
  if (leftovers.length === 0) return own
  const inherited = resultOf(c, kind, leftovers)
  return {
    ...own,
    ...(own.status === 'fail'
      ? { notes: [...(own.notes ?? []), inherited.reason] }
      : { ...inherited, notes: [], unwaivable: false }),
    escalates: own.escalates || kind === 'hold',
    obstacles: [...(own.obstacles ?? []), ...leftovers.map(inheritedObstacle)],
  }
}

function resultOf(
  { inherited, trust }: GateContext,
  kind: Kind,
  leftovers: Leftover[],
): GateResult {
  const about = (some: Leftover[]) => ({
    origins: originsOf(some),
    obstacles: some.map(({ name }) => name),
    by: some[0]?.source.login ?? '',
  })
  const ofReviewer = kind === 'changes' || kind === 'finding'
  const borrowed = leftovers.filter((leftover) => inherited.borrowed.includes(leftover))
  const fixedThere = borrowed.filter(({ onlyAt }) => onlyAt)
  if (fixedThere.length > 0)
    return fail('author', { code: 'inherited-fix-missing', ...about(fixedThere) })
  if (borrowed.length > 0) {
    const reason: Reason = { code: 'inherited-from-open', ...about(borrowed) }
    return { ...fail(ofReviewer ? 'author' : 'owner', reason), ownerKnows: true }
  }
  const critical = leftovers.filter(
    ({ name, source, raisedOn }) =>
      raisedOn &&
      isMachine(source, trust) &&
      name.code === 'finding' &&
      name.severity === 'critical',
  )
  if (critical.length > 0) return fail('author', { code: 'inherited-critical', ...about(critical) })
  return fail(ofReviewer ? 'reviewer' : 'owner', { code: `inherited-${kind}`, ...about(leftovers) })
}
