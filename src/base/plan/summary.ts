/** The base's state for its page and the API. */
import { sayReason } from '../../clearance/messages/gates/index.ts'
import { trainBranch } from '../../github/base/names.ts'
import type { BaseSummary } from '../../services/base.ts'
import { iso } from '../../text/words.ts'
import { isRed, lineOf, rides } from './line.ts'
import { type BaseState, runUrl } from './state.ts'
import { waitingToUpdate } from './update-turns.ts'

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
