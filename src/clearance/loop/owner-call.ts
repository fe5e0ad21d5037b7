/** Names the occasion on which an owner is needed, so that they are told of it once. */
import type { GateContext } from '../context.ts'
import type { OwnerCall } from '../gates/support/plan.ts'
import type { GateResult } from '../gates/support/result.ts'

/** `result` is of the gate that needs the owner. A cleared pull request has none, but has `mergeCode`. */
export function ownerCall(
  { heads, trust }: GateContext,
  result: GateResult | undefined,
  mergeCode: string,
): OwnerCall {
  const [notice] = result?.notices ?? []
  const obstacles = (result?.obstacles ?? []).map(({ key }) => key).sort()
  // An outsider can push as often as they like, so their pushes are no new occasion.
  const head = trust.authorIsOutsider ? '' : heads.current.sha
  const occasion = result?.escalates && obstacles[0] ? obstacles.join() : head
  return {
    key: notice?.key ?? `${result?.reason.code ?? mergeCode}:${occasion}`,
    announced: !!notice,
  }
}
