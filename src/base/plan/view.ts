/** What each pull request is told of its base, and who must be woken because that has changed. */
import type { BaseAtMerge, BaseView } from '../../core/inputs/base.ts'
import type { Trouble } from '../../core/messages/gates/base.ts'
import { unanswered } from './landing.ts'
import { isLate, isRed, lineOf, mayGo, rides, waitingOf } from './line.ts'
import { type BaseState, type Entry, type Run, runUrl } from './state.ts'

/** A base whose health is older than this is unknown. A permit to land needs a newer read still. */
const HEALTH_TRUSTED = 15 * 60_000
const PERMIT_TRUSTED = 60_000
const AHEAD_SHOWN = 4
/** An owner is told when others have moved the base under so many runs in a row. */
const MOVES_TO_TELL = 3

export function permitHolder(state: BaseState, now: number): Entry | undefined {
  const { landing, known, call } = state
  if (landing?.phase !== 'landing' || !known) return undefined
  if (state.doubtAt >= known.at || now > known.at + PERMIT_TRUSTED) return undefined
  // The base may be red already, which does not stop a train.
  if (landing.run === 0 && state.unshown[0]) return undefined
  const entry = state.entries.get(landing.members[0]?.number ?? 0)
  if (!entry || (call && (call.number !== entry.number || call.merged))) return undefined
  // A freeze is left out here. The pull request reads the freezes itself just before it merges, which is later than this object did.
  return landing.run > 0 || mayGo({ ...state, known: { ...known, frozenUntil: null } }, entry, now)
    ? entry
    : undefined
}

/** The run that is likely to land the member at this place: the shortest that holds it and has not failed. */
export function runShownFor({ train }: BaseState, index: number): Run | undefined {
  const isOver = ({ phase }: Run): number => Number(phase === 'failed' || phase === 'stalled')
  return train.runs
    .filter(({ length }) => length > index)
    .sort((a, b) => isOver(a) - isOver(b) || a.length - b.length)[0]
}

/** What keeps the whole line from moving, if that concerns this pull request. */
export function troubleOf(state: BaseState, entry: Entry): Trouble | undefined {
  const { outage, moves } = state
  if (!rides(state, entry)) return undefined
  if (outage && isLate(state, entry))
    return { code: 'train-base-fails', names: outage.names, url: outage.url }
  if (moves && moves.count >= MOVES_TO_TELL) return { code: 'train-base-moves', movers: moves.by }
  return undefined
}

/** Of the members that one trouble holds, only one calls an owner. */
function callsOwner(state: BaseState, entry: Entry): boolean {
  const { outage, moves } = state
  return (outage && isLate(state, entry) ? outage : moves)?.caller === entry.number
}

export function isKnown({ known }: BaseState, policy: string, now: number): boolean {
  return known?.policy === policy && (!known.pauses || now < known.at + HEALTH_TRUSTED)
}

export function viewFor(state: BaseState, number: number, policy: string, now: number): BaseView {
  const { known, landing, train, health, problem, turn } = state
  const about = { ...(turn && { updater: turn.number }), ...(problem && { problem }) }
  const entry = state.entries.get(number)
  if (!known || !entry || !isKnown(state, policy, now)) return { train: null, ...about }
  const order = lineOf(state).map((one) => one.number)
  const index = order.indexOf(number)
  const record = rides(state, entry) ? state.heads[entry.head] : undefined
  const setback = record?.setback
  const trouble = setback ? undefined : troubleOf(state, entry)
  const ownerKnows = trouble && entry ? !callsOwner(state, entry) : record?.ownerKnows
  const place = train.members.findIndex((member) => member.number === number)
  const run = place >= 0 && runShownFor(state, place)
  return {
    train: known.train,
    ...about,
    ...(isRed(state) && { red: { names: Object.keys(health.failing), merges: health.merges } }),
    ...(known.pauses && health.hidden && { hidden: true }),
    ...(setback && { setback }),
    ...(trouble && { trouble }),
    ...(ownerKnows && { ownerKnows }),
    ...(entry.dropped && { dropped: entry.dropped }),
    ...(index >= 0 && {
      place: { place: index + 1, ahead: order.slice(0, Math.min(index, AHEAD_SHOWN)) },
    }),
    ...(run && {
      batch: {
        batch: run.id,
        members: run.members.map((member) => member.number),
        url: runUrl(state, run.commit),
      },
    }),
    ...(run && place < (landing?.members.length ?? 0) && { landing: true }),
    ...(permitHolder(state, now) === entry && {
      permit: {
        head: entry.head,
        tip: state.tip.sha,
        tested: train.runs.some(({ id, commit }) => id === landing?.run && !!commit),
      },
    }),
  }
}

/** What stood against a head at a past time. A setback is the present one, which a merge does not end. */
export function recall({ redHistory, heads }: BaseState, head: string, at: number): BaseAtMerge {
  return {
    red: redHistory.findLast((change) => change.at <= at)?.red ?? undefined,
    setback: (heads[head]?.until ?? Infinity) > at ? heads[head]?.setback : undefined,
  }
}

/**
 * The key of each entry's view. A place counts only as near or far, since telling everyone of every
 * move would cost requests by the square of the line's length.
 */
export function viewKeysOf(state: BaseState, now: number): Map<number, string> {
  const { known, landing, boarding, train, health, problem } = state
  const near = new Set(waitingOf(state).slice(0, known?.size ?? 1))
  const places = new Map(train.members.map(({ number }, index) => [number, index]))
  const whereIs = (entry: Entry): number | boolean | undefined => {
    const place = places.get(entry.number)
    if (place === undefined) return near.has(entry)
    // A landing ends the shorter runs that it overtakes, which is no news to its own members.
    return place < (landing?.members.length ?? 0) || runShownFor(state, place)?.id
  }
  const [holder, asked] = [permitHolder(state, now), unanswered(state)]
  const red = known?.pauses && [Object.keys(health.failing), health.hidden]
  const keyOf = (entry: Entry): string =>
    JSON.stringify([
      known?.train,
      known?.policy,
      problem,
      rides(state, entry) ? state.heads[entry.head]?.setback?.code : red,
      isRed(state) && !!entry.contains && entry.contains !== known?.tip,
      troubleOf(state, entry)?.code,
      whereIs(entry),
      asked.includes(entry.number) && (landing ?? boarding)?.since,
      holder === entry && state.tip.sha,
    ])
  return new Map([...state.entries.values()].map((entry) => [entry.number, keyOf(entry)]))
}

/** The key of a view that says only that the base is unread. It stands until the next read or problem. */
export function unreadViewKey({ known, problem }: BaseState): string {
  return JSON.stringify([known?.at, problem])
}

/** The pull requests to wake, the most urgent first. */
export function toWake(state: BaseState, now: number): number[] {
  const keys = viewKeysOf(state, now)
  const members = (state.landing ?? state.boarding)?.members ?? []
  const unread = unreadViewKey(state)
  const isCurrent = (number: number): boolean =>
    [keys.get(number), unread].includes(state.entries.get(number)?.told)
  const outdated = [...members, ...state.entries.values()]
    .map(({ number }) => number)
    .filter((number) => keys.has(number) && !isCurrent(number))
  return [...new Set([...state.wakes, ...outdated])]
}
