/**
 * Takes a stacked pull request to the trunk: it waits for its parent, follows it to its base, and gets
 * a new head there. The `base` gate judges the first two steps, and the `mergeable` gate the last.
 */

import type { GateContext } from '../context.ts'
import { MAX_STACK_DEPTH } from '../inputs/base.ts'
import { type FactOf, factsOf } from '../inputs/facts.ts'
import { isReleased, type Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { fail, type GateResult, wait } from './gate.ts'

/** GitHub rebases the rest of one of its own stacks within this time of moving a base. */
export const RESTACKS_WITHIN = 120_000
/** GitHub updates a branch after answering. */
export const UPDATE_LAG = 60_000
const MAX_UPDATES = 3
/** A run that begins in the same second as a change of base counts as old. */
const AFTER_RETARGET = 2000

/** Null unless it has a parent that holds it. A draft parent is still collecting work, and holds nothing. */
export function awaitingParent(c: GateContext): GateResult | null {
  const { stack, pull } = c.snapshot
  if (!stack) return null
  const { parent, fault, branch } = stack
  const { number, into, state, endedAt = 0 } = parent
  const { base } = pull
  if (fault && fault !== 'too-deep')
    return fail('author', { code: 'stack-loop', numbers: fault.loop })
  if (state === 'draft') return null
  if (state === 'open') {
    if (fault) return wait('machine', { code: 'stack-too-deep', max: MAX_STACK_DEPTH })
    return wait('machine', { code: 'parent-open', base, number })
  }

  const obstacle = finishedObstacle(base, number, endedAt)
  if (isReleased(obstacle, c)) return null
  const obstacles = [obstacle]
  if (state === 'closed')
    return { ...fail('author', { code: 'parent-closed', base, number, into }), obstacles }

  const refusal = refusalOf(c, 'retarget')
  // Someone who points it back at that branch has a reason.
  const undone = c.snapshot.events.some(
    (event) => event.kind === 'retargeted' && event.from === base && c.trust.isUs(event.by),
  )
  if (c.policy.mode === 'merge' && !refusal && !undone)
    return { ...wait('machine', { code: 'awaiting-retarget', number, into }), retarget: into }
  const reason = { code: 'parent-merged', base, number, into, branch } as const
  return { ...fail('author', reason), notes: notesOn(refusal), obstacles }
}

export function finishedObstacle(base: string, number: number, at: number): Obstacle {
  return { key: `finished:${base}:${number}`, at, name: { code: 'finished-base', base } }
}

/**
 * Null unless the parent has merged, the base has followed it, and the branch has yet to.
 *
 * After a squash, Git no longer knows that the branch and the base share the parent's work. Suppose that
 * the parent added a file and the child deleted it. A merge of the two keeps the file, with no conflict.
 */
export function awaitingRestack(c: GateContext): GateResult | null {
  const { snapshot, ledger, heads } = c
  const { pull } = snapshot
  const move = factsOf(ledger.facts, 'restack').find(({ at }) => at === heads.retargetedAt)
  const number = move?.landed[0]
  if (!move || !number || pull.state !== 'open') return null
  const { fork, branch, from, squashed } = move
  const about = { base: pull.base, number, fork, branch }

  if (pull.head !== from) {
    const results = factsOf(ledger.facts, 'restacked').filter(({ movedAt }) => movedAt === move.at)
    const result = results.find(({ to }) => to === pull.head)
    if (result?.unmoved) {
      const head = pull.below === null && results.find(({ own, same }) => own && !same)?.to
      const reason: Reason = head
        ? { code: 'restack-over-update', ...about, sha: from, head }
        : { code: 'restack-needed', ...about }
      return restackBy(fail('author', reason))
    }
    const spoilt = squashed && pull.below === null && result?.own && !result.same
    return spoilt
      ? restackBy(fail('author', { code: 'restack-differs', ...about, sha: from }))
      : null
  }
  if (pull.mergeable === 'conflict')
    return squashed ? restackBy(fail('author', { code: 'restack-conflict', ...about })) : null
  const automatic = pull.below === null ? ownUpdate(c, move) : gitHubsRebase(c, move)
  if (automatic) return restackBy(automatic)
  const notes = notesOn(refusalOf(c, 'update'))
  return squashed
    ? restackBy({ ...fail('author', { code: 'restack-needed', ...about }), notes })
    : null
}

function restackBy(result: GateResult): GateResult {
  return { ...result, awaitsNewHead: true }
}

function ownUpdate(c: GateContext, { at, from }: FactOf<'restack'>): GateResult | null {
  const { policy, snapshot, ledger, now } = c
  if (policy.mode !== 'merge' || refusalOf(c, 'update')) return null
  const asked = factsOf(ledger.facts, 'update').filter((one) => one.from === from && one.at >= at)
  const dueAt = Math.max(at + AFTER_RETARGET, ...asked.map((one) => one.at + UPDATE_LAG))
  const waits = wait('machine', { code: 'awaiting-restack', base: snapshot.pull.base })
  if (now < dueAt) return { ...waits, nextPassAt: dueAt, lagging: asked.length > 0 }
  return asked.length < MAX_UPDATES ? { ...waits, restack: true } : null
}

function gitHubsRebase(
  { snapshot, now }: GateContext,
  { at }: FactOf<'restack'>,
): GateResult | null {
  const nextPassAt = at + RESTACKS_WITHIN
  const reason = { code: 'awaiting-github-restack', base: snapshot.pull.base } as const
  return now < nextPassAt ? { ...wait('machine', reason), nextPassAt } : null
}

type Refusal = FactOf<'restack-refusal'>

function refusalOf({ ledger, snapshot: { pull } }: GateContext, step: Refusal['step']) {
  return factsOf(ledger.facts, 'restack-refusal').find(
    (one) => one.step === step && one.sha === pull.head && one.base === pull.base,
  )
}

function notesOn(refusal: Refusal | undefined): GateResult['notes'] {
  return refusal ? [{ code: 'restack-refused', message: refusal.message }] : []
}
