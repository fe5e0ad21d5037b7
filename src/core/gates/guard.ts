/** A person must approve a pull request that changes what judges it, and is asked last. */

import type { GateContext } from '../context.ts'
import { filesAreComplete } from '../lane.ts'
import type { GuardedSummary } from '../messages/gates/guard.ts'
import type { Reason } from '../messages/gates/index.ts'
import { defineGate, type GateResult, off, type Progress, pass, wait } from './gate.ts'
import { mergeableGate } from './mergeable.ts'
import { hasPerson } from './person.ts'

export const guardGate = defineGate({
  id: 'guard',
  passesWhen:
    'The pull request does not change what judges it, such as its tests or CI. Otherwise, a person has approved this head.',
  // Before `mergeable`, so that no branch takes a turn to update while it waits for a person.
  order: 115,
  override: 'waives',
  needs: { wait: 'approval', fail: 'approval' },
  present: ({ snapshot }) => snapshot.guard !== undefined,
  judge,
})

/** How many changes a reason names. The status lists the others. */
const NAMED = 2
/** How long after a push GitHub may yet say who made it, which decides whether a waiver applies. */
const WAIT_FOR_PUSHER = 120_000

function judge(c: GateContext, progress: Progress): GateResult {
  const result = standing(c)
  if (result.status !== 'wait') return result
  const noted = wait('machine', { code: 'guard-noted', ...summaryOf(c) })
  const unwaivable = !hasPerson(c)
  const others = [...progress.holding.values()].map(({ actor }) => actor)
  if (others.includes('author') || others.includes('machine') || branchHasWork(c, progress))
    return { ...noted, unwaivable }
  const nextPassAt = c.heads.current.at + WAIT_FOR_PUSHER
  if ((c.pusherUnknown || c.policy.scoped.pusherUnknown) && c.now < nextPassAt)
    return { ...noted, unwaivable, nextPassAt }
  // A reviewer who is awaited anyway may be that person.
  const actor = others.includes('reviewer') ? 'reviewer' : 'owner'
  return { ...result, actor, unwaivable }
}

/** The gate's answer, apart from whose turn it is. */
function standing(c: GateContext): GateResult {
  const { policy, snapshot, approvalsByPerson } = c
  const { guard, pull, files } = snapshot
  const head = c.heads.current.sha
  if (!policy.guard.enabled) return off({ code: 'guard-off' })
  const judged = !!guard && filesAreComplete(pull, files)
  if (judged && guard.total === 0) return pass({ code: 'guard-clear' })
  if (judged && c.routine) return pass({ code: 'guard-routine-update' })
  const waiver = policy.scoped.waived.guard
  if (waiver) return pass({ code: 'scope-waives', ...waiver })
  const by = approvalsByPerson[0]?.by.login
  return by
    ? pass({ code: 'guard-approved', by, head, ...summaryOf(c) })
    : wait('owner', { code: 'guard-needs-person', head, ...summaryOf(c) })
}

/** Why the guard needs a person. Null if it needs none, or one has approved this head. */
export function awaitingGuard(c: GateContext): Reason | null {
  const { status, reason } = standing(c)
  return c.snapshot.guard !== undefined && status === 'wait' ? reason : null
}

function summaryOf({ snapshot: { guard, pull, files } }: GateContext): GuardedSummary {
  const guarded = (guard?.changes ?? []).slice(0, NAMED).map(({ path, text }) => ({ path, text }))
  const unjudged = filesAreComplete(pull, files)
    ? null
    : { listed: files.length, counted: pull.changedFiles }
  return { guarded, total: guard?.total ?? 0, unjudged }
}

/** The push that ends a conflict would undo the approval. */
function branchHasWork(c: GateContext, progress: Progress): boolean {
  if (c.snapshot.pull.merged) return false
  const { actor, reason } = mergeableGate.judge(c, progress)
  // Each later merge into the base makes mergeability unknown again, and must not withdraw the question.
  const isNew = c.now < c.heads.current.at + WAIT_FOR_PUSHER
  return actor === 'author' || (isNew && reason.code === 'mergeability-unknown')
}
