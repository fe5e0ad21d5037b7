/** When the base's object must next read GitHub, and next run at all. Webhooks bring most reads forward. */
import { earliest, MINUTE, SECOND } from '../../util/time.ts'
import { departure, isFrozen, isRed } from './line.ts'
import type { BaseState } from './state.ts'
import { toWake } from './view.ts'

/** How long GitHub's API may go on showing a branch as it was, or deny a new one. */
export const API_LAG = 30 * SECOND

/** `asked` is a time that someone asked for during the read. */
export function nextReadAt(state: BaseState, asked: number | null, now: number): number | null {
  const { batch, call, entries, known, marks } = state
  const rests = [...entries.values()].map(({ head }) => marks[head]?.until)
  const thaw = isFrozen(state, now) && entries.size > 0 ? known?.frozenUntil : null
  const pause = pollPause(state, now)
  const times = [
    asked,
    batch || call ? null : departure(state, now),
    ...rests,
    thaw,
    pause && now + pause,
  ]
  const next = earliest(times.filter((at) => at !== Number.MAX_SAFE_INTEGER))
  return next && Math.max(next, now)
}

function pollPause(state: BaseState, now: number): number | null {
  const { batch, call, entries, known, askedAt } = state
  if (call) return call.merged ? 2 * SECOND + (now - call.at) / 4 : 20 * SECOND
  if (batch?.id === 0 && state.unshown[0]) return 10 * SECOND
  if (batch?.phase === 'passed') return 5 * MINUTE
  if (batch && batch.phase !== 'testing') return 20 * SECOND
  // GitHub's API may not have shown yet what a webhook has just said.
  if (now < askedAt + 5 * SECOND && (batch || state.doubtAt === askedAt)) return 20 * SECOND
  if (batch) return Math.min(Math.max((now - batch.since) / 2, MINUTE), 3 * MINUTE)
  if (known?.pauses && entries.size > 0) return 5 * MINUTE
  if ([...entries.values()].some(({ lands }) => lands))
    return isFrozen(state, now) ? 5 * MINUTE : 30 * MINUTE
  return isRed(state) ? 30 * MINUTE : null
}

/** The branches that no batch needs. The train's own stays until its batch ends. */
export function spareBranches({ branches, batch }: BaseState): BaseState['branches'] {
  const needed = ({ name, batch: id }: BaseState['branches'][number]): boolean =>
    id === batch?.id &&
    (batch.phase === 'building' || (!!batch.commit && name.startsWith('clearhead/train/')))
  return branches.filter((branch) => !needed(branch))
}

export function nextAlarmAt(state: BaseState, now: number): number | null {
  const cleanUp = earliest(spareBranches(state).map(({ doubtUntil }) => Math.max(doubtUntil, now)))
  const work = earliest([state.readAt, cleanUp])
  const wakes = toWake(state, now).map((number) => wakeableAt(state, number, now))
  return earliest([
    work && Math.max(work, state.retryAt),
    state.news.length > 0 ? Math.max(now, state.tellRetryAt) : null,
    ...wakes,
    state.turn?.until,
  ])
}

export function wakeableAt(state: BaseState, number: number, now: number): number {
  return state.unreached.includes(number) ? Math.max(now, state.wakeRetryAt) : now
}
