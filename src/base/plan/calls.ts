/** What the calls of pull requests, commands and webhooks do to the state. */

import type { BaseEvent, BaseReport } from '../../services/base.ts'
import { pauseAfter } from '../../util/retry.ts'
import { DAY } from '../../util/time.ts'
import { clearSetback, remember, restIfOutsider } from './heads.ts'
import { unanswered } from './landing.ts'
import { isLate, noteUpdateWish } from './line.ts'
import { cutTrain } from './runs.ts'
import { nextStepAt } from './schedule.ts'
import { type BaseState, changed, type Entry, type Landing, readBy, updateEntry } from './state.ts'
import { isKnown, permitHolder, unreadViewKey, viewKeysOf } from './view.ts'

/** Webhooks come in bursts, and run ahead of GitHub's API. */
const COLLECTED_FOR = 1000
/** However many join a line that stands still, they cause one read in this time. */
const STANDSTILL_TRUSTED = 10_000
const MAX_UNSHOWN = 20
const MAX_PUSHERS = 5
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
    const isIdle = !state.landing && !state.boarding && state.train.members.length === 0
    const entry = state.entries.get(number)
    const leavesAt = nextStepAt(state, now)
    if (leavesAt !== null) readBy(state, leavesAt, now)
    // An empty line is not watched, so the freeze that stops a newcomer may be over.
    else if (isIdle && joins(before.entries.get(number), entry))
      readBy(state, (state.known?.at ?? 0) + STANDSTILL_TRUSTED, now)
    notePolicy(state, policy, now)
    // Two reads of the policy that disagree must not chase each other.
    const pause = pauseAfter('restart', Math.max(state.policyDoubts, 1))
    if (report.usesLine && !known) readBy(state, (state.known?.at ?? 0) + pause, now)
    if (needsRead(state, report, now)) readBy(state, now, now)
    // A pass that began before the train asked for a report is no answer, so its member must still be woken.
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
  const { late, behind, dropped, told } = same ?? {}
  entries.set(number, {
    ...waiter,
    number,
    head,
    readAt,
    since: same?.since ?? now,
    late,
    behind,
    dropped,
    told,
  })
}

function noteCall(
  state: BaseState,
  { number, head, tip, policy, call, merged }: BaseReport,
  now: number,
): void {
  const { landing } = state
  // The outcome of a merge by hand names the setback that it went around.
  if (merged && !state.heads[head]?.setback) delete state.heads[head]
  if (state.call?.number === number && !state.call.merged) {
    if (merged) state.call.merged = merged
    else if (!call) state.call = null
    if (merged || (!call && landing?.phase !== 'landing')) readBy(state, now, now)
  }
  const mayLand = permitHolder(state, now)?.number === number && state.tip.sha === tip
  if (call !== 'begins' || !landing || !mayLand || !isKnown(state, policy, now)) return
  if (restsOnOldHealth(state, landing, number, now)) {
    // This voids the permit until the next read.
    state.doubtAt = now
    landing.reread = true
    readBy(state, now, now)
    return
  }
  delete landing.reread
  state.call = { number, head, tip, run: landing.run, at: now, expected: landing.members[0]?.tree }
}

/**
 * The webhook for a failure may have been lost since the last read. A read that followed the request
 * to land will do even if it is older, or nothing could land while GitHub is slow.
 */
function restsOnOldHealth(
  { known, entries }: BaseState,
  landing: Landing,
  number: number,
  now: number,
): boolean {
  // A red base stops neither a train nor an override.
  if (!known?.pauses || landing.run > 0 || entries.get(number)?.overridden) return false
  return !landing.reread && now > known.at + HEALTH_TO_LAND
}

/** A run rests on each of its members that has yet to land, so it goes when one of those changes. */
function checkMember(
  state: BaseState,
  number: number,
  earlier: Entry | undefined,
  now: number,
): void {
  const { landing, train, call, entries } = state
  if (call?.number === number && call.merged) return
  const entry = entries.get(number)
  const turn = landing?.run === 0 ? landing.members[0] : undefined
  if (turn?.number === number && !(entry?.head === turn.head && entry.lands)) {
    state.landing = null
    readBy(state, now, now)
  }
  const index = train.members.findIndex((member) => member.number === number)
  if (index < 0) return
  if (entry && entry.head === train.members[index]?.head && entry.lands && entry.mayRide) return
  restIfOutsider(state, earlier, now)
  cutTrain(state, index, 'member-changed', now)
}

function needsRead(state: BaseState, { number, tip, waiter }: BaseReport, now: number): boolean {
  const { landing, boarding, call } = state
  if (waiter === 'unchanged') return false
  if (boarding || landing?.phase === 'rereading') return unanswered(state).length === 0
  if (call || landing?.members[0]?.number !== number) return false
  return tip !== state.tip.sha || !permitHolder(state, now)
}

/** Ends the head's setback, or the pause of an outage. A command that is run again ends no later one. */
export function afterRetry(before: BaseState, head: string, key: string, now: number): BaseState {
  const { setback, retriedBy } = before.heads[head] ?? {}
  const paused =
    !!before.outage &&
    [...before.entries.values()].some((entry) => entry.head === head && isLate(before, entry))
  if ((!setback && !paused) || retriedBy === key) return before
  return changed(before, (state) => {
    if (setback) clearSetback(state, head)
    if (paused && state.outage) state.outage.until = now
    remember(state, head, { retriedBy: key }, now)
    readBy(state, now, now)
  })
}

export function afterEvent(
  before: BaseState,
  { about, failed, onlyAt, pushed }: BaseEvent,
  now: number,
): BaseState {
  const { known, landing, train, entries } = before
  const ours = [known?.tip, ...train.runs.map(({ commit }) => commit)]
  if (onlyAt && !ours.includes(onlyAt)) return before
  // The first read may be under way.
  const mayPause = known ? known.pauses : before.readAt !== null
  const watches = mayPause || landing || (known?.train === 'on' && entries.size > 0)
  if (!watches && about !== 'deletion' && !(about === 'freeze' && entries.size > 0)) return before
  return changed(before, (state) => {
    if (about === 'failure') state.doubtAt = now
    if (failed && mayPause)
      state.unshown = [...state.unshown, { ...failed, at: now }].slice(-MAX_UNSHOWN)
    if (pushed) state.pushers = [...state.pushers, pushed].slice(-MAX_PUSHERS)
    readBy(state, now + COLLECTED_FOR, now)
  })
}
