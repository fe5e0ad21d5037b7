/** How long to wait before the next pass or poll. These functions are pure. */
import { MINUTE, SECOND } from '../../util/durations.ts'

/** The sweep cannot see a change in the same second as a read, so each burst of events ends with one more. */
export const CONFIRM_AFTER = 2 * MINUTE

/** How long the object outlives its pull request. Late webhooks arrive meanwhile, and a closed one may reopen. */
export const KEPT_AFTER = { merged: 5 * MINUTE, closed: 24 * 60 * MINUTE }

/** One that waits for all those ahead of it looks seldom, or a line would cost requests by its square. */
const SHORTEST_HEARTBEAT = { alone: CONFIRM_AFTER, queue: 5 * MINUTE, turn: 30 * MINUTE }

/** For a pull request that waits for something which the sweep cannot see. */
export function heartbeatDelay(
  unchangedFor: number,
  waits: keyof typeof SHORTEST_HEARTBEAT,
): number {
  return Math.min(Math.max(unchangedFor, SHORTEST_HEARTBEAT[waits]), 24 * 60 * MINUTE)
}

/** Null once a reaction is so late that it is not worth polling for. */
export function pollDelay(awaitedFor: number): number | null {
  if (awaitedFor < 10 * MINUTE) return 15 * SECOND
  return awaitedFor < 120 * MINUTE ? awaitedFor / 10 : null
}
