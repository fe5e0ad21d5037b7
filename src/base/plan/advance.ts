/** Moves the train on, given a new read of GitHub. */
import { short } from '../../text/words.ts'
import { MINUTE } from '../../util/time.ts'
import { drawConclusions } from './blame.ts'
import { endSetbacks } from './heads.ts'
import { advanceLanding, awaitReports, beginLanding, endEverything, settleCall } from './landing.ts'
import { demandsOf, lineOf } from './line.ts'
import { type NextRun, nextRun, placeToMakeWay, runsAlone } from './next-run.ts'
import { noteResults } from './outcomes.ts'
import { API_LAG, noteReading, type Reading } from './reading.ts'
import { cutTrain } from './runs.ts'
import { nextReadAt } from './schedule.ts'
import { type BaseState, changed, type Entry, NO_DEMANDS, noteSuccess, type Run } from './state.ts'

/** Nobody joins a run unless one of their last reports is newer than this. */
const REPORT_TRUSTED = MINUTE
const MOVERS_NAMED = 3

export function afterReading(before: BaseState, reading: Reading, now: number): BaseState {
  return changed(before, (state) => {
    noteReading(state, reading, now)
    endSetbacks(state, reading.tip.sha, now)
    if (state.call) settleCall(state, state.call, reading, now)
    if (!state.call && followTip(state, reading, now)) advance(state, reading, now)
    noteSuccess(state)
    // What arrived during the read may not be in it.
    const asked = before.askedAt >= reading.at ? before.readAt : null
    state.readAt = nextReadAt(state, asked, now)
  })
}

/** Gives false while GitHub's API still shows the base as it was before a landing. */
function followTip(state: BaseState, { tip }: Reading, now: number): boolean {
  const { sha, earlier, since } = state.tip
  if (tip.sha === sha) return true
  const lags = earlier.includes(tip.sha) && now < since + API_LAG
  if (lags && state.known?.train === 'on') return false
  const [first] = state.train.members
  if (first) {
    const pusher = state.pushers.findLast((one) => one.sha === tip.sha)?.login
    const what = tip.pull ? `#${tip.pull}` : short(tip.sha)
    const by = [...(state.moves?.by ?? []), pusher ? `${pusher} (${what})` : what]
    const count = (state.moves?.count ?? 0) + 1
    const known = state.moves && state.entries.has(state.moves.caller)
    const caller = known ? (state.moves?.caller as number) : first.number
    state.moves = { count, by: by.slice(-MOVERS_NAMED), caller }
  }
  if (first || state.landing) endEverything(state, 'base-moved', now)
  state.tip = { sha: tip.sha, earlier: [], since: now }
  return true
}

function advance(state: BaseState, reading: Reading, now: number): void {
  const onTrain = state.known?.train === 'on'
  const switched = onTrain ? state.landing?.run === 0 : state.train.members[0] || state.boarding
  if (switched) endEverything(state, 'interrupted', now)
  if (lineOf(state).length === 0) Object.assign(state, { outage: null, moves: null })

  noteResults(state, reading, now)
  if (state.landing) advanceLanding(state, state.landing, now)
  if (!state.landing) beginLanding(state, now)
  if (state.landing || !onTrain) return

  drawConclusions(state, reading, now)
  const place = placeToMakeWay(state, now)
  if (place !== null) cutTrain(state, place, 'made-way', now)
  const next = nextRun(state, now)
  const due = next && next.at <= now ? next : null
  if (!due?.joining[0]) state.boarding = null
  if (!due) return
  const joining = due.joining[0] ? board(state, due.joining, now) : []
  if (joining) beginRun(state, { ...due, joining }, now)
}

/** Their code is about to run with secrets, so each is asked whether it is still cleared. Null until all have said so. */
function board(state: BaseState, wanted: Entry[], now: number): Entry[] | null {
  const wasAsked = ({ head }: Entry): boolean =>
    !!state.boarding?.members.some((member) => member.head === head)
  // Those who came later wait for the next run, or a steady stream would keep this one from leaving.
  const newcomer = wanted.findIndex((entry) => !wasAsked(entry))
  const joining = newcomer > 0 ? wanted.slice(0, newcomer) : wanted
  const since = newcomer === 0 ? now : (state.boarding?.since ?? now)
  const boarding = { since, members: joining.map(({ number, head }) => ({ number, head })) }
  state.boarding = boarding
  if (awaitReports(state, since, now)) return null
  if (joining.every(({ readAt }) => now > readAt + REPORT_TRUSTED)) {
    boarding.since = now
    return null
  }
  state.boarding = null
  return joining
}

function beginRun(state: BaseState, { length, joining, asks }: NextRun, now: number): void {
  const { train } = state
  for (const entry of joining) {
    const { number, head } = entry
    train.members.push({ number, head, ...(runsAlone(state, entry, now) && { alone: true }) })
  }
  const members = train.members.slice(0, length + joining.length)
  const run: Run = {
    id: ++state.runCount,
    length: members.length,
    members: members.map(({ number, head }) => ({ number, head })),
    phase: 'building',
    since: now,
    demands: NO_DEMANDS,
    ...(asks && { asks }),
  }
  train.runs.push({ ...run, demands: demandsOf(state, run) })
  state.lastRunAt = now
}
