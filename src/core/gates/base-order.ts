/** What keeps a pull request from its base whatever its own state: a finished base, the pull
 * requests that must come first, and a freeze. */

import { matchesBranch } from '../../policy/index.ts'
import { readDependsOn } from '../../text/dependencies.ts'
import { iso } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { type BaseView, type Dependency, type Freeze, MAX_DEPENDENCIES } from '../inputs/base.ts'
import { isReleased } from '../inputs/obstacle.ts'
import { trunkOf } from '../inputs/snapshot.ts'
import { commentCounts } from '../merge-request.ts'
import type { Reason } from '../messages/gates/index.ts'
import { fail, type GateResult, type Progress, wait } from './gate.ts'
import { awaitingParent, finishedObstacle } from './stack.ts'

/** A merge into a branch whose own pull request has merged, or is about to, would never reach the trunk. */
export function finishedBase(c: GateContext): GateResult | null {
  const { snapshot, policy } = c
  const { finished, stack, pull } = snapshot
  if (matchesBranch(policy.merge.long_lived, pull.base)) return null
  if (stack) return awaitingParent(c)
  if (!finished) return null
  const { base } = pull
  const obstacle = finishedObstacle(base, finished.number, finished.at)
  if (isReleased(obstacle, c)) return null
  return {
    ...fail('author', {
      code: 'base-finished',
      base,
      number: finished.number,
      into: finished.into,
    }),
    obstacles: [obstacle],
  }
}

/** Landing a member of one of GitHub's stacks lands those below it too. */
export function awaitingStack({ snapshot, ledger, override }: GateContext): GateResult | null {
  if (snapshot.pull.below === 'unknown' && !override) return wait('owner', { code: 'stack-unread' })
  const numbers = ledger.base?.unclearedBelow ?? []
  return numbers.length > 0 ? wait('machine', { code: 'stack-not-cleared', numbers }) : null
}

export function hasDependencies({ policy, snapshot, ledger }: GateContext): boolean {
  if (!policy.merge.depends_on) return false
  const { numbers, unreadable } = readDependsOn(snapshot.description.text, snapshot.pull.url)
  return numbers.length > 0 || !!unreadable || !!ledger.base?.heldBelow?.[0]
}

export function awaitingDependencies({ policy, snapshot, ledger }: GateContext): GateResult | null {
  if (!policy.merge.depends_on) return null
  const { description, pull, dependencies = [] } = snapshot
  const { numbers: named, unreadable } = readDependsOn(description.text, pull.url)
  if (unreadable) return fail('author', { code: 'dependency-unreadable', text: unreadable })

  const stateOf = (number: number): Dependency['state'] =>
    dependencies.find((one) => one.number === number)?.state ?? 'unknown'
  const inState = (state: Dependency['state']): number[] =>
    named.filter((number) => stateOf(number) === state)
  for (const state of ['missing', 'closed', 'cycle', 'elsewhere'] as const) {
    const numbers = inState(state)
    if (numbers.length > 0) return fail('author', { code: `dependency-${state}`, numbers })
  }
  if (inState('unknown').length > 0)
    return fail('author', { code: 'dependencies-too-many', max: MAX_DEPENDENCIES })
  const open = inState('open')
  if (open.length > 0) return wait('machine', { code: 'dependency-open', numbers: open })
  const held = ledger.base?.heldBelow ?? []
  return held.length > 0
    ? wait('machine', { code: 'base-held', base: pull.base, numbers: held })
    : null
}

const MAX_FREEZES_SHOWN = 4

/** The freezes that the gate names, starting with the one that ends last. */
export function shownFreezes({ ledger, now }: GateContext): Freeze[] {
  return (ledger.base?.freezes ?? [])
    .filter(({ expiresAt }) => now < (expiresAt ?? Infinity))
    .sort((a, b) => (b.expiresAt ?? Number.MAX_VALUE) - (a.expiresAt ?? Number.MAX_VALUE))
    .slice(0, MAX_FREEZES_SHOWN)
}

/** An owner's override passes a freeze. */
export function awaitingUnfreeze(c: GateContext): GateResult | null {
  const [freeze, ...others] = shownFreezes(c)
  if (!freeze || c.override) return null
  const { by, via, reason: why, expiresAt } = freeze
  const until = expiresAt === null ? null : iso(expiresAt)
  const api = via === 'api'
  const source = { id: freeze.byId ?? 0, login: by }
  const needsButton = via === 'page' || (!api && !c.trust.liftsOwnByComment(source))
  const button = needsButton && ({ button: true } as const)
  const reason = {
    code: 'frozen',
    base: trunkOf(c.snapshot.pull),
    by,
    why,
    until,
    api,
    ...button,
  } as const
  const notes = others.map(({ by, reason: why }): Reason => ({ code: 'also-frozen', by, why }))
  return {
    ...wait(api ? 'machine' : 'owner', reason),
    notes,
    nextPassAt: expiresAt,
    ownerKnows: true,
  }
}

/** With the train on, a green check would invite a merge by hand, and that voids every run. */
export function awaitingRequest(
  c: GateContext,
  { train }: BaseView,
  { awaitsRequest: left }: Progress,
): GateResult | null {
  if (train !== 'on' || !left) return null
  const { restricted, pull } = c.snapshot
  return wait('owner', {
    code: 'awaiting-merge-request',
    base: pull.base,
    left,
    ownersOnly: !!restricted,
    comment: commentCounts(c, left) && !(restricted && c.trust.ownersNeedButton()),
  })
}
