/**
 * Lists the heads that a pull request has had, and finds the head for a commit or a moment.
 *
 * A head is one period in which the pull request had a given last commit and base branch. Pushing
 * A, then B, then A again makes three heads. A change of base branch (a retarget) also makes one.
 * A force-push to the base counts as a retarget, because the commits that it removes join the change.
 * So does a base that takes up commits which later ones undo, because the undoing joins the change.
 */

import type { Account } from '../inputs/account.ts'
import { type Fact, type FactOf, factsOf, type HeadSource, headFact } from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

export interface Head {
  index: number
  sha: string
  base: string
  at: number
  source: HeadSource
  by: Account | null
  /**
   * There is a gap in the history: heads that Clearhead never saw may have come just before this
   * one.
   */
  afterGap: boolean
  /** It began with a force-push to its base, or with an `undoing`. */
  baseRewritten?: true
}

interface Retarget {
  at: number
  /** Absent for a force-push, which leaves the base's name as it is. */
  to?: string
  source: HeadSource
}

export class Heads {
  readonly all: Head[]
  readonly current: Head
  /**
   * The oldest head whose reviews still count. This is the current head, unless Clearhead itself
   * updated the branch and left the change identical. If it updated A to B, a review of A covers B.
   * With `sameFiles`, so it does after anyone's push that left the changed files as they were.
   * So it does, too, after a stack has moved under it and left them so.
   */
  readonly oldestCovered: Head
  /** When the base branch was last changed or force-pushed. */
  readonly retargetedAt: number
  /** No review given until this time counts. It is `retargetedAt`, unless reviews carried over that. */
  readonly reviewsSince: number
  /** When the base was found to have taken up commits that later ones undo. */
  readonly undoings: number[]
  /** The moves of a stack that reviews carried over. */
  readonly crossed: Crossing[]
  /**
   * Whether GitHub shows another head or base than the ledger's last, so `current` is provisional.
   */
  readonly unsettled: { head: boolean; base: boolean }
  /** Where the time of the latest push comes from. */
  readonly pushSource: HeadSource
  readonly #covered: Set<string>
  readonly #moves: FactOf<'restack'>[]

  constructor(
    { pull, events }: Pick<Snapshot, 'pull' | 'events'>,
    facts: Fact[],
    now: number,
    sameFiles = false,
  ) {
    const forced = events.flatMap((event) =>
      event.kind === 'force-pushed' && event.after
        ? [headFact({ ...event, sha: event.after, source: 'webhook' }) as FactOf<'head'>]
        : [],
    )
    const arrivals = orderArrivals(factsOf(facts, 'head'), forced)
    const { first, retargets } = orderRetargets(events, factsOf(facts, 'base'))
    this.unsettled = {
      head: arrivals.at(-1)?.sha !== pull.head,
      base: (retargets.at(-1)?.to ?? first) !== pull.base,
    }
    const late = { at: Math.max(now, arrivals.at(-1)?.at ?? 0), source: 'first-sight' } as const
    if (this.unsettled.head) {
      arrivals.push({ ...late, sha: pull.head, before: null, by: null, afterGap: true })
    }
    if (this.unsettled.base && first) retargets.push({ ...late, to: pull.base })
    for (const { kind, at } of events)
      if (kind === 'base-rewritten') retargets.push({ at, source: 'webhook' })
    this.undoings = factsOf(facts, 'undoing').map(({ at }) => at)
    for (const at of this.undoings) retargets.push({ at, source: 'first-sight' })
    retargets.sort((a, b) => a.at - b.at)
    this.pushSource = arrivals.at(-1)?.source ?? 'first-sight'
    const baseChanges = retargets.map(({ at }) => at)
    this.retargetedAt = baseChanges.at(-1) ?? 0

    const all: Head[] = []
    let base = first ?? pull.base
    const retargetUntil = (limit: number): void => {
      for (let next = retargets[0]; next && next.at < limit; next = retargets[0]) {
        retargets.shift()
        base = next.to ?? base
        const last = all.at(-1)
        const { at, source } = next
        if (!last) continue
        const head = { index: all.length, sha: last.sha, by: last.by, base, at, source }
        all.push({ ...head, afterGap: false, ...(!next.to && { baseRewritten: true }) })
      }
    }
    for (const { sha, at, source, by, afterGap } of arrivals) {
      retargetUntil(at)
      all.push({ index: all.length, sha, base, at, source, by, afterGap })
    }
    retargetUntil(Infinity)

    this.all = all
    this.current = all[all.length - 1] as Head
    const { oldest, crossed } = coverageOf(all, this.current, facts, sameFiles)
    this.oldestCovered = oldest
    this.crossed = crossed
    this.#moves = factsOf(facts, 'restack').sort((a, b) => a.at - b.at)
    const uncrossed = baseChanges.at(-1 - crossed.length) ?? 0
    this.reviewsSince = Math.max(uncrossed, ...crossed.map(({ since }) => since))
    this.#covered = new Set(all.slice(this.oldestCovered.index).map((head) => head.sha))
  }

  /** Whether a review of this commit is a review of the current head. */
  covers(sha: string): boolean {
    return this.#covered.has(sha)
  }

  /** Whether a covered head showed, at this moment, the change that the current head makes. */
  showedThisChange(at: number): boolean {
    const midway = this.crossed.some(({ until, endedAt }) => at > until && at <= endedAt)
    return at > this.reviewsSince && !midway
  }

  /** The head that stood strictly before this moment. A tie goes to the older head. */
  before(at: number): Head {
    return this.all.findLast((head) => head.at < at) ?? (this.all[0] as Head)
  }

  /** The head that stood at this moment. A tie goes to the newer head. */
  at(at: number): Head {
    return this.before(at + 1)
  }

  /** The head that a text written at `at` means by `sha`, if that names exactly one commit. */
  named(sha: string, at: number): Head | null {
    const matches = this.all.filter((head) => head.sha.startsWith(sha))
    if (sha.length < 5 || matches.some((head) => head.sha !== matches[0]?.sha)) return null
    return matches.findLast((head) => head.at < at) ?? matches[0] ?? null
  }

  /** The commit that a head stood on, if the stack has moved since it arrived. */
  forkOf(sha: string): string | undefined {
    const indexOf = (one: string): number => this.firstArrival(one)?.index ?? Number.NaN
    return this.#moves.find(({ from }) => indexOf(sha) <= indexOf(from))?.fork
  }

  firstArrival(sha: string): Head | undefined {
    return this.all.find((head) => head.sha === sha)
  }
}

/** Whether GitHub may still show the current head's diff from before the base took up some of its commits. */
export function hidesUndoing(facts: Fact[], { current }: Heads): boolean {
  return factsOf(facts, 'undoing').some(({ sha, at }) => sha === current.sha && at === current.at)
}

/** Whether this head began with a change of base, and not with a push. */
export function isBaseChange(all: Head[], { index, sha }: Head): boolean {
  return all[index - 1]?.sha === sha
}

/**
 * One move of a stack. After `until` and up to `endedAt`, the base and the head did not belong
 * together, so the diff that GitHub showed may have been another.
 */
interface Crossing {
  movedAt: number
  since: number
  until: number
  endedAt: number
  /** The head before the move. */
  from: Head
}

/** Walks back through the pushes and the moves of a stack, as long as each left the change identical. */
function coverageOf(
  all: Head[],
  current: Head,
  facts: Fact[],
  sameFiles: boolean,
): { oldest: Head; crossed: Crossing[] } {
  const updates = factsOf(facts, 'carry').filter(({ identical }) => identical)
  const pushes = sameFiles ? factsOf(facts, 'same-files').filter(({ same }) => same) : []
  const crossed: Crossing[] = []
  let oldest = current
  while (!oldest.afterGap) {
    const { sha, base, index } = oldest
    const previous = all[index - 1]
    const carries = [...updates, ...pushes.filter((push) => push.base === base)]
    if (previous && carries.some(({ from, to }) => from === previous.sha && to === sha)) {
      oldest = previous
      continue
    }
    const crossing = crossingTo(all, oldest, facts, sameFiles)
    if (!crossing) break
    crossed.push(crossing)
    oldest = crossing.from
  }
  return { oldest, crossed }
}

/** A stack moves by one change of base, and at most one push before or after it. */
function crossingTo(all: Head[], to: Head, facts: Fact[], sameFiles: boolean): Crossing | null {
  for (const { movedAt, same, own, to: sha } of factsOf(facts, 'restacked')) {
    const move = factsOf(facts, 'restack').find(({ at }) => at === movedAt)
    if (sha !== to.sha || !same || !(own || sameFiles) || !move?.reviews) continue
    const from = all[to.index - (move.from === sha ? 1 : 2)]
    if (from?.sha !== move.from) continue
    const steps = all.slice(from.index + 1, to.index + 1)
    const [change, ...others] = steps.filter((step) => isBaseChange(all, step))
    if (change?.at !== movedAt || others.length > 0 || steps.some((step) => step.afterGap)) continue
    return { ...move.reviews, movedAt, endedAt: to.at, from }
  }
  return null
}

/** The timeline's changes of base, plus any that only the ledger knows of. */
function orderRetargets(
  events: Snapshot['events'],
  facts: FactOf<'base'>[],
): { first: string | null; retargets: Retarget[] } {
  const changes = events.filter((event) => event.kind === 'retargeted')
  const seen = facts.toSorted((a, b) => a.at - b.at || +!!a.from - +!!b.from)
  const first = changes[0]?.from ?? seen[0]?.from ?? seen[0]?.base ?? null
  const retargets: Retarget[] = changes.map(({ at, to }) => ({ at, to, source: 'webhook' }))
  for (const { at, base, from } of seen) {
    const standing = retargets.findLast((retarget) => retarget.at < at)?.to ?? first
    if (standing === base || retargets.some((other) => other.at === at && other.to === base))
      continue
    retargets.push({ at, to: base, source: from ? 'webhook' : 'first-sight' })
    retargets.sort((a, b) => a.at - b.at)
  }
  return { first, retargets }
}

// Turns reports of pushes into one ordered list of arrivals. An arrival is the moment at which a
// commit became the head.
//
// One push can be reported several times. From best to weakest, the reports come from GitHub's
// activity list, the timeline's force-pushes, webhooks, and "first sight", which is the time at
// which Clearhead first read the commit as the head. The best report of a push gives its time. A
// report that no better one explains keeps its own time, which may be late. A review may then be
// treated as too old, but never wrongly as fresh.
//
// A gap is a place where a push may be missing. The arrival after it is marked with `afterGap`.

type Report = FactOf<'head'>

interface Arrival extends Omit<Report, 'kind' | 'key'> {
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
function orderArrivals(facts: Report[], timeline: Report[]): Arrival[] {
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
