/** The order of landing, and who goes together. */
import { passedOnThisBase } from '../../core/inputs/base.ts'
import type { BaseReport } from '../../services/base.ts'
import type { BaseState, Entry } from './state.ts'

/** A batch waits for company until nobody has joined for this long, or its first member has waited the most. */
const QUIET = 3000
const LONGEST_GATHERING = 15_000

export function isRed({ known, health }: BaseState): boolean {
  return !!known?.pauses && Object.keys(health.failing).length > 0
}

export function isFrozen({ known }: BaseState, now: number): boolean {
  return now < (known?.frozenUntil ?? 0)
}

export function rides(state: BaseState, entry: Entry): boolean {
  return state.known?.train === 'on' && entry.lands
}

/** Everyone who waits to land, first in line first. */
export function lineOf(state: BaseState): Entry[] {
  const waits = (entry: Entry): boolean =>
    rides(state, entry) ? entry.mayRide && !state.marks[entry.head]?.setback : entry.lands
  const late = ({ lateAt }: Entry): number => +(!!lateAt && lateAt === state.known?.tip)
  return [...state.entries.values()]
    .filter(waits)
    .sort(
      (a, b) =>
        late(a) - late(b) || +b.priority - +a.priority || a.since - b.since || a.number - b.number,
    )
}

/** Whether neither a freeze nor a red base stops it. */
export function mayGo(state: BaseState, entry: Entry, now: number): boolean {
  if (entry.overridden) return true
  if (isFrozen(state, now)) return false
  const paused = isRed(state) || (state.known?.pauses && state.health.hidden)
  return (
    !paused ||
    rides(state, entry) ||
    (passedOnThisBase(entry) && entry.contains === state.known?.tip)
  )
}

function sizeOf({ known, strictUntil }: BaseState, now: number): number {
  return known?.train === 'on' && now >= strictUntil ? known.size : 1
}

export function nextMembers(state: BaseState, now: number): Entry[] {
  const [first, ...rest] = lineOf(state).filter((entry) => mayGo(state, entry, now))
  if (!first) return []
  const members = [first]
  const commits = new Set(first.commits)
  const size = first.alone ? 1 : sizeOf(state, now)
  for (const entry of rest) {
    if (members.length === size) break
    if (entry.alone || entry.group !== first.group || entry.commits.some((id) => commits.has(id)))
      continue
    members.push(entry)
    for (const id of entry.commits) commits.add(id)
  }
  return members
}

/** When the next batch may begin. Null if nobody can go. */
export function departure(state: BaseState, now: number): number | null {
  const members = nextMembers(state, now)
  const [first] = members
  if (!first) return null
  if (first.alone || first.group || members.length === sizeOf(state, now)) return now
  const joined = members.map(({ since }) => since)
  return Math.min(Math.max(...joined) + QUIET, Math.min(...joined) + LONGEST_GATHERING)
}

// `merge.update_branch`: one pull request at a time updates its branch, since each merge outdates the rest.

/** When the turn to update passes on, this many waiting pull requests are woken. The others learn of it at their next pass. */
const TOLD = 2

export function noteUpdateWish(
  state: BaseState,
  { number, update }: BaseReport,
  now: number,
): void {
  const holds = state.turn?.number === number
  const earlier = state.updates.find((one) => one.number === number)
  state.updates = state.updates.filter((one) => one !== earlier)
  if (update && (update.wish === 'asks' || holds)) {
    const { priority, minutes } = update
    state.updates.push({ number, priority, minutes, since: earlier?.since ?? now })
  } else if (holds) state.turn = null
  passTurn(state, now)
  // The pull request that is reporting needs no wake, because the answer tells it of its turn.
  state.wakes = state.wakes.filter((other) => other !== number)
}

export function waitingToUpdate({ updates, turn }: BaseState): BaseState['updates'] {
  return updates
    .filter(({ number }) => number !== turn?.number)
    .sort((a, b) => +b.priority - +a.priority || a.since - b.since || a.number - b.number)
}

/** One whose time is up leaves the line. It is woken, and joins at the back if it still needs an update. */
export function passTurn(state: BaseState, now: number): void {
  const { turn } = state
  if (turn && now < turn.until) return
  const [next, ...others] = waitingToUpdate(state)
  state.updates = state.updates.filter(({ number }) => number !== turn?.number)
  state.turn = next ? { number: next.number, until: now + next.minutes * 60_000 } : null
  const told = [turn, next, ...others.slice(0, TOLD)].flatMap((one) => one?.number ?? [])
  state.wakes = [...new Set([...state.wakes, ...told])]
}
