/**
 * Decides which passes of one installation may talk to GitHub now, and when the others should ask
 * again. Pure. It only ever delays a pass, so losing its state cannot make a decision wrong.
 */
import { laterRate, type Rates } from '../github/client/budget.ts'
import type { LeaseAnswer, LeaseRequest, Priority, Usage } from '../services/quota.ts'
import { type OutsiderState, Outsiders } from './outsiders.ts'

interface Lease {
  width: number
  until: number
  lane?: string
  /** Set if the pass runs on the outsiders' allowance. */
  guests?: string[]
}

export interface QuotaState {
  leases: Record<string, Lease>
  rates: Rates
  /** The latest time that each line of waiting passes has been given. */
  lines: Record<string, number>
  lanes: Record<string, { holder: string; until: number }>
  outsiders: OutsiderState
  queryTime?: Spent[]
}

/**
 * `inFlight`: a pass starts only if the installation then has at most this many requests in flight.
 * `reserve`: it starts only while this part of the hour's quota is left.
 * `queryMs`: it starts only while GraphQL queries have taken at most this long in the last minute.
 * `spacing`: the milliseconds between the times that are given to waiting passes.
 */
const RULES: Record<Priority, Record<'inFlight' | 'reserve' | 'queryMs' | 'spacing', number>> = {
  urgent: { inFlight: 48, reserve: 0, queryMs: 55_000, spacing: 50 },
  ordinary: { inFlight: 36, reserve: 0.1, queryMs: 45_000, spacing: 100 },
  background: { inFlight: 18, reserve: 0.4, queryMs: 30_000, spacing: 250 },
}
/** Cloudflare gives an invocation six connections. A pass gets fewer while others are at work. */
const WIDE = 6
const NARROW = 2
const CROWDED = 12
/** A pass that has not reported back by then is taken to have been restarted. */
const LEASE = 60_000
const LANE_HELD = 10_000
const LANE_SPACING = 1000
/** One slow pass says little about those that wait. If they are all slow, some must ask twice. */
const WIDEST_SPACING = 3000
const LONGEST_LINE = 3_600_000
const DEFAULT_LIMIT = 5000
const REQUESTS_PER_PASS = 5

const EMPTY_QUOTA: QuotaState = {
  leases: {},
  rates: {},
  lines: {},
  lanes: {},
  outsiders: { debt: 0, at: 0, writers: [], known: [] },
}

/** A reason to wait: the line to join, from when, and how far apart its members stand. */
interface Delay {
  line: string
  from: number
  spacing: number
  why: Extract<LeaseAnswer, { granted: false }>['why']
}

export class Allocator {
  readonly state: QuotaState
  readonly #outsiders: Outsiders
  /** Someone who asks again before their time keeps it, and does not lengthen the line. */
  readonly #appointments = new Map<string, { line: string; at: number }>()

  constructor(state: QuotaState = EMPTY_QUOTA) {
    this.state = structuredClone(state)
    const limit = (): number => this.state.rates.core?.limit ?? DEFAULT_LIMIT
    this.#outsiders = new Outsiders(this.state.outsiders, limit)
  }

  acquire(request: LeaseRequest, now: number): LeaseAnswer {
    this.#expire(now)
    delete this.state.leases[request.id]
    const delays: Delay[] = []
    for (const { priority, guests } of this.#claimsOf(request)) {
      const delay = this.#delayOf(request, priority, guests, now)
      if (!delay) return this.#grant(request, priority, guests, now)
      delays.push(delay)
    }
    const timeIn = ({ line, from, spacing }: Delay): number => {
      const held = this.#appointments.get(request.id)
      if (held?.line === line && held.at > now) return held.at
      const last = Math.max(from, this.state.lines[line] ?? 0)
      // A line that is full starts again from its front.
      return Math.ceil((last > from + LONGEST_LINE ? from : last) + spacing)
    }
    const soonest = delays.reduce((a, b) => (timeIn(b) < timeIn(a) ? b : a))
    const at = timeIn(soonest)
    if (at !== this.#appointments.get(request.id)?.at) this.state.lines[soonest.line] = at
    this.#appointments.set(request.id, { line: soonest.line, at })
    return { granted: false, retryAt: at, why: soonest.why }
  }

  /** Gives whether outsiders were involved, which is worth storing. */
  release({ id, requests, rates, queryMs, writers, keepsLane }: Usage, now: number): boolean {
    const { leases, lanes } = this.state
    const { lane, guests } = leases[id] ?? {}
    delete leases[id]
    if (lane && lanes[lane]?.holder === id && !keepsLane) delete lanes[lane]
    this.observe({ rates, queryMs }, now)
    if (guests) this.#outsiders.charge(guests, writers, requests, now)
    return !!guests
  }

  observe({ rates, queryMs }: Pick<Usage, 'rates' | 'queryMs'>, now: number): void {
    if (queryMs) this.state.queryTime = withSpent(this.state.queryTime ?? [], queryMs, now)
    for (const resource of ['core', 'graphql'] as const) {
      const heard = rates[resource]
      if (heard) this.state.rates[resource] = laterRate(this.state.rates[resource], heard)
    }
  }

  /** Gives whether any of them is new. */
  noteWriters(logins: string[]): boolean {
    return this.#outsiders.noteWriters(logins)
  }

  /** When enough of the hour's quota is left for work of this priority. It is `now` if that is so already. */
  reserveEnds(priority: Priority, now: number): number {
    const low = Object.values(this.state.rates).filter(
      ({ remaining, limit }) => remaining < limit * RULES[priority].reserve,
    )
    return Math.max(now, ...low.map(({ resetAt }) => resetAt))
  }

  /** When enough of the minute's time for GraphQL is left for work of this priority. */
  queriesFrom(priority: Priority, now: number): number {
    const { queryTime = [], leases } = this.state
    return withinFrom(queryTime, Object.keys(leases).length, RULES[priority].queryMs, now)
  }

  /** When background work that starts now would get its turn. */
  backgroundFrom(now: number): number {
    return Math.max(this.reserveEnds('background', now), this.state.lines.background ?? 0)
  }

  /** Whether passes are waiting or the quota is low, so that a restart should not forget it. */
  isStrained(now: number): boolean {
    const waiting = Object.values(this.state.lines).some((at) => at > now)
    return waiting || this.reserveEnds('background', now) > now
  }

  #claimsOf({ own, guests }: LeaseRequest): { priority: Priority; guests?: string[] }[] {
    const mine = own || !guests ? [{ priority: own ?? 'ordinary' }] : []
    if (!guests) return mine
    const { logins, priority } = guests
    if (this.#outsiders.includesWriter(logins)) return [...mine, { priority }]
    // The reserve is not for outsiders, whatever they post.
    return [...mine, { priority: priority === 'urgent' ? 'ordinary' : priority, guests: logins }]
  }

  #delayOf(
    { id, lane, notBefore = 0 }: LeaseRequest,
    priority: Priority,
    guests: string[] | undefined,
    now: number,
  ): Delay | null {
    const { inFlight, spacing } = RULES[priority]
    const allowed = guests ? this.#outsiders.allowedFrom(guests) : 0
    if (allowed > now) {
      const apart = this.#outsiders.requestTime * REQUESTS_PER_PASS
      return { line: 'outsiders', from: allowed, spacing: apart, why: 'outsiders' }
    }
    const line = guests ? 'guests' : priority
    const from = Math.max(notBefore, this.reserveEnds(priority, now))
    if (from > now) return { line, from, spacing, why: 'reserve' }
    const share = guests && this.#outsiders.areKnown(guests) ? 'background' : priority
    const { queryTime = [] } = this.state
    const { queryMs } = RULES[share]
    const rested = withinFrom(queryTime, 0, queryMs, now)
    if (rested > now) {
      const apart = Math.min((msPerPass(queryTime, now) * WINDOW) / queryMs, WIDEST_SPACING)
      return { line, from: rested, spacing: Math.max(spacing, apart), why: 'busy' }
    }
    const holder = lane && this.state.lanes[lane]?.holder
    if (holder && holder !== id)
      return { line: `lane:${lane}`, from: now, spacing: LANE_SPACING, why: 'busy' }
    const most = guests ? RULES.background.inFlight : inFlight
    // What the passes under way will spend is a guess, so it holds others up only until they end.
    const full =
      this.#inFlight + this.#widthOf(priority) > most || this.queriesFrom(share, now) > now
    return full ? { line, from: now, spacing, why: 'busy' } : null
  }

  #grant(
    { id, lane }: LeaseRequest,
    priority: Priority,
    guests: string[] | undefined,
    now: number,
  ): LeaseAnswer {
    const width = this.#widthOf(priority)
    this.state.leases[id] = { width, until: now + LEASE, lane, guests }
    if (lane) this.state.lanes[lane] ??= { holder: id, until: now + LANE_HELD }
    this.#appointments.delete(id)
    return { granted: true, width, scarce: this.reserveEnds('background', now) > now }
  }

  get #inFlight(): number {
    return Object.values(this.state.leases).reduce((sum, { width }) => sum + width, 0)
  }

  #widthOf(priority: Priority): number {
    if (priority === 'background') return NARROW
    const room = priority === 'urgent' ? RULES.ordinary.inFlight : CROWDED
    return this.#inFlight <= room ? WIDE : NARROW
  }

  #expire(now: number): void {
    const { leases, lanes, lines } = this.state
    for (const held of [leases, lanes])
      for (const [key, { until }] of Object.entries(held)) if (until <= now) delete held[key]
    for (const [line, at] of Object.entries(lines)) if (at <= now) delete lines[line]
  }
}

// GraphQL allows 60 seconds of its CPU a minute, and then blocks the whole installation. GitHub does not say
// how much is left, and advises to estimate it from response times. Pure.

/** What the passes that ended in the five seconds before `at` spent. */
interface Spent {
  at: number
  ms: number
  passes: number
}

const WINDOW = 60_000
const SLOT = 5000

function withSpent(all: Spent[], ms: number, now: number): Spent[] {
  const at = Math.ceil(now / SLOT) * SLOT
  const slot = all.find((one) => one.at === at)
  const others = lately(all, now).filter((one) => one !== slot)
  return [...others, { at, ms: (slot?.ms ?? 0) + ms, passes: (slot?.passes ?? 0) + 1 }]
}

function msPerPass(all: Spent[], now: number): number {
  const recent = lately(all, now)
  return totalOf(recent, 'ms') / Math.max(totalOf(recent, 'passes'), 1)
}

/** When the last minute's use, with that of the passes under way, falls to `allowed`. */
function withinFrom(all: Spent[], running: number, allowed: number, now: number): number {
  const recent = lately(all, now)
  let used = totalOf(recent, 'ms') + running * msPerPass(all, now)
  let from = now
  for (const { at, ms } of recent) {
    if (used <= allowed) break
    used -= ms
    from = at + WINDOW
  }
  return from
}

function lately(all: Spent[], now: number): Spent[] {
  return all.filter(({ at }) => now < at + WINDOW)
}

function totalOf(all: Spent[], field: 'ms' | 'passes'): number {
  return all.reduce((sum, one) => sum + one[field], 0)
}
