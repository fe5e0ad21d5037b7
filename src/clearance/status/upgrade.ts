/** The first release stored statuses and gates without `code` and `actor`. */
import type { Gate, Status } from '../decision.ts'
import { awaitsApproval } from '../gates/registry.ts'
import { passes } from '../gates/support/result.ts'
import { actorOf } from './actor.ts'

const UNKNOWN = 'unknown'

export function upgradeGate(gate: Gate): Gate {
  if (gate.code) return gate
  const actor = passes(gate) ? null : gate.status === 'fail' ? 'author' : 'machine'
  return { ...gate, code: UNKNOWN, actor }
}

/** The actors are guessed from the state, until the pull request's next pass gives the real ones. */
export function upgradeStatus(status: Status): Status {
  if (status.actor !== undefined) return status
  const gates = status.gates.map((gate) =>
    awaitsApproval(gate) ? { ...upgradeGate(gate), actor: 'reviewer' as const } : upgradeGate(gate),
  )
  const actor = actorOf(status.state, gates, status.auto_merge.eligible ? 'machine' : 'owner')
  return { ...status, gates, auto_merge: { ...status.auto_merge, code: UNKNOWN }, actor }
}
