/**
 * Turns reports of pushes into one ordered list of arrivals. An arrival is the moment at which a
 * commit became the head.
 *
 * One push can be reported several times. From best to weakest, the reports come from GitHub's
 * activity list, the timeline's force-pushes, webhooks, and "first sight", which is the time at
 * which Clearhead first read the commit as the head. The best report of a push gives its time. A
 * report that no better one explains keeps its own time, which may be late. A review may then be
 * treated as too old, but never wrongly as fresh.
 *
 * A gap is a place where a push may be missing. The arrival after it is marked with `afterGap`.
 */
import type { FactOf } from '../inputs/facts.ts'

type Report = FactOf<'head'>

export interface Arrival extends Omit<Report, 'kind' | 'key'> {
  /** Heads that Clearhead never saw may have come just before this one. */
  afterGap: boolean
}

/** How long GitHub's API may go on showing a head after its successor was announced. */
export const API_LAG = 30_000
/** How far two of GitHub's own clocks may disagree about one push. */
const SLACK = 60_000

/**
 * Merges the reports. The timeline and the webhooks each report a push at most once, so two reports
 * from the same one of them are always two pushes.
 */
export function orderArrivals(facts: Report[], timeline: Report[]): Arrival[] {
  const from = (source: Report['source']): Report[] =>
    facts.filter((fact) => fact.source === source).sort(byTime)
  const arrivals = from('activity').map((report) => ({ ...report }))

  for (const channel of [timeline, from('webhook')]) {
    const claimed = new Set<Report>()
    for (const report of channel) {
      const same = samePush(arrivals, report, claimed) ?? insert(arrivals, { ...report })
      claimed.add(same)
      same.by ??= report.by
      if (report.opening) same.opening = true
    }
  }
  // Pushes before the opening head were never heads of this pull request.
  arrivals.splice(
    0,
    arrivals.findLastIndex((arrival) => arrival.opening),
  )
  for (const sight of from('first-sight')) {
    if (!explained(arrivals, sight)) insert(arrivals, sight)
  }
  return markGaps(arrivals)
}

function byTime(a: Report, b: Report): number {
  const opening = +!!b.opening - +!!a.opening
  return opening || a.at - b.at || (a.order ?? 0) - (b.order ?? 0) || (a.key < b.key ? -1 : 1)
}

/** Finds the known arrival that describes the same push as `report`, if there is one. */
function samePush(arrivals: Report[], report: Report, claimed: Set<Report>): Report | undefined {
  const matches = arrivals.filter(
    (arrival) => arrival.sha === report.sha && arrival.at <= report.at + SLACK,
  )
  if (report.opening) {
    // Any other push to this commit may be a return to it, from a head that we do not know.
    const index = arrivals.findIndex(({ sha, before }) => [sha, before].includes(report.sha))
    const first = arrivals[index]
    if (!first || first !== matches[0]) return undefined
    const linked = first.at <= report.at && first.before === arrivals[index - 1]?.sha
    return first.opening || !first.before || linked ? first : undefined
  }
  const distance = (arrival: Report): number => Math.abs(arrival.at - report.at)
  return matches
    .filter((arrival) => !arrival.opening && !claimed.has(arrival))
    .filter((arrival) => !arrival.before || !report.before || arrival.before === report.before)
    .sort((a, b) => distance(a) - distance(b))[0]
}

/** Inserts a report by its time. Within one second, the `before` links give the order. */
function insert(arrivals: Report[], report: Report): Report {
  const follows = (other: Report): boolean =>
    other.at > report.at ||
    (other.at === report.at &&
      !other.opening &&
      other.before === report.sha &&
      other.sha !== report.before)
  const index = arrivals.findIndex(report.opening ? (other) => !other.opening : follows)
  arrivals.splice(index < 0 ? arrivals.length : index, 0, report)
  return report
}

/**
 * A first sight adds nothing if its commit was the head a moment earlier, or is the next to arrive.
 */
function explained(arrivals: Report[], sight: Report): boolean {
  return arrivals.some((arrival, index) => {
    if (arrival.sha !== sight.sha) return false
    if (arrival.at > sight.at) return (arrivals[index - 1]?.at ?? 0) <= sight.at
    return (arrivals[index + 1]?.at ?? Infinity) > sight.at - API_LAG
  })
}

/**
 * Marks where pushes may be missing. If A is known and the next report says "from B to C", then B
 * is added after a gap, because anything may have come between A and B.
 */
function markGaps(reports: Report[]): Arrival[] {
  const arrivals: Arrival[] = []
  for (const report of reports) {
    const previous = arrivals.at(-1)
    const { before, at, source } = report
    if (!report.opening && before && before !== previous?.sha) {
      arrivals.push({ sha: before, before: null, at, source, by: null, afterGap: true })
    }
    arrivals.push({ ...report, afterGap: !report.opening && !before })
  }
  return arrivals
}
