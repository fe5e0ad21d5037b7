/** What the result of building a batch does to the state. */
import { passedOnThisBase } from '../../core/inputs/base.ts'
import { matchesName, type Policy } from '../../policy/index.ts'
import { endBatch, loseBranch, mark, rest, stallBatch } from './endings.ts'
import { type BaseState, type Batch, changed, type Member, noteSuccess } from './state.ts'

/** A member that was left out: it conflicts with the base or with an earlier member, or GitHub refused it. */
export type LeftOut = Member & ({ why: 'base' | 'member' } | { why: 'refused'; message: string })

export type Built =
  /** A lone member contains the tip, so its own CI has tested this very tree. */
  | { kind: 'direct'; tree: string }
  | { kind: 'built'; members: Member[]; leftOut: LeftOut[]; commit: string | null }
  | { kind: 'published' }
  | { kind: 'refused'; message: string }
  | { kind: 'branch-moved' | 'branch-deleted' }

/** Whether the batch needs no run of its own, provided that its member contains the tip. */
export function maySkipRun(
  { entries, marks }: BaseState,
  { members: [only, more] }: Batch,
  policy: Policy,
): boolean {
  const entry = only && !more ? entries.get(only.number) : undefined
  if (!entry || !passedOnThisBase(entry) || marks[entry.head]?.failed) return false
  // A job that was skipped on the pull request may run on a push.
  if (entry.idle?.length !== 0) return false
  return policy.merge.train.checks.every((check) =>
    entry.passed.some((name) => matchesName(check, name)),
  )
}

export function afterBuilding(before: BaseState, id: number, built: Built, now: number): BaseState {
  return changed(before, (state) => {
    const { batch } = state
    if (batch?.id === id) apply(state, batch, built, now)
    noteSuccess(state)
  })
}

function apply(state: BaseState, batch: Batch, built: Built, now: number): void {
  switch (built.kind) {
    case 'direct':
      batch.members = batch.members.map((member) => ({ ...member, tree: built.tree }))
      Object.assign(batch, { phase: 'landing', since: now })
      return
    case 'built':
      for (const member of built.leftOut) {
        if (member.why === 'base')
          mark(state, member.head, { setback: { code: 'train-conflict' }, tip: batch.tip }, now)
        if (member.why === 'refused')
          rest(state, member, { code: 'train-refused', message: member.message }, now)
      }
      if (built.commit)
        Object.assign(batch, {
          phase: 'testing',
          since: now,
          members: built.members,
          commit: built.commit,
        })
      else endBatch(state, built.leftOut[0]?.why === 'refused' ? 'refused' : 'conflict', now)
      return
    case 'published':
      batch.published = true
      return
    case 'refused':
      stallBatch(state, batch, { code: 'train-refused', message: built.message }, now)
      return
    default:
      loseBranch(state, batch, built.kind, now)
  }
}
