/** Every pause before another try. Each starts at `first`, and grows by `factor` until it is `longest`. */
import { DAY, HOUR, MINUTE, SECOND } from './time.ts'

const PAUSES = {
  /** GitHub, D1 or an object failed. */
  failure: { first: 2 * SECOND, factor: 2, longest: 5 * MINUTE },
  /** Something changed while it was being read, so the work starts over. */
  restart: { first: SECOND, factor: 2, longest: 5 * MINUTE },
  /** GitHub refused a merge or an update. */
  refusal: { first: 5 * SECOND, factor: 3, longest: 15 * MINUTE },
  /** GitHub's API has not caught up with a change. It is urgent if nothing else holds the pull request. */
  lag: { first: 5 * SECOND, factor: 2, longest: 60 * DAY },
  urgentLag: { first: SECOND, factor: 1.5, longest: 55 * MINUTE },
  /** The receiver did not accept a notification. */
  notification: { first: 5 * SECOND, factor: 2, longest: HOUR },
  /** Outsiders keep causing passes. */
  outsider: { first: 5 * SECOND, factor: 2, longest: 15 * MINUTE },
  /** A head's run on the train stalled. */
  stall: { first: 15 * MINUTE, factor: 2, longest: 8 * HOUR },
  /** The base's tip fails on the train with nobody on it. */
  outage: { first: 5 * MINUTE, factor: 2, longest: HOUR },
  /** A caller waits for a decision that the object has, and D1 does not show yet. */
  watch: { first: 140, factor: 1.4, longest: MINUTE },
}

/** The pause after the `nth` try in a row, counted from 1. */
export function pauseAfter(cause: keyof typeof PAUSES, nth: number): number {
  const { first, factor, longest } = PAUSES[cause]
  return Math.min(Math.round(first * factor ** (nth - 1)), longest)
}
