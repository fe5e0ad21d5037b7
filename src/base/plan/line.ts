/** The order of landing, and who may join the train. */
import { passedOnThisBase } from '../../core/inputs/base.ts'
import type { BaseReport } from '../../services/base.ts'
import type { BaseState, Demands, Entry, Run } from './state.ts'

export function isRed({ known, health }: BaseState): boolean {
  return !!known?.pauses && Object.keys(health.failing).length > 0
}

export function isFrozen({ known }: BaseState, now: number): boolean {
  return now < (known?.frozenUntil ?? 0)
}

export function rides(state: BaseState, entry: Entry): boolean {
  return state.known?.train === 'on' && entry.lands
}

/** The train's members. One whose merge is being settled has no entry any more. */
export function entriesOn({ train, entries }: BaseState): Entry[] {
  return train.members.flatMap(({ number }) => entries.get(number) ?? [])
}

/** Everyone who waits to land, first in line first. */
export function lineOf(state: BaseState): Entry[] {
  const turn = state.landing?.run === 0 ? state.landing.members : []
  const inTurn = turn.flatMap(({ number }) => state.entries.get(number) ?? [])
  return [...inTurn, ...entriesOn(state), ...waitingOf(state)]
}

/** The line behind the train, or behind the one whose turn it is. */
export function waitingOf(state: BaseState): Entry[] {
  const { train, landing, heads } = state
  const ahead = new Set([...train.members, ...(landing?.members ?? [])].map(({ number }) => number))
  const waits = (entry: Entry): boolean =>
    rides(state, entry) ? entry.mayRide && !heads[entry.head]?.setback : entry.lands
  const late = (entry: Entry): number => (isLate(state, entry) ? 1 + (entry.late?.turn ?? 0) : 0)
  return [...state.entries.values()]
    .filter((entry) => !ahead.has(entry.number) && waits(entry))
    .sort(
      (a, b) =>
        late(a) - late(b) || +b.priority - +a.priority || a.since - b.since || a.number - b.number,
    )
}

export function isLate({ tip }: BaseState, { late }: Entry): boolean {
  return late?.tip === tip.sha
}

export function isUrgent(state: BaseState, entry: Entry): boolean {
  return entry.priority && !isLate(state, entry)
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

/** Without the train: who lands next. */
export function nextInTurn(state: BaseState, now: number): Entry | undefined {
  return waitingOf(state).find((entry) => mayGo(state, entry, now))
}

/** Whether it may join the train behind these. */
export function mayBoard(state: BaseState, entry: Entry, ahead: Entry[], now: number): boolean {
  if (!mayGo(state, entry, now) || sitsOutOutage(state, entry, now)) return false
  const own = new Set(entry.commits)
  // A squash would land shared commits twice.
  return !ahead.some(
    ({ head, commits }) => head === entry.behind || commits.some((id) => own.has(id)),
  )
}

/** A newcomer may be the fix, and so may a push to the base. */
function sitsOutOutage(state: BaseState, entry: Entry, now: number): boolean {
  const { outage, tip } = state
  if (!outage || now >= outage.until || tip.since > outage.at) return false
  return entry.since <= outage.at && !isUrgent(state, entry)
}

/** What the run's members asked when it was built, and what those who have yet to land ask now. */
export function demandsOf({ train, entries }: BaseState, { length, demands }: Run): Demands {
  const members = train.members.slice(0, length).flatMap(({ number }) => entries.get(number) ?? [])
  const all = (key: keyof Demands): string[] => [
    ...new Set([demands, ...members].flatMap((one) => one[key] ?? [])),
  ]
  return {
    side: all('side'),
    ran: all('ran'),
    scopeChecks: all('scopeChecks'),
    outside: all('outside'),
    idle: all('idle'),
  }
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
