/** What the train remembers of each head. A setback keeps a head off the train: it was blamed, or it rests. */
import type { Setback } from '../../core/messages/gates/base.ts'
import { pauseAfter } from '../../util/retry.ts'
import { DAY } from '../../util/time.ts'
import { type BaseState, type Entry, type HeadRecord, type Member, updateEntry } from './state.ts'

const KEPT_FOR = 30 * DAY
const MAX_HEADS = 500

export function remember(
  state: BaseState,
  head: string,
  fields: Partial<HeadRecord>,
  now: number,
): void {
  const isNew = !state.heads[head]
  state.heads[head] = { ...state.heads[head], ...fields, at: now }
  if (!isNew) return
  const kept = Object.entries(state.heads)
    .filter(([, { at }]) => now < at + KEPT_FOR)
    .sort(([, a], [, b]) => b.at - a.at)
  state.heads = Object.fromEntries(kept.slice(0, MAX_HEADS))
}

export function clearSetback(state: BaseState, head: string): void {
  const { setback, until, tip, ownerKnows, ...rest } = state.heads[head] as HeadRecord
  state.heads[head] = rest
}

/** Blames nobody. They rest, and come back at the end of the line. Only the first calls an owner. */
export function rest(state: BaseState, members: Member[], setback: Setback, now: number): void {
  for (const [index, { number, head }] of members.entries()) {
    const stalls = (state.heads[head]?.stalls ?? 0) + 1
    const until = now + pauseAfter('stall', stalls)
    remember(state, head, { setback, until, stalls, tampered: 0, ownerKnows: index > 0 }, now)
    updateEntry(state, number, { since: now })
  }
}

/** An outsider can leave a run at will, for example as a draft, and must not spoil one after another. */
export function restIfOutsider(state: BaseState, entry: Entry | undefined, now: number): void {
  if (entry?.outsider) rest(state, [entry], { code: 'train-left' }, now)
}

/** A rest ends at its time, and a conflict when the base moves. Blame ends only with a push or a `retry`. */
export function endSetbacks(state: BaseState, baseTip: string, now: number): void {
  for (const [head, { setback, until, tip }] of Object.entries(state.heads)) {
    if (!setback || setback.code === 'train-failed') continue
    if (until === undefined ? tip !== baseTip : now >= until) clearSetback(state, head)
  }
}
