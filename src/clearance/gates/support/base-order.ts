/** What keeps a pull request from its base whatever its own state: its dependencies, and a freeze. */
import { readDependsOn } from '../../../text/dependencies.ts'
import { iso } from '../../../text/words.ts'
import { MAX_DEPENDENCIES } from '../../base/uses.ts'
import type { GateContext } from '../../context.ts'
import type { Dependency } from '../../inputs/base.ts'
import { fail, type GateResult, wait } from './result.ts'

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
  for (const state of ['missing', 'closed', 'cycle'] as const) {
    const numbers = inState(state)
    if (numbers.length > 0) return fail('author', { code: `dependency-${state}`, numbers })
  }
  if (inState('unknown').length > 0)
    return fail('author', { code: 'dependencies-too-many', max: MAX_DEPENDENCIES })
  const open = inState('open')
  if (open[0]) return wait('machine', { code: 'dependency-open', numbers: open })
  const held = ledger.base?.heldBelow ?? []
  return held[0] ? wait('machine', { code: 'base-held', base: pull.base, numbers: held }) : null
}

/** An owner's override passes a freeze. Of several freezes, it shows the one that ends last. */
export function awaitingUnfreeze({
  ledger,
  snapshot,
  override,
  now,
}: GateContext): GateResult | null {
  const [freeze] = (ledger.base?.freezes ?? [])
    .filter(({ expiresAt }) => now < (expiresAt ?? Infinity))
    .sort((a, b) => (b.expiresAt ?? Number.MAX_VALUE) - (a.expiresAt ?? Number.MAX_VALUE))
  if (!freeze || override) return null
  const { by, via, reason: why, expiresAt } = freeze
  const until = expiresAt === null ? null : iso(expiresAt)
  const api = via === 'api'
  const button = via === 'page' && ({ button: true } as const)
  const reason = {
    code: 'frozen',
    base: snapshot.pull.base,
    by,
    why,
    until,
    api,
    ...button,
  } as const
  return { ...wait(api ? 'machine' : 'owner', reason), nextPassAt: expiresAt, ownerKnows: true }
}
