/** The branch must have no conflict, and be as current as its rules demand. */

import type { GateContext } from '../context.ts'
import { awaitingDependencies, awaitingUnfreeze, finishedBase } from './support/base-order.ts'
import { defineGate, type Progress } from './support/define.ts'
import { earlyUpdate } from './support/early-update.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

export const mergeableGate = defineGate({
  id: 'mergeable',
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
  if (pull.mergeable === 'conflict') return fail('author', { code: 'conflict', base })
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
  const early = wouldMerge ? earlyUpdate(c, progress) : {}
  if (pull.mergeable !== 'behind') return { ...pass({ code: 'no-conflict' }), ...early }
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
