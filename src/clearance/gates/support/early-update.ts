/**
 * `merge.update_early`: decides whether a branch that is behind may be updated while it awaits
 * review. Each update starts CI, and may start a bot's review, so it is rationed.
 */
import { earliest } from '../../../util/time.ts'
import type { GateContext } from '../../context.ts'
import { factsOf } from '../../inputs/facts.ts'
import type { Progress } from './define.ts'
import type { Plan } from './plan.ts'

const MIN_INTERVAL = 30 * 60_000
const FIRST_LOOK = 10 * 60_000
/** After this many, nobody is about to review. The count starts again with the author's next push. */
const MAX_EARLY_UPDATES = 3

export function earlyUpdate(
  c: GateContext,
  { holding, ciPassed }: Progress,
): Partial<Pick<Plan, 'updateEarly' | 'nextPassAt'>> {
  const { policy, snapshot, heads, trust, now } = c
  if (!policy.merge.update_early || policy.mode !== 'merge' || snapshot.pull.fork) return {}
  const waits = [...holding.values()]
  const awaitsReviewer = waits.every(
    ({ status, actor }) => status === 'wait' && actor === 'reviewer',
  )
  if (!ciPassed || waits.length === 0 || !awaitsReviewer) return {}

  // A push can cancel a bot's review, or make its answer ambiguous.
  const busy = c.bots.filter(({ deadline, answered }) => deadline && !answered)
  if (busy[0]) return { nextPassAt: earliest(busy.map(({ deadline }) => deadline)) }

  const early = factsOf(c.ledger.facts, 'update').filter((fact) => fact.early)
  const pushedAt = heads.all.findLast(({ by }) => !by || !trust.isUs(by))?.at ?? 0
  const used = early.filter(({ at }) => at >= pushedAt).length
  if (used >= MAX_EARLY_UPDATES || early.some(({ from }) => from === heads.current.sha)) return {}
  // No webhook says that a branch has fallen behind, so Clearhead looks, less and less often.
  if (snapshot.pull.mergeable !== 'behind')
    return { nextPassAt: now + Math.max(FIRST_LOOK, Math.round((now - heads.current.at) / 2)) }
  const dueAt = Math.max(0, ...early.map(({ at }) => at + MIN_INTERVAL))
  return now < dueAt ? { nextPassAt: dueAt } : { updateEarly: true }
}
