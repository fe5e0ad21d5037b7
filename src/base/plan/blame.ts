/**
 * Decides what failures mean. The search ends at the first member: whatever passes ahead of a culprit
 * lands, so the culprit comes to the front. The prefix before it is then the base's tip.
 */
import type { Setback } from '../../core/messages/gates/base.ts'
import { pauseAfter } from '../../util/retry.ts'
import { MINUTE } from '../../util/time.ts'
import { remember, rest } from './heads.ts'
import { isLate, lineOf } from './line.ts'
import type { Reading } from './reading.ts'
import { failingOnTip } from './results.ts'
import { cutTrain, failuresAt, isGoing, mayLand, restRun } from './runs.ts'
import {
  type BaseState,
  type Failure,
  type Member,
  type Run,
  type Train,
  updateEntry,
} from './state.ts'

/** If so many tries settle nothing, the member rests. */
const MAX_TRIES = 5

/** The shortest prefix that has failed, and that no passing run is about to land. */
export interface Suspect {
  length: number
  tries: Failure[]
  last: Failure
}

export function suspectOf(train: Train): Suspect | null {
  const landable = train.runs.filter((run) => mayLand(train, run))
  const proven = Math.max(0, ...landable.map(({ length }) => length))
  const length = Math.min(
    ...train.failures.flatMap(({ length }) => (length > proven ? length : [])),
  )
  const tries = failuresAt(train, length)
  const last = tries.at(-1)
  return last ? { length, tries, last } : null
}

/** Whether a run of the tip alone began after the first try, is recent, and has passed what failed or still may. */
export function isControlFor(
  { tries, last }: Suspect,
  run: Run,
  timeout: number,
  now: number,
): boolean {
  const { length, phase, since, endedAt = 0, succeeded = [] } = run
  if (length > 0 || !tries.some(({ from }) => from < since)) return false
  if (isGoing(run)) return true
  return (
    (phase === 'passed' || phase === 'landed') &&
    tries.some(({ from, at }) => from < since && at <= endedAt) &&
    now <= Math.max(endedAt, last.at) + timeout &&
    last.from <= endedAt + timeout &&
    (last.names.length === 0 || last.names.some((name) => succeeded.includes(name)))
  )
}

export function drawConclusions(state: BaseState, reading: Reading, now: number): void {
  const { train } = state
  if (train.runs.some((run) => mayLand(train, run))) return
  const suspect = suspectOf(train)
  if (suspect && isOutage(state, suspect, reading)) pauseLine(state, reading, now)
  else if (suspect?.length === 1 && suspect.tries.length >= 2)
    judgeFirst(state, suspect, reading, now)

  // A longer run may yet start the check that this one lacks.
  const stalled = train.runs.findLast(({ phase, length }) => phase === 'stalled' && length > 0)
  if (stalled?.setback && !train.runs.some(isGoing))
    restRun(state, stalled, stalled.setback, 'stalled', now)
}

/** The tip fails with nobody on it. One failure may be a flake, unless the base's own CI agrees. */
function isOutage(state: BaseState, { length, tries }: Suspect, reading: Reading): boolean {
  const controls = failuresAt(state.train, 0)
  if (tries.length < 2 || controls.length === 0) return false
  if (controls.some(({ kind }) => kind === 'timeout')) return true
  return length === 1 && (controls.length >= 2 || baseAgrees(state, reading))
}

function baseAgrees({ train, health }: BaseState, reading: Reading): boolean {
  const red = [...failingOnTip(reading), ...Object.keys(health.failing)]
  return failuresAt(train, 0).some(({ names }) => names.some((name) => red.includes(name)))
}

/** Those who failed go behind the others, and take turns at the front, since any one may be the fix. */
function pauseLine(state: BaseState, reading: Reading, now: number): void {
  const { train, outage, entries, tip } = state
  const { names, url } = failuresAt(train, 0).at(-1) as Failure
  const failed = train.members.slice(0, Math.max(...train.failures.map(({ length }) => length)))
  const count = (outage?.count ?? 0) + 1
  for (const [index, { number }] of failed.entries()) {
    const turn = index === 0 ? count : (entries.get(number)?.late?.turn ?? 0)
    updateEntry(state, number, { late: { tip: tip.sha, turn } })
  }
  const holdsFix = train.runs.some(({ phase, length }) => phase === 'passed' && length > 0)
  // No wait mends a red base, so those who have not had a try go at once.
  const mayBeFix = baseAgrees(state, reading) && lineOf(state).some((one) => !isLate(state, one))
  const until = holdsFix || mayBeFix ? now : now + pauseAfter('outage', count)
  const caller = outage?.caller ?? (failed[0] as Member).number
  state.outage = { names, url, count, at: now, until, caller }
  cutTrain(state, 0, 'interrupted', now)
}

function judgeFirst(state: BaseState, suspect: Suspect, reading: Reading, now: number): void {
  const { train } = state
  const { tries, last } = suspect
  const first = train.members[0] as Member
  const minutes = reading.rules.policy.merge.train.timeout_minutes
  const names = ownFailures(train, suspect, minutes * MINUTE, now)
  const noControl = train.runs.some(({ length, phase }) => length === 0 && phase === 'stalled')
  if (!names && !noControl && tries.length < MAX_TRIES) return

  const { url } = last
  const unfinished = tries.findLast(({ kind }) => kind !== 'failed')
  if (unfinished && tries.filter(({ kind }) => kind === 'failed').length < 2) {
    const about = { names: unfinished.names, url: unfinished.url }
    const setback: Setback =
      unfinished.kind === 'timeout'
        ? { code: 'train-timeout', ...about, minutes }
        : { code: 'train-cancelled', ...about }
    rest(state, [first], setback, now)
  } else if (names)
    remember(state, first.head, { setback: { code: 'train-failed', names, url } }, now)
  else rest(state, [first], { code: 'train-unproven', names: last.names, url }, now)
  if (names) state.outage = null
  cutTrain(state, 0, 'member-failed', now)
}

/**
 * The checks that only the first member can have broken, or null if that is not shown.
 * The tip must pass between two of the member's tries, since no one outage explains that.
 */
function ownFailures(
  train: Train,
  suspect: Suspect,
  timeout: number,
  now: number,
): string[] | null {
  const { names } = suspect.last
  for (const run of train.runs.filter((one) => one.length === 0 && !isGoing(one))) {
    const passed = names.filter((name) => run.succeeded?.includes(name))
    const failedAfter = suspect.tries.some(({ from }) => from >= run.since)
    if (failedAfter && isControlFor(suspect, run, timeout, now)) return passed
    // The members ahead changed nothing that starts these checks, so an empty commit would not either.
    if (run.phase === 'landed' && run.commit && passed.length === 0 && names.length > 0)
      return names
  }
  return null
}
