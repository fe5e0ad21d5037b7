/** Lands the members of a run that passed, one at a time. Without the train, it gives each pull request its turn. */
import { MINUTE } from '../../util/time.ts'
import { rest, restIfOutsider } from './heads.ts'
import { entriesOn, mayGo, nextInTurn } from './line.ts'
import type { Reading } from './reading.ts'
import { cutTrain, dropRun, endRun, mayLand, membersOf, noteEnd } from './runs.ts'
import {
  type BaseState,
  type Entry,
  type Landing,
  type Member,
  type MergeCall,
  type Run,
  readBy,
  updateEntry,
} from './state.ts'

/** How long a member may take to report, and to land. */
const TO_REPORT = 5 * MINUTE
const TO_LAND = { train: 10 * MINUTE, turn: 2 * MINUTE }
const TO_SETTLE_CALL = 20 * MINUTE
const EARLIER_TIPS = 5

/** The longest run whose members may land now. */
export function runToLand(state: BaseState, now: number): Run | undefined {
  const { train } = state
  const stopped = entriesOn(state).findIndex((entry) => !mayGo(state, entry, now))
  return train.runs
    .filter((run) => mayLand(train, run) && (stopped < 0 || run.length <= stopped))
    .sort((a, b) => b.length - a.length)[0]
}

export function beginLanding(state: BaseState, now: number): void {
  if (state.known?.train !== 'on') {
    const next = nextInTurn(state, now)
    if (!next) return
    const members = [{ number: next.number, head: next.head }]
    state.landing = { run: 0, phase: 'landing', since: now, members }
    return
  }
  const run = runToLand(state, now)
  if (!run) return
  const members = membersOf(state.train, run)
  state.landing = { run: run.id, phase: 'rereading', since: now, members }
  state.boarding = null
}

export function advanceLanding(state: BaseState, landing: Landing, now: number): void {
  const { train, entries } = state
  const run = train.runs.find(({ id }) => id === landing.run)
  const stopped = landing.members.some(
    ({ number }) => !mayGo(state, entries.get(number) as Entry, now),
  )
  if (stopped || (run && !mayLand(train, run))) {
    state.landing = null
    // A run that passed waits out a freeze. A member that needed none starts afresh.
    if (run && !run.commit) dropRun(state, run, 'interrupted', now)
  } else if (landing.phase === 'rereading') {
    if (!awaitReports(state, landing.since, now))
      Object.assign(landing, { phase: 'landing', since: now })
  } else if (now > landing.since + TO_LAND[run ? 'train' : 'turn']) {
    const first = landing.members[0] as Member
    if (run) rest(state, [first], { code: 'train-not-landed' }, now)
    else updateEntry(state, first.number, { since: now, late: { tip: state.tip.sha, turn: 0 } })
    endEverything(state, 'interrupted', now)
  }
}

export function endEverything(
  state: BaseState,
  cause: 'interrupted' | 'base-moved' | 'other-tree',
  now: number,
): void {
  Object.assign(state, { landing: null, boarding: null })
  cutTrain(state, 0, cause, now)
}

/** Those whose last report is older than the request for one. */
export function unanswered({ landing, boarding, entries }: BaseState): number[] {
  const asking = landing?.phase === 'rereading' ? landing : boarding
  if (!asking) return []
  // A report from just before boarding is as good as a new one, and saves each member a pass.
  const since = asking.since - (asking === boarding ? 5000 : 0)
  return asking.members.flatMap(({ number }) =>
    (entries.get(number)?.readAt ?? Infinity) < since ? number : [],
  )
}

/** Gives whether a report is missing. One who never answers leaves the line, until it next reports. */
export function awaitReports(state: BaseState, since: number, now: number): boolean {
  const missing = unanswered(state)
  if (now > since + MINUTE) state.wakes.push(...missing)
  if (missing.length > 0 && now > since + TO_REPORT) {
    state.boarding = null
    for (const number of missing) {
      restIfOutsider(state, state.entries.get(number), now)
      state.entries.delete(number)
      const index = state.train.members.findIndex((member) => member.number === number)
      if (index >= 0) cutTrain(state, index, 'member-changed', now)
    }
  }
  return missing.length > 0
}

/** The pull request should have said by now which commit its merge made. */
export function isOverdue(call: MergeCall, now: number): boolean {
  return !call.merged?.commit && now > call.at + MINUTE
}

/** Compares the tree that a merge left with the one that was built for that point. */
export function settleCall(state: BaseState, call: MergeCall, reading: Reading, now: number): void {
  const { number, head, expected } = call
  if (reading.landed?.of === head) {
    call.merged = { commit: reading.landed.sha }
    state.entries.delete(number)
  }
  const { merged } = call
  const commit =
    merged && (merged.commit ?? (reading.tip.sha === call.tip ? null : reading.tip.sha))
  const found = [reading.tip, reading.landed].find((one) => one && one.sha === commit)?.tree
  if (!commit || (expected && !found)) {
    if (isOverdue(call, now) && !merged) state.wakes.push(number)
    if (now < call.at + TO_SETTLE_CALL) return
    state.call = null
    endEverything(state, 'interrupted', now)
    return
  }
  state.call = null
  const earlier = [...state.tip.earlier, call.tip].slice(-EARLIER_TIPS)
  state.tip = { sha: commit, earlier, since: now }
  if (!expected || !found) {
    state.landing = null
    return
  }
  const batch = call.run
  state.news.push({ kind: 'landing', number, batch, sha: head, commit, expected, found })
  Object.assign(state, { untestedTip: commit, moves: null })
  if (found !== expected) endEverything(state, 'other-tree', now)
  else if (state.train.members[0]?.head === head) noteLanded(state, call, now)
}

/** The first member is now part of the base, so every prefix is one shorter and tests the same tree. */
function noteLanded(state: BaseState, call: MergeCall, now: number): void {
  const { train } = state
  // It may have changed the concurrency group.
  if (train.members.shift()?.alone) state.oneAtATimeUntil = 0
  for (const prefix of [...train.runs, ...train.failures]) prefix.length--
  train.failures = train.failures.filter(({ length }) => length > 0)
  state.landing?.members.shift()
  if (state.landing) state.landing.since = now

  for (const run of train.runs) {
    const passed = run.phase === 'passed' && run.length === 0
    if (passed) state.untestedTip = null
    if (run.id === call.run) run.begun = true
    if (run.length > 0) continue
    // GitHub merged a head that did not contain the base's tip, so no rule requires branches to be up to date.
    if (passed && run.commit && run.members.length === 1) state.strictUntil = 0
    if (passed && run.id === call.run && train.members.length > 0) {
      // It stays as evidence of what the tip passed, in case the next member fails.
      noteEnd(state, run, 'landed', now)
      run.phase = 'landed'
      state.landing = null
    } else endRun(state, run, passed ? 'landed' : 'overtaken', now)
  }
  if (!state.landing) readBy(state, now, now)
}
