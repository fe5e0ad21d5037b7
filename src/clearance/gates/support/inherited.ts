import type { GateContext } from '../../context.ts'
import { inheritedObstacle, originsOf } from '../../inheritance/inherited.ts'
import type { Leftover } from '../../inputs/facts.ts'
import type { Reason } from '../../messages/gates/index.ts'
import { fail, type GateResult } from './result.ts'

/** A gate's own result, failed if obstacles of its kind were inherited from a closed pull request. */
export function withInherited(
  c: GateContext,
  kind: Exclude<Leftover['kind'], 'round'>,
  own: GateResult,
): GateResult {
  const leftovers = c.inherited.standing.filter((leftover) => leftover.kind === kind)
  if (!leftovers[0]) return own
  const reason: Reason = {
    code: `inherited-${kind}`,
    origins: originsOf(leftovers),
    obstacles: leftovers.map(({ name }) => name),
    by: leftovers[0].source.login,
  }
  const actor = kind === 'changes' || kind === 'finding' ? 'reviewer' : 'owner'
  return {
    ...own,
    ...(own.status === 'fail'
      ? { notes: [...(own.notes ?? []), reason] }
      : { ...fail(actor, reason), notes: [], unwaivable: false }),
    escalates: own.escalates || kind === 'hold',
    obstacles: [...(own.obstacles ?? []), ...leftovers.map(inheritedObstacle)],
  }
}
