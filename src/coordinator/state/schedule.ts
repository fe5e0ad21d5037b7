/** How long to wait before the next pass or poll. These functions are pure. */

const SECOND = 1000
const MINUTE = 60 * SECOND

/** After the nth failed pass in a row. */
export function failureDelay(failures: number): number {
  return Math.min(2 ** failures * SECOND, 5 * MINUTE)
}

/** After the nth pass in a row that had to start over. */
export function restartDelay(restarts: number): number {
  return Math.min(2 ** (restarts - 1) * SECOND, 5 * MINUTE)
}

/** After GitHub's nth refusal of one merge. */
export function refusalDelay(count: number): number {
  return Math.min(5 * 3 ** (count - 1) * SECOND, 15 * MINUTE)
}

/** The delay while GitHub's API has not caught up with a change. `urgent` when nothing else holds the pull request. */
export function lagDelay(lags: number, urgent: boolean): number {
  const step = Math.min(lags, 20)
  return urgent ? Math.round(SECOND * 1.5 ** step) : 5 * SECOND * 2 ** step
}

/** Some changes have no webhook and any webhook can be lost, so no open pull request sleeps for good. */
export function heartbeatDelay(unchangedFor: number): number {
  return Math.min(Math.max(unchangedFor, 2 * MINUTE), 6 * 60 * MINUTE)
}

export function pollDelay(awaitedFor: number): number {
  if (awaitedFor < 10 * MINUTE) return 15 * SECOND
  return Math.min(awaitedFor / 10, 30 * MINUTE)
}
