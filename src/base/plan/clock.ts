/** Repairs the times that were stored while the clock was ahead. */
import { MINUTE } from '../../util/time.ts'
import { type BaseState, changed, updateEntry } from './state.ts'

export function afterClockChange(before: BaseState, now: number): BaseState {
  const ahead = Math.max(before.known?.at ?? 0, before.askedAt) - now
  if (ahead <= MINUTE) return before
  return changed(before, (state) => {
    const { train, known, call, landing, boarding, tip, outage, turn } = state
    const past = (at: number): number => Math.min(at, now)
    for (const one of [...train.runs, ...state.updates, tip, landing, boarding])
      if (one) one.since = past(one.since)
    for (const one of [
      ...train.failures,
      ...state.unshown,
      ...state.redHistory,
      known,
      call,
      outage,
    ])
      if (one) one.at = past(one.at)
    for (const one of train.failures) one.from = past(one.from)
    for (const run of train.runs) run.endedAt &&= past(run.endedAt)
    for (const { number, since, readAt } of state.entries.values())
      updateEntry(state, number, { since: past(since), readAt: readAt > now ? 0 : readAt })
    for (const head of Object.values(state.heads))
      if (head.at > now) Object.assign(head, { at: now, until: head.until && head.until - ahead })
    for (const one of [outage, turn]) if (one && one.until > now + ahead) one.until -= ahead
    for (const branch of state.branches) {
      if (branch.doubtUntil > now + ahead) branch.doubtUntil -= ahead
      branch.createdAt &&= past(branch.createdAt)
    }
    Object.assign(state, { retryAt: 0, tellRetryAt: 0, wakeRetryAt: 0, runTakes: null })
    Object.assign(state, {
      readAt: now,
      askedAt: now,
      doubtAt: now,
      policyDoubtAt: now,
      lastRunAt: 0,
    })
  })
}
