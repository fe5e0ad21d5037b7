import { pointsOf } from '../../github/graphql/points.ts'
import type { Call } from '../../github/state/faults.ts'

export const SECOND = 1000
export const MINUTE = 60 * SECOND

/** The most requests that were in flight at one time. */
export function peakOf(calls: Call[]) {
  const edges = calls.flatMap(({ start, end = Infinity }) => [
    [start, 1],
    [end, -1],
  ])
  let [open, peak] = [0, 0]
  for (const [, step] of edges.sort(([a, x], [b, y]) => a - b || x - y)) {
    open += step
    peak = Math.max(peak, open)
  }
  return peak
}

/** What these requests take from the two hourly quotas of an installation. */
export function costOf(calls: Call[]) {
  const own = calls.filter(({ path }) => !path.startsWith('/app'))
  const queries = own.filter(({ path }) => path === '/graphql')
  return {
    points: queries.reduce((sum, call) => sum + pointsOf(call), 0),
    rest: own.length - queries.length,
    snapshots: queries.filter(({ operation }) => operation === 'Snapshot').length,
  }
}

/** Lets time pass with the cron running every five minutes, or until `done`. */
export async function withCron(
  { worker, wait }: { worker: { cron(): Promise<unknown> }; wait(ms: number): Promise<void> },
  minutes: number,
  done = (): unknown => false,
) {
  for (let minute = 0; minute < minutes && !(await done()); minute++) {
    await Promise.all([minute % 5 === 0 && worker.cron(), wait(MINUTE)])
  }
}
