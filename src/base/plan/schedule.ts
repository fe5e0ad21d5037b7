/** When the base's object must next read GitHub, and next run at all. Webhooks bring most reads forward. */
import { earliest, MINUTE, SECOND } from '../../util/time.ts'
import { runToLand } from './landing.ts'
import { isFrozen, isRed, nextInTurn } from './line.ts'
import { nextRun, placeToMakeWay } from './next-run.ts'
import { hasBranch } from './outcomes.ts'
import { isGoing } from './runs.ts'
import type { BaseState } from './state.ts'
import { toWake } from './view.ts'

/** When a read would start a run or a landing. Null if that waits for something other than time. */
export function nextStepAt(state: BaseState, now: number): number | null {
  const { known, landing, call, boarding, train, tip } = state
  if (landing || call) return null
  if (known?.train !== 'on') return nextInTurn(state, now) ? now : null
  const isBuilding = train.runs.some(({ phase, published }) => phase === 'building' || !published)
  if (boarding || isBuilding || known.tip !== tip.sha) return null
  if (runToLand(state, now) || placeToMakeWay(state, now) !== null) return now
  return nextRun(state, now)?.at ?? null
}

/** `asked` is a time that someone asked for during the read. */
export function nextReadAt(state: BaseState, asked: number | null, now: number): number | null {
  const { entries, known, heads, outage } = state
  const rests = [...entries.values()].map(({ head }) => heads[head]?.until)
  const thaw = isFrozen(state, now) && entries.size > 0 ? known?.frozenUntil : null
  const pause = pollPause(state, now)
  const times = [
    asked,
    nextStepAt(state, now),
    ...rests,
    thaw,
    outage && outage.until > now ? outage.until : null,
    pause && now + pause,
  ]
  const next = earliest(times.filter((at) => at !== Number.MAX_SAFE_INTEGER))
  return next && Math.max(next, now)
}

function pollPause(state: BaseState, now: number): number | null {
  const { landing, boarding, train, call, entries, known, askedAt, tip } = state
  const going = train.runs.filter(isGoing)
  if (call) return call.merged ? 2 * SECOND + (now - call.at) / 4 : 20 * SECOND
  if (known && known.tip !== tip.sha) return 2 * SECOND + (now - tip.since) / 2
  if (landing?.run === 0 && state.unshown[0]) return 10 * SECOND
  if (landing || boarding || going.some(({ published }) => !published)) return 20 * SECOND
  // GitHub's API may not have shown yet what a webhook has just said.
  if (now < askedAt + 5 * SECOND && (going.length > 0 || state.doubtAt === askedAt))
    return 20 * SECOND
  if (going.length > 0) {
    const newest = Math.max(...going.map(({ since }) => since))
    return Math.min(Math.max((now - newest) / 2, MINUTE), 3 * MINUTE)
  }
  if (train.members.length > 0 || (known?.pauses && entries.size > 0)) return 5 * MINUTE
  if ([...entries.values()].some(({ lands }) => lands))
    return isFrozen(state, now) ? 5 * MINUTE : 30 * MINUTE
  return isRed(state) ? 30 * MINUTE : null
}

/** The branches that no run needs. A run's own stays until the run ends. */
export function spareBranches({ branches, train }: BaseState): BaseState['branches'] {
  return branches.filter(({ name, run: id }) => {
    const run = train.runs.find((one) => one.id === id)
    if (!run) return true
    return run.phase !== 'building' && !(hasBranch(run) && name.startsWith('clearhead/train/'))
  })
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
