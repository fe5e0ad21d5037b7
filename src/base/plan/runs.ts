/** Questions about the runs, and the ways in which they end. */
import { type Dropped, isDropped } from '../../core/messages/gates/base.ts'
import type { RunOutcome } from '../../services/base.ts'
import { remember, rest } from './heads.ts'
import {
  type BaseState,
  type Failure,
  type Member,
  type Run,
  readBy,
  runUrl,
  type Train,
  updateEntry,
} from './state.ts'

const RECENT = 10
const MAX_TAMPERED = 3

/** It takes one of the `parallel` places. */
export function isGoing({ phase }: Run): boolean {
  return phase === 'building' || phase === 'testing'
}

/** The members of the run that have yet to land. */
export function membersOf({ members }: Train, run: Run): Member[] {
  return members.slice(0, run.length)
}

export function failuresAt({ failures }: Train, length: number): Failure[] {
  return failures.filter((failure) => failure.length === length)
}

/** The checks that failed on this prefix, and that the run did not see succeed. */
export function unproven(train: Train, length: number, { succeeded = [] }: Run): string[] {
  const failed = new Set(failuresAt(train, length).flatMap(({ names }) => names))
  return [...failed].filter((name) => !succeeded.includes(name))
}

/**
 * A run lands past a shorter one that failed only if it shows that failure to be a flake. A path
 * filter can skip the check that failed, and a later member can hide what an earlier one broke.
 */
export function mayLand(train: Train, run: Run): boolean {
  if (run.phase !== 'passed' || run.length === 0) return false
  // Stopping halfway would leave the base on a tree that nobody tested.
  if (run.begun) return true
  const hasPassed = (length: number): boolean =>
    train.runs.some((one) => one.length === length && one.phase === 'passed')
  return train.failures.every(({ length }) => {
    if (length === 0 || length > run.length) return true
    const failedTwice = failuresAt(train, length).length >= 2 && !hasPassed(length)
    return !failedTwice && unproven(train, length, run).length === 0
  })
}

export function noteEnd(state: BaseState, run: Run, outcome: RunOutcome, now: number): void {
  const members = run.members.map(({ number }) => number)
  const ended = { id: run.id, members, outcome, url: runUrl(state, run.commit), at: now }
  state.recent = [ended, ...state.recent].slice(0, RECENT)
}

/** Forgets the run, so its branch is deleted and later results are ignored. Its failures still count. */
export function endRun(state: BaseState, run: Run, cause: RunOutcome, now: number): void {
  const { train } = state
  train.runs = train.runs.filter(({ id }) => id !== run.id)
  if (state.landing?.run === run.id) state.landing = null
  if (run.phase === 'landed') return
  const isControl = run.members.length === 0
  const hasResult =
    run.phase === 'failed' || run.phase === 'stalled' || (isControl && run.phase === 'passed')
  noteEnd(state, run, hasResult ? (run.phase as RunOutcome) : cause, now)
}

/** Ends one run. The members that no other run holds go back to waiting. */
export function dropRun(state: BaseState, run: Run, cause: RunOutcome, now: number): void {
  endRun(state, run, cause, now)
  releaseUntested(state, { batch: run.id, ending: cause }, now)
}

/** Takes the member at `index` and all behind it off the train, with every run that holds one of them. */
export function cutTrain(state: BaseState, index: number, cause: RunOutcome, now: number): void {
  const { train } = state
  const dropped = train.runs.filter(({ length }) => length > index)
  for (const run of dropped) endRun(state, run, cause, now)
  train.failures = train.failures.filter(({ length }) => length <= index)
  releaseUntested(state, { batch: dropped[0]?.id ?? state.runCount, ending: cause }, now)
}

function releaseUntested(
  state: BaseState,
  why: { batch: number; ending: RunOutcome },
  now: number,
): void {
  const { train } = state
  const tested = Math.max(0, ...[...train.runs, ...train.failures].map(({ length }) => length))
  const dropped: Dropped | undefined = isDropped(why) ? why : undefined
  for (const { number } of train.members.splice(tested)) updateEntry(state, number, { dropped })
  if (tested === 0) {
    for (const control of train.runs) endRun(state, control, why.ending, now)
    train.failures = []
  }
  readBy(state, now, now)
}

/** The members rest, and with them goes every run. */
export function restRun(
  state: BaseState,
  run: Run,
  setback: NonNullable<Run['setback']>,
  cause: RunOutcome,
  now: number,
): void {
  // A control run has no members, and was made for the first.
  rest(state, state.train.members.slice(0, Math.max(run.length, 1)), setback, now)
  cutTrain(state, 0, cause, now)
}

/** The run is built again, unless this keeps happening. */
export function loseBranch(
  state: BaseState,
  run: Run,
  how: 'branch-moved' | 'branch-deleted',
  now: number,
): void {
  const { head } = state.train.members[Math.max(run.length - 1, 0)] as Member
  const tries = (state.heads[head]?.tampered ?? 0) + 1
  // A rest ends every run, so it must not come in the middle of a landing.
  if (
    tries >= MAX_TAMPERED &&
    !state.train.runs.some((one) => one.begun && one.phase === 'passed')
  ) {
    restRun(state, run, { code: 'train-branch-taken', tries }, how, now)
    return
  }
  remember(state, head, { tampered: tries }, now)
  dropRun(state, run, how, now)
}
