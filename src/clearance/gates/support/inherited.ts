import type { GateContext } from '../../context.ts'
import { isMachine } from '../../findings/withdrawal.ts'
import { inheritedObstacle, originsOf } from '../../inheritance/inherited.ts'
import type { Leftover } from '../../inputs/facts.ts'
import type { Reason } from '../../messages/gates/index.ts'
import { fail, type GateResult } from './result.ts'

type Kind = Exclude<Leftover['kind'], 'round'>

/** A gate's own result, failed if obstacles of its kind were inherited from another pull request. */
export function withInherited(c: GateContext, kind: Kind, own: GateResult): GateResult {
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
