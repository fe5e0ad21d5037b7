/** The branch must have no conflict, and be as current as its rules demand. */

import { earliest } from '../../util/time.ts'
import type { GateContext } from '../context.ts'
import { hidesUndoing } from '../heads/heads.ts'
import { factsOf } from '../inputs/facts.ts'
import { awaitingDependencies, awaitingUnfreeze, finishedBase } from './base-order.ts'
import { defineGate, fail, type GateResult, type Plan, type Progress, pass, wait } from './gate.ts'
import { awaitingRestack } from './stack.ts'

export const mergeableGate = defineGate({
  id: 'mergeable',
  passesWhen:
    'GitHub reports no conflict, and the branch is up to date if the branch rules require that. After its parent in a stack has merged, the branch has followed.',
  order: 120,
  override: 'ignores',
  needs: {
    wait: 'current-branch',
    fail: 'current-branch',
    'mergeability-unknown': 'mergeability',
    'awaiting-update-turn': 'update-turn',
  },
  afterMerge: 'moot',
  judgesChange: false,
  transient: true,
  judge,
})

function judge(c: GateContext, progress: Progress): GateResult {
  const {
    snapshot: { pull },
    policy,
  } = c
  const { holding, wouldMerge } = progress
  const { base } = pull
  const restack = awaitingRestack(c)
  if (restack) return restack
  if (pull.mergeable === 'conflict') return fail('author', { code: 'conflict', base })
  if (pull.state === 'open' && hidesUndoing(c.ledger.facts, c.heads))
    return fail('author', { code: 'undoes-base', base })
  // A merge queue builds on the current base itself.
  if (pull.queue === 'entered' || pull.state === 'merged') return pass({ code: 'no-conflict' })
  if (pull.mergeable === 'unknown') {
    // GitHub works this out anew after each merge into the base, which must not set back all the others.
    return {
      ...wait('machine', { code: 'mergeability-unknown' }),
      lagging: true,
      pausesSettling: true,
    }
  }
  if (pull.queue !== 'none') return pass({ code: 'no-conflict' })
  const early = wouldMerge && pull.below === null ? earlyUpdate(c, progress) : {}
  if (pull.mergeable !== 'behind') return { ...pass({ code: 'no-conflict' }), ...early }
  if (pull.below !== null) return fail('author', { code: 'stack-behind', base })
  const updates = policy.merge.update_branch || policy.merge.update_early
  if (!updates || !wouldMerge) return fail('author', { code: 'behind', base })
  const number = c.ledger.base?.view?.updater ?? pull.number
  return {
    ...wait(
      'machine',
      number === pull.number
        ? { code: 'awaiting-update', base }
        : { code: 'awaiting-update-turn', base, number },
    ),
    ...early,
    // An update that cannot be followed by the merge would only keep the turn from others.
    updateBranch:
      holding.size === 0 && !(finishedBase(c) ?? awaitingDependencies(c) ?? awaitingUnfreeze(c)),
  }
}

// `merge.update_early`: decides whether a branch that is behind may be updated while it awaits
// review. Each update starts CI, and may start a bot's review, so it is rationed.

const MIN_INTERVAL = 30 * 60_000
const FIRST_LOOK = 10 * 60_000
/** After this many, nobody is about to review. The count starts again with the author's next push. */
const MAX_EARLY_UPDATES = 3

function earlyUpdate(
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
