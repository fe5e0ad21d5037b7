/** Chooses the next run: a second try first, then the search for the first prefix that fails, then more members. */
import { isControlFor, type Suspect, suspectOf } from './blame.ts'
import { entriesOn, isFrozen, isUrgent, mayBoard, mayGo, waitingOf } from './line.ts'
import { failuresAt, isGoing } from './runs.ts'
import type { BaseState, Entry, Failure, Run, Train } from './state.ts'

/** Newcomers wait for company until nobody has joined for this long, or the first has waited the most. */
const QUIET = 3000
const LONGEST_GATHERING = 15_000

export interface NextRun {
  /** When it may begin. */
  at: number
  /** How many of the train's members it tests, before those who join. */
  length: number
  joining: Entry[]
  /** Of a control run: the checks that it is to try. */
  asks?: string[]
}

export function placesOf({ known, oneAtATimeUntil }: BaseState, now: number): number {
  return now < oneAtATimeUntil ? 1 : (known?.parallel ?? 1)
}

export function nextRun(state: BaseState, now: number): NextRun | null {
  const { train } = state
  if (train.runs.filter(isGoing).length >= placesOf(state, now)) return null
  if (!entriesOn(state).every((entry) => mayGo(state, entry, now))) return null
  const suspect = suspectOf(train)
  const length = suspect && nextTry(state, suspect, now)
  if (suspect && length !== null)
    return { at: now, length, joining: [], ...(length === 0 && { asks: suspect.last.names }) }
  return isOpenEnded(train) ? longerRun(state, now) : null
}

/** The length of the prefix that says most about a failure. 0 is a control run of the tip alone. */
function nextTry(state: BaseState, suspect: Suspect, now: number): number | null {
  const { train, known } = state
  const { length, tries, last } = suspect
  const again = train.runs.filter((run) => run.length === length && run.phase !== 'failed')
  const control = train.runs.findLast((run) => isControlFor(suspect, run, known?.timeout ?? 0, now))
  const noControl = train.runs.some((run) => run.length === 0 && run.phase === 'stalled')
  const isReal = isCorroborated(train, suspect)

  // Searching a hung CI would take hours, so there the tip is tried at once. If that fails, CI is not hung.
  const mayHang = last.kind === 'timeout' && failuresAt(train, 0).length === 0
  if (!control && !noControl && (length === 1 || mayHang)) {
    // Starting it with the second try saves those who wait a whole run.
    const hurries = placesOf(state, now) > 1 && train.members.length > 1 && again.length === 0
    // Blame needs a try after the control run, so the second can wait to be that one.
    const defers = isReal && again.length === 0 && failuresAt(train, 0).length === 0
    if (tries.length >= 2 || hurries || defers) return 0
  }
  if (tries.length < 2 && again.length === 0 && (length === 1 || !isReal)) return length
  if (length === 1 && control) {
    const starts = [...tries.map(({ from }) => from), ...again.map(({ since }) => since)]
    const stalled = again.some(({ phase }) => phase === 'stalled')
    if (!stalled && starts.every((start) => start < control.since)) return 1
  }
  // Shorter runs that began before the latest failure will narrow the search soon, at no further cost.
  const narrows = (run: Run): boolean =>
    isGoing(run) && run.length > 0 && run.length < length && run.since < last.at
  return train.runs.some(narrows) ? null : middleOfWidestGap(train, length)
}

/** Longer prefixes have failed the same check twice, so this failure is unlikely to be a flake. */
function isCorroborated({ failures }: Train, { length, last }: Suspect): boolean {
  const agrees = (one: Failure): boolean =>
    one.length > length &&
    one.kind === 'failed' &&
    one.names.some((name) => last.names.includes(name))
  return last.kind === 'failed' && failures.filter(agrees).length >= 2
}

function middleOfWidestGap({ runs }: Train, failing: number): number | null {
  const shorter = runs.map(({ length }) => length).filter((length) => length < failing)
  const known = [0, ...shorter, failing].sort((a, b) => a - b)
  const gaps = known.slice(1).map((end, index) => ({ end, width: end - (known[index] as number) }))
  const widest = gaps.reduce((best, gap) => (gap.width > best.width ? gap : best))
  return widest.width > 1 ? widest.end - Math.floor(widest.width / 2) : null
}

/** Whether a run may reach past the last member. A run whose branch is in doubt may never test its own. */
function isOpenEnded(train: Train): boolean {
  const { members, runs, failures } = train
  return (
    !members.some(({ alone }) => alone) &&
    !runs.some((run) => isGoing(run) && !run.published) &&
    !runs.some(({ phase, length }) => phase === 'stalled' && length > 0) &&
    !failures.some(({ length }) => length > 0 && failuresAt(train, length).length >= 2)
  )
}

/** It changes what CI runs, or GitHub seems to want each branch up to date. */
export function runsAlone({ strictUntil }: BaseState, entry: Entry, now: number): boolean {
  return entry.alone || now < strictUntil
}

function longerRun(state: BaseState, now: number): NextRun | null {
  const ahead = entriesOn(state)
  const { length } = ahead
  const joining: Entry[] = []
  const leavesNow = (): NextRun | null => (joining.length > 0 ? { at: now, length, joining } : null)
  for (const entry of waitingOf(state)) {
    if (!mayBoard(state, entry, [...ahead, ...joining], now)) continue
    if (runsAlone(state, entry, now)) {
      if (length + joining.length === 0) joining.push(entry)
      return leavesNow()
    }
    // Others could only make an urgent run fail. They join it only for want of a place, and never after a failure.
    const followsUrgent = joining.some((one) => isUrgent(state, one)) && !isUrgent(state, entry)
    const staysBehind = placesOf(state, now) > 1 || state.heads[entry.head]?.failed
    if (followsUrgent && staysBehind) return leavesNow()
    joining.push(entry)
    if (joining.length === state.known?.size) return leavesNow()
  }
  if (joining.length === 0) return null
  const joined = joining.map(({ since }) => since)
  const at = Math.min(Math.max(...joined) + QUIET, Math.min(...joined) + LONGEST_GATHERING)
  return { at, length, joining }
}

/** Where the train must be cut, to let an urgent pull request go first, or an overridden one pass a freeze. */
export function placeToMakeWay(state: BaseState, now: number): number | null {
  const frozen = isFrozen(state, now)
  const presses = (entry: Entry): boolean => (frozen ? entry.overridden : isUrgent(state, entry))
  const members = entriesOn(state)
  const index = members.findIndex((entry) => !presses(entry))
  if (index < 0) return null
  const ahead = members.slice(0, index)
  const waits = [...members.slice(index), ...waitingOf(state)].some(
    (entry) => presses(entry) && mayBoard(state, entry, ahead, now),
  )
  return waits || (frozen && index > 0) ? index : null
}
