/** What the calls of pull requests, commands and webhooks do to the state. */

import type { BaseEvent, BaseReport } from '../../services/base.ts'
import { pauseAfter } from '../../util/retry.ts'
import { DAY } from '../../util/time.ts'
import { clearSetback, endBatch, mark, restIfOutsider, unlanded } from './endings.ts'
import { departure, isFrozen, noteUpdateWish } from './line.ts'
import { type BaseState, type Batch, changed, type Entry, readBy, updateEntry } from './state.ts'
import { isKnown, permitHolder, unanswered, unreadViewKey, viewKeysOf } from './view.ts'

/** Webhooks come in bursts, and run ahead of GitHub's API. */
const COLLECTED_FOR = 1000
/** However many join a line that stands still, they cause one read in this time. */
const STANDSTILL_TRUSTED = 10_000
const MAX_UNSHOWN = 20
/** How old the base's health may be when a pull request asks to land. */
const HEALTH_TO_LAND = 5000

export function afterReport(before: BaseState, report: BaseReport, now: number): BaseState {
  const { number, policy } = report
  return changed(before, (state) => {
    noteUpdateWish(state, report, now)
    noteEntry(state, report, now)
    noteCall(state, report, now)
    if (report.behind && report.usesLine) state.strictUntil = now + DAY
    checkMember(state, number, before.entries.get(number), now)

    const known = isKnown(state, policy, now)
    const { batch } = state
    const entry = state.entries.get(number)
    const leavesAt = batch ? null : departure(state, now)
    if (leavesAt !== null) readBy(state, leavesAt, now)
    // An empty line is not watched, so the freeze that stops a newcomer may be over.
    else if (!batch && joins(before.entries.get(number), entry))
      readBy(state, (state.known?.at ?? 0) + STANDSTILL_TRUSTED, now)
    notePolicy(state, policy, now)
    // Two reads of the policy that disagree must not chase each other.
    const pause = pauseAfter('restart', Math.max(state.policyDoubts, 1))
    if (report.usesLine && !known) readBy(state, (state.known?.at ?? 0) + pause, now)
    if (batch && entry && needsRead(state, batch, report, now)) readBy(state, now, now)
    // A pass that began before the batch asked for a report is no answer, so its member must still be woken.
    if (entry && report.waiter !== 'unchanged' && !unanswered(state).includes(number)) {
      const told = known ? viewKeysOf(state, now).get(number) : unreadViewKey(state)
      updateEntry(state, number, { told })
    }
  })
}

function notePolicy(state: BaseState, policy: string, now: number): void {
  const { known } = state
  if (!known) return
  if (known.policy === policy) state.policyDoubts = 0
  else {
    if (state.policyDoubtAt <= known.at) state.policyDoubts++
    state.policyDoubtAt = now
  }
}

function joins(earlier: Entry | undefined, entry: Entry | undefined): boolean {
  return !!entry?.lands && !(earlier?.lands && earlier.head === entry.head)
}

function noteEntry(
  { entries }: BaseState,
  { number, head, waiter, readAt }: BaseReport,
  now: number,
): void {
  const earlier = entries.get(number)
  const same = earlier?.head === head ? earlier : undefined
  if (waiter === 'unchanged' && same) return
  if (!waiter || waiter === 'unchanged') return void entries.delete(number)
  const { group, lateAt, dropped, told } = same ?? {}
  entries.set(number, {
    ...waiter,
    number,
    head,
    readAt,
    since: same?.since ?? now,
    group,
    lateAt,
    dropped,
    told,
  })
}

function noteCall(
  state: BaseState,
  { number, head, tip, policy, call, merged }: BaseReport,
  now: number,
): void {
  const { batch } = state
  // The outcome of a merge by hand names the setback that it went around.
  if (merged && !state.marks[head]?.setback) delete state.marks[head]
  if (state.call?.number === number && !state.call.merged) {
    if (merged) state.call.merged = merged
    else if (!call) state.call = null
    if (merged || (!call && batch?.phase !== 'landing')) readBy(state, now, now)
  }
  const mayLand = permitHolder(state, now)?.number === number && batch?.tip === tip
  if (call !== 'begins' || !batch || !mayLand || !isKnown(state, policy, now)) return
  if (restsOnOldHealth(state, batch, number, now)) {
    // This voids the permit until the next read.
    state.doubtAt = now
    batch.reread = true
    readBy(state, now, now)
    return
  }
  delete batch.reread
  state.call = { number, head, tip, batch: batch.id, at: now, expected: unlanded(batch)[0]?.tree }
}

/**
 * The webhook for a failure may have been lost since the last read. A read that followed the request
 * to land will do even if it is older, or nothing could land while GitHub is slow.
 */
function restsOnOldHealth(
  { known, entries }: BaseState,
  batch: Batch,
  number: number,
  now: number,
): boolean {
  // A red base stops neither a train nor an override.
  if (!known?.pauses || batch.id > 0 || entries.get(number)?.overridden) return false
  return !batch.reread && now > known.at + HEALTH_TO_LAND
}

/** Results rest on every member that has yet to land, so they go when one of those changes. */
function checkMember(
  state: BaseState,
  number: number,
  earlier: Entry | undefined,
  now: number,
): void {
  const { batch, call, entries } = state
  const member = batch && unlanded(batch).find((one) => one.number === number)
  if (!member || (call?.number === number && call.merged)) return
  const entry = entries.get(number)
  const mustBeAlone = batch.phase === 'boarding' && batch.members.length > 1 && entry?.alone
  const stays = entry?.head === member.head && entry.lands && (batch.id === 0 || entry.mayRide)
  if (!stays && batch.phase !== 'boarding') restIfOutsider(state, earlier, now)
  if (!stays || mustBeAlone) endBatch(state, 'member-changed', now)
}

function needsRead(
  state: BaseState,
  batch: Batch,
  { number, tip, waiter }: BaseReport,
  now: number,
): boolean {
  if (waiter === 'unchanged') return false
  if (waiter?.overridden && isFrozen(state, now) && batch.phase !== 'landing') return true
  if (batch.phase === 'boarding' || batch.phase === 'rereading')
    return unanswered(state).length === 0
  if (batch.phase !== 'landing' || state.call || unlanded(batch)[0]?.number !== number) return false
  return tip !== batch.tip || !permitHolder(state, now)
}

/** A command that is run again ends no later setback. */
export function afterRetry(before: BaseState, head: string, key: string, now: number): BaseState {
  const { setback, retriedBy } = before.marks[head] ?? {}
  if (!setback || retriedBy === key) return before
  return changed(before, (state) => {
    clearSetback(state, head)
    mark(state, head, { retriedBy: key }, now)
    readBy(state, now, now)
  })
}

export function afterEvent(
  before: BaseState,
  { about, failed, onlyAt }: BaseEvent,
  now: number,
): BaseState {
  const { known, batch, entries } = before
  if (onlyAt && onlyAt !== known?.tip && onlyAt !== batch?.commit) return before
  // The first read may be under way.
  const mayPause = known ? known.pauses : before.readAt !== null
  const watches = mayPause || batch || (known?.train === 'on' && entries.size > 0)
  if (!watches && about !== 'deletion' && !(about === 'freeze' && entries.size > 0)) return before
  return changed(before, (state) => {
    if (about === 'failure') state.doubtAt = now
    if (failed && mayPause)
      state.unshown = [...state.unshown, { ...failed, at: now }].slice(-MAX_UNSHOWN)
    readBy(state, now + COLLECTED_FOR, now)
  })
}
