/** What each pull request is told of its base, and who must be woken because that has changed. */
import type { BaseAtMerge, BaseView } from '../../core/inputs/base.ts'
import { sayReason } from '../../core/messages/gates/index.ts'
import { trainBranch } from '../../github/base/names.ts'
import type { BaseSummary } from '../../services/base.ts'
import { iso } from '../../text/words.ts'
import { unlanded } from './endings.ts'
import { isRed, lineOf, mayGo, rides, waitingToUpdate } from './line.ts'
import { type BaseState, type Entry, runUrl } from './state.ts'

/** A base whose health is older than this is unknown. A permit to land needs a newer read still. */
const HEALTH_TRUSTED = 15 * 60_000
const PERMIT_TRUSTED = 60_000
const AHEAD_SHOWN = 4

export function permitHolder(state: BaseState, now: number): Entry | undefined {
  const { batch, known, call } = state
  if (batch?.phase !== 'landing' || !known) return undefined
  if (state.doubtAt >= known.at || now > known.at + PERMIT_TRUSTED) return undefined
  // The base may be red already, which does not stop a train.
  if (batch.id === 0 && state.unshown[0]) return undefined
  const entry = state.entries.get(unlanded(batch)[0]?.number ?? 0)
  if (!entry || (call && (call.number !== entry.number || call.merged))) return undefined
  // A freeze is left out here. The pull request reads the freezes itself just before it merges, which is later than this object did.
  return batch.id > 0 || mayGo({ ...state, known: { ...known, frozenUntil: null } }, entry, now)
    ? entry
    : undefined
}

/** The batch's members who have yet to land, and then everyone else who waits. */
function orderOf(state: BaseState): number[] {
  const members = state.batch ? unlanded(state.batch) : []
  return [...new Set([...members, ...lineOf(state)].map(({ number }) => number))]
}

export function isKnown({ known }: BaseState, policy: string, now: number): boolean {
  return known?.policy === policy && (!known.pauses || now < known.at + HEALTH_TRUSTED)
}

export function viewFor(state: BaseState, number: number, policy: string, now: number): BaseView {
  const { known, batch, health, problem, turn } = state
  const about = { ...(turn && { updater: turn.number }), ...(problem && { problem }) }
  const entry = state.entries.get(number)
  if (!known || !entry || !isKnown(state, policy, now)) return { train: null, ...about }
  const order = orderOf(state)
  const index = order.indexOf(number)
  const setback = rides(state, entry) && state.marks[entry.head]?.setback
  const members = batch?.id ? batch.members.map((member) => member.number) : []
  return {
    train: known.train,
    ...about,
    ...(isRed(state) && { red: { names: Object.keys(health.failing), merges: health.merges } }),
    ...(known.pauses && health.hidden && { hidden: true }),
    ...(setback && { setback }),
    ...(entry.dropped && { dropped: entry.dropped }),
    ...(index >= 0 && {
      place: { place: index + 1, ahead: order.slice(0, Math.min(index, AHEAD_SHOWN)) },
    }),
    ...(batch &&
      members.includes(number) && {
        batch: { batch: batch.id, members, url: runUrl(state, batch.commit) },
      }),
    ...(batch &&
      permitHolder(state, now) === entry && {
        permit: { head: entry.head, tip: batch.tip, tested: !!batch.commit },
      }),
  }
}

/** What stood against a head at a past time. A setback is the present one, which a merge does not end. */
export function recall({ redHistory, marks }: BaseState, head: string, at: number): BaseAtMerge {
  return {
    red: redHistory.findLast((change) => change.at <= at)?.red ?? undefined,
    setback: (marks[head]?.until ?? Infinity) > at ? marks[head]?.setback : undefined,
  }
}

/** The members whose report is older than the batch's request for one. */
export function unanswered(state: BaseState): number[] {
  const { batch, entries } = state
  if (batch?.phase !== 'boarding' && batch?.phase !== 'rereading') return []
  // A report from just before boarding is as good as a new one, and saves each member a pass.
  const since = batch.since - (batch.phase === 'boarding' ? 5000 : 0)
  return unlanded(batch).flatMap(({ number }) =>
    (entries.get(number)?.readAt ?? 0) < since ? number : [],
  )
}

/**
 * The key of each entry's view. A place counts only as near or far, since telling everyone of every
 * move would cost requests by the square of the line's length.
 */
export function viewKeysOf(state: BaseState, now: number): Map<number, string> {
  const { known, batch, health, problem } = state
  // Nobody comes near until the whole batch has landed, since each merge makes their mergeability unknown again.
  const near = new Set(
    orderOf(state).slice(0, Math.max(2 * (known?.size ?? 1) - (batch?.landed ?? 0), 0)),
  )
  const aboard = new Set(batch?.id ? batch.members.map(({ number }) => number) : [])
  const [holder, asked] = [permitHolder(state, now), unanswered(state)]
  const red = known?.pauses && [Object.keys(health.failing), health.hidden]
  const keyOf = (entry: Entry): string =>
    JSON.stringify([
      known?.train,
      known?.policy,
      problem,
      rides(state, entry) ? state.marks[entry.head]?.setback?.code : red,
      isRed(state) && !!entry.contains && entry.contains !== known?.tip,
      aboard.has(entry.number) ? batch?.id : near.has(entry.number),
      asked.includes(entry.number) && batch?.since,
      holder === entry && batch?.tip,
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
  const members = state.batch ? unlanded(state.batch) : []
  const unread = unreadViewKey(state)
  const isCurrent = (number: number): boolean =>
    [keys.get(number), unread].includes(state.entries.get(number)?.told)
  const outdated = [...members, ...state.entries.values()]
    .map(({ number }) => number)
    .filter((number) => keys.has(number) && !isCurrent(number))
  return [...new Set([...state.wakes, ...outdated])]
}

// The base's state for its page and the API.

export function summaryOf(state: BaseState, base: string): BaseSummary {
  const { known, health, turn, problem, marks } = state
  const batch = state.batch?.id ? state.batch : null
  const aboard = new Set(batch?.members.map(({ number }) => number))
  const unsure = !known || problem || health.hidden
  return {
    tip: known?.tip ?? null,
    read_at: known && iso(known.at),
    problem,
    health: {
      state: isRed(state)
        ? 'red'
        : known && !known.pauses
          ? 'unwatched'
          : unsure
            ? 'unknown'
            : 'green',
      failing: Object.keys(health.failing),
      merges_since_green: health.merges,
    },
    train: known?.train ?? 'off',
    batch: batch && {
      id: batch.id,
      phase: batch.phase,
      members: batch.members.map(({ number, head }, index) => ({
        number,
        sha: head,
        landed: index < batch.landed,
      })),
      branch: batch.commit ? trainBranch(base, batch.id) : null,
      commit: batch.commit ?? null,
      url: runUrl(state, batch.commit),
      since: iso(batch.since),
    },
    waiting: lineOf(state)
      .filter(({ number }) => !aboard.has(number))
      .map(({ number, head, priority, since }) => ({
        number,
        sha: head,
        priority,
        since: iso(since),
      })),
    set_aside: [...state.entries.values()].flatMap((entry) => {
      const setback = rides(state, entry) && marks[entry.head]?.setback
      if (!setback) return []
      const reason = { ...setback, base }
      return {
        number: entry.number,
        sha: entry.head,
        code: setback.code,
        reason: sayReason(reason).reason,
      }
    }),
    update_turn: turn && {
      number: turn.number,
      until: iso(turn.until),
      waiting: waitingToUpdate(state).map(({ number }) => number),
    },
    recent: state.recent.map(({ at, ...rest }) => ({ ...rest, at: iso(at) })),
  }
}
