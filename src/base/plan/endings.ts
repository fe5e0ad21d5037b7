/** How a batch ends, and what that means for its members. */

import type { Setback } from '../../core/messages/gates/base.ts'
import type { BatchOutcome } from '../../services/base.ts'
import { pauseAfter } from '../../util/retry.ts'
import { DAY } from '../../util/time.ts'
import {
  type BaseState,
  type Batch,
  type Entry,
  type HeadRecord,
  type Member,
  readBy,
  runUrl,
  updateEntry,
} from './state.ts'

const RECENT = 10
const MARKS_KEPT = 30 * DAY
const MAX_MARKS = 500
const MAX_TAMPERED = 3

export function unlanded({ members, landed }: Batch): Member[] {
  return members.slice(landed)
}

export function endBatch(state: BaseState, outcome: BatchOutcome, now: number): void {
  const { batch } = state
  if (!batch) return
  state.batch = null
  readBy(state, now, now)
  if (batch.id === 0 || batch.phase === 'boarding') return
  const members = batch.members.map(({ number }) => number)
  state.recent = [
    { id: batch.id, members, outcome, url: runUrl(state, batch.commit), at: now },
    ...state.recent,
  ].slice(0, RECENT)
  if (
    outcome === 'landed' ||
    outcome === 'stalled' ||
    outcome === 'refused' ||
    outcome === 'conflict'
  )
    return
  for (const { number } of unlanded(batch))
    updateEntry(state, number, { dropped: { batch: batch.id, ending: outcome } })
}

export function mark(
  state: BaseState,
  head: string,
  fields: Partial<HeadRecord>,
  now: number,
): void {
  const kept = Object.entries({
    ...state.marks,
    [head]: { ...state.marks[head], ...fields, at: now },
  })
    .filter(([, { at }]) => now < at + MARKS_KEPT)
    .sort(([, a], [, b]) => b.at - a.at)
  state.marks = Object.fromEntries(kept.slice(0, MAX_MARKS))
}

export function clearSetback(state: BaseState, head: string): void {
  const { setback: _, until: __, tip: ___, ...rest } = state.marks[head] as HeadRecord
  state.marks[head] = rest
}

function halve(state: BaseState, { id, members }: Batch): void {
  members.forEach(({ number }, index) => {
    updateEntry(state, number, { group: `${id}${index < members.length / 2 ? 'a' : 'b'}` })
  })
}

/** `own` are the failing checks that do not fail on the base's tip too. */
export function failBatch(
  state: BaseState,
  batch: Batch,
  names: string[],
  own: string[],
  now: number,
): void {
  const url = runUrl(state, batch.commit)
  const setback: Setback = own[0]
    ? { code: 'train-failed', names: own, url }
    : { code: 'train-base-fails', names, url }
  for (const { number, head } of batch.members) {
    mark(
      state,
      head,
      { failed: true, ...(batch.members.length === 1 && { setback, tip: batch.tip }) },
      now,
    )
    if (own.length === 0) updateEntry(state, number, { lateAt: batch.tip })
  }
  halve(state, batch)
  endBatch(state, 'failed', now)
}

/** Blames nobody. It rests, and comes back at the end of the line. */
export function rest(
  state: BaseState,
  { number, head }: Member,
  setback: Setback,
  now: number,
): void {
  const stalls = state.marks[head]?.stalls ?? 0
  const until = now + pauseAfter('stall', stalls + 1)
  mark(state, head, { setback, until, stalls: stalls + 1, tampered: 0 }, now)
  updateEntry(state, number, { since: now })
}

/** An outsider can leave a batch at will, for example as a draft, and must not spoil one after another. */
export function restIfOutsider(state: BaseState, entry: Entry | undefined, now: number): void {
  if (entry?.outsider && state.batch?.id) rest(state, entry, { code: 'train-left' }, now)
}

/** The halves come back apart, in case one member is what makes CI hang. */
export function stallBatch(state: BaseState, batch: Batch, setback: Setback, now: number): void {
  for (const member of unlanded(batch)) rest(state, member, setback, now)
  if (setback.code === 'train-timeout' || setback.code === 'train-cancelled') halve(state, batch)
  endBatch(state, setback.code === 'train-refused' ? 'refused' : 'stalled', now)
}

/** The batch is built again, unless this keeps happening. */
export function loseBranch(
  state: BaseState,
  batch: Batch,
  how: 'branch-moved' | 'branch-deleted',
  now: number,
): void {
  for (const member of unlanded(batch)) {
    const tampered = (state.marks[member.head]?.tampered ?? 0) + 1
    if (tampered < MAX_TAMPERED) mark(state, member.head, { tampered }, now)
    else rest(state, member, { code: 'train-branch-taken', tries: tampered }, now)
  }
  endBatch(state, how, now)
}
