/** Moves the batch on, given a new read of GitHub. */

import { trainBranch } from '../../github/base/names.ts'
import { MINUTE } from '../../util/time.ts'
import {
  clearSetback,
  endBatch,
  failBatch,
  loseBranch,
  mark,
  rest,
  restIfOutsider,
  stallBatch,
  unlanded,
} from './endings.ts'
import { departure, lineOf, mayGo, nextMembers } from './line.ts'
import { noteReading, type Reading } from './reading.ts'
import { judgeTrain, onTip, type Verdict } from './results.ts'
import { API_LAG, nextReadAt } from './schedule.ts'
import {
  type BaseState,
  type Batch,
  changed,
  type Entry,
  type MergeCall,
  noteSuccess,
  runUrl,
  updateEntry,
} from './state.ts'
import { unanswered } from './view.ts'

/** How long a member may take to report, and to land. */
const TO_REPORT = 5 * MINUTE
const TO_LAND = { train: 10 * MINUTE, turn: 2 * MINUTE }
const TO_SETTLE_CALL = 20 * MINUTE
/** No batch is built unless its last report is newer than this. */
const REPORT_TRUSTED = MINUTE

export function afterReading(before: BaseState, reading: Reading, now: number): BaseState {
  return changed(before, (state) => {
    noteReading(state, reading, now)
    reviewSetbacks(state, reading, now)
    if (state.call) settleCall(state, state.call, reading, now)
    if (state.batch && !state.call) advance(state, state.batch, reading, now)
    if (!state.batch && !state.call) begin(state, reading, now)
    noteSuccess(state)
    // What arrived during the read may not be in it.
    const asked = before.askedAt >= reading.at ? before.readAt : null
    state.readAt = nextReadAt(state, asked, now)
  })
}

function reviewSetbacks(state: BaseState, reading: Reading, now: number): void {
  for (const [head, { setback, until, tip }] of Object.entries(state.marks)) {
    if (!setback) continue
    const sameTip = tip === reading.tip.sha
    if (setback.code === 'train-failed' || setback.code === 'train-base-fails') {
      const { own, running } = blameFor(state, setback.names, reading)
      if (setback.code === 'train-base-fails' && (!sameTip || (own[0] && !running)))
        clearSetback(state, head)
      if (setback.code === 'train-failed' && sameTip && own.length === 0)
        mark(state, head, { setback: { ...setback, code: 'train-base-fails' } }, now)
    } else if (until === undefined ? !sameTip : now >= until) clearSetback(state, head)
  }
}

/** `own` are those of the failing checks that the base's tip does not fail. */
function blameFor(
  state: BaseState,
  names: string[],
  { tip, base, rules }: Reading,
): { own: string[]; running: boolean } {
  const { failing, running } = onTip(tip, base, names, rules)
  const failsThere = (name: string): boolean =>
    failing.includes(name) || Object.hasOwn(state.health.failing, name)
  return { own: names.filter((name) => !failsThere(name)), running }
}

/** The pull request should have said by now which commit its merge made. */
export function isOverdue(call: MergeCall, now: number): boolean {
  return !call.merged?.commit && now > call.at + MINUTE
}

/** Compares the tree that a landing left with the one that was built for that point. */
function settleCall(state: BaseState, call: MergeCall, reading: Reading, now: number): void {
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
    endBatch(state, 'interrupted', now)
    return
  }
  state.call = null
  if (expected && found)
    state.news.push({
      kind: 'landing',
      number,
      batch: call.batch,
      sha: head,
      commit,
      expected,
      found,
    })
  const { batch } = state
  if (batch?.id !== call.batch || unlanded(batch)[0]?.number !== number) return
  // GitHub merged a head that did not contain the base's tip, so no rule requires branches to be up to date.
  if (batch.commit && batch.members.length === 1) state.strictUntil = 0
  Object.assign(batch, { landed: batch.landed + 1, before: batch.tip, tip: commit, since: now })
  if (expected && found !== expected) endBatch(state, 'other-tree', now)
  else if (unlanded(batch).length === 0) endBatch(state, 'landed', now)
}

function advance(state: BaseState, batch: Batch, reading: Reading, now: number): void {
  const members = unlanded(batch).map(({ number }) => state.entries.get(number) as Entry)
  const onTrain = state.known?.train === 'on'
  const stopped = members.some((entry) => !mayGo(state, entry, now))
  // A tested batch waits out a freeze, unless an override needs the way.
  const inTheWay = lineOf(state).some((entry) => entry.overridden)
  // One that is still being built at the next read was cut off by a restart or an error.
  const cutOff = batch.phase === 'building' || onTrain !== batch.id > 0
  if (cutOff || (stopped && (inTheWay || !batch.commit))) {
    endBatch(state, 'interrupted', now)
    return
  }

  if (batch.phase === 'boarding') {
    if (awaitReports(state, batch, now)) return
    // The members' reports have grown old. Their code is about to run with secrets, so they are asked again.
    if (members.every(({ readAt }) => now > readAt + REPORT_TRUSTED)) {
      batch.since = now
      return
    }
    Object.assign(batch, { phase: 'building', since: now, tip: reading.tip.sha })
    return
  }
  if (reading.tip.sha !== batch.tip) {
    const lags = reading.tip.sha === batch.before && now < batch.since + API_LAG
    if (!lags) endBatch(state, 'base-moved', now)
    return
  }
  if (batch.commit && !stillPasses(state, batch, members, reading, now)) return

  if (stopped) Object.assign(batch, { phase: 'passed' })
  else if (batch.phase === 'testing' || batch.phase === 'passed')
    Object.assign(batch, { phase: 'rereading', since: now })
  else if (batch.phase === 'rereading') {
    if (!awaitReports(state, batch, now)) Object.assign(batch, { phase: 'landing', since: now })
  } else if (now > batch.since + TO_LAND[onTrain ? 'train' : 'turn']) {
    const [{ number, head }] = members as [Entry]
    if (onTrain) rest(state, { number, head }, { code: 'train-not-landed' }, now)
    else updateEntry(state, number, { since: now, lateAt: batch.tip })
    endBatch(state, 'interrupted', now)
  }
}

/** Gives whether a report is missing. A member that never answers leaves the line, until it next reports. */
function awaitReports(state: BaseState, batch: Batch, now: number): boolean {
  const missing = unanswered(state)
  if (now > batch.since + MINUTE) state.wakes.push(...missing)
  if (missing.length > 0 && now > batch.since + TO_REPORT) {
    for (const number of missing) {
      restIfOutsider(state, state.entries.get(number), now)
      state.entries.delete(number)
    }
    endBatch(state, 'member-changed', now)
  }
  return missing.length > 0
}

/** Every read judges the train's commit again, because its branch can move and its checks can be run again. */
function stillPasses(
  state: BaseState,
  batch: Batch,
  members: Entry[],
  reading: Reading,
  now: number,
): boolean {
  const { train, rules, base } = reading
  if (train?.commit !== batch.commit || !train) return false
  const age = batch.phase === 'testing' ? now - batch.since : Infinity
  if (train.at !== batch.commit) {
    if (train.at) loseBranch(state, batch, 'branch-moved', now)
    else if (age < API_LAG) return false
    else if (batch.published) loseBranch(state, batch, 'branch-deleted', now)
    else endBatch(state, 'interrupted', now)
    return false
  }
  batch.published = true
  const verdict: Verdict = train.ci
    ? judgeTrain(train.ci, trainBranch(base, batch.id), members, rules, age)
    : { state: 'awaited', names: [], silent: true }
  if (verdict.state === 'passed') return true
  if (batch.landed > 0) endBatch(state, 'interrupted', now)
  else if (batch.phase === 'testing') notPassed(state, batch, verdict, reading, now)
  else Object.assign(batch, { phase: 'testing', since: now })
  return false
}

function notPassed(
  state: BaseState,
  batch: Batch,
  verdict: Exclude<Verdict, { state: 'passed' }>,
  reading: Reading,
  now: number,
): void {
  const minutes = reading.rules.policy.merge.train.timeout_minutes
  const overdue = now >= batch.since + minutes * MINUTE
  const { names } = verdict
  const url = runUrl(state, batch.commit)
  if (verdict.state === 'failed') {
    const { own, running } = blameFor(state, names, reading)
    // The base's own run may yet show that a lone member is not to blame.
    if (running && own[0] && batch.members.length === 1 && !overdue) return
    failBatch(state, batch, names, own, now)
  } else if (verdict.state !== 'awaited') {
    stallBatch(state, batch, { code: `train-${verdict.state}`, names, url }, now)
  } else if (overdue) {
    stallBatch(
      state,
      batch,
      { code: verdict.silent ? 'train-silent' : 'train-timeout', names, minutes, url },
      now,
    )
  }
}

function begin(state: BaseState, reading: Reading, now: number): void {
  if ((departure(state, now) ?? Infinity) > now) return
  const members = nextMembers(state, now).map(({ number, head }) => ({ number, head }))
  const about = { members, landed: 0, tip: reading.tip.sha, since: now }
  if (state.known?.train !== 'on') state.batch = { ...about, id: 0, phase: 'landing' }
  else {
    state.batch = { ...about, id: ++state.batches, phase: 'boarding' }
    if (unanswered(state).length === 0) advance(state, state.batch, reading, now)
  }
}
