/** `merge.update_branch`: one pull request at a time updates its branch, since each merge outdates the rest. */
import type { BaseReport } from '../../services/base.ts'
import type { BaseState } from './state.ts'

/** So many of those who wait are told at once whose turn it now is. The others learn it at their next pass. */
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
  // It learns of its turn from the answer to this report.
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
