/**
 * Finds what changed without a webhook, for a whole installation at a time. It only wakes pull
 * requests, so an idle one costs nothing by itself. One round may take several invocations.
 */

import { and, between, eq, gt, inArray, sql } from 'drizzle-orm'
import type { Budget } from '../../github/client/budget.ts'
import type { GitHub } from '../../github/client/client.ts'
import { GitHubError, OutOfRequests } from '../../github/client/errors.ts'
import { Lookups } from '../../github/client/lookups.ts'
import { isTooLarge, STAYS_SMALL } from '../../github/client/timeouts.ts'
import { policyFileOf, resolvePolicy } from '../../github/repo/policy-file.ts'
import { wakeDue, wakeEach } from '../../services/fan-out.ts'
import type { SweepFailure } from '../../services/quota.ts'
import { messageOf, type Services } from '../../services/services.ts'
import { among } from '../../store/db.ts'
import { markDue, OPEN } from '../../store/pulls.ts'
import { addressOf, type Repo, updateInstallation } from '../../store/repos.ts'
import { pulls, repos } from '../../store/schema.ts'
import { MINUTE } from '../../util/time.ts'
import { findChanged, type ListedPage, pointsOf, readListings, upTo } from './listing.ts'
import { compareSettings } from './settings.ts'

/** A page that is still to be listed. */
interface Place {
  repo: number
  size: number
  after: string | null
  above: number
}

export interface SweepState {
  beganAt: number
  /** The GraphQL points that the last whole round cost. */
  points: number
  /** The round under way: its last repository so far, the pages put off, and what it has spent. */
  round?: { repo: number; places: Place[]; points: number; requests: number; checked: number }
  /** Until then a query lists only a small page, because a larger one timed out. */
  smallUntil?: number
  failure?: SweepFailure
  /** The digest of each repository's settings, and the repository whose settings were read last. */
  settings: Record<number, string>
  settingsRepo: number
  /** When the last round began that read the settings of quiet repositories too. */
  settingsAt: number
}

/** `recent` counts the open pull requests whose state has changed lately. */
type Counted = Repo & { open: number; recent: number }

const CRON = 5 * MINUTE
const LONGEST_PERIOD = 25 * MINUTE
/** Rounds are spaced so that listing costs about 150 points an hour. */
const TIME_PER_POINT = 25_000
const SETTINGS_REQUESTS_PER_MINUTE = 5
const PAGE = 100
const SMALL_PAGE = 25
const REPOS_PER_QUERY = 20
/** Each step costs up to two D1 queries, of an invocation's 50. */
const MAX_STEPS = 12
const MAX_WAKES = 200
const MAX_FAILURES = 5
/** A few pull requests that have not been read for this long are read again, in case all else missed a change. */
const REREAD_AFTER = 6 * 60 * MINUTE

function periodOf({ points }: SweepState): number {
  return Math.min(Math.max(points * TIME_PER_POINT, CRON), LONGEST_PERIOD)
}

/** Starts a round, unless one is under way or the last is too recent. A small installation is swept on every call. */
export function sweepIfDue(old: SweepState | undefined, now: number, forced: boolean): SweepState {
  const state = old ?? { beganAt: 0, points: 0, settings: {}, settingsRepo: 0, settingsAt: 0 }
  const period = periodOf(state)
  const due = !state.round && (period === CRON || now >= state.beganAt + period - CRON / 2)
  const round = { repo: 0, places: [], points: 0, requests: 0, checked: 0 }
  const settingsAt = now >= state.settingsAt + LONGEST_PERIOD - CRON / 2 ? now : state.settingsAt
  return due || forced ? { ...state, beganAt: now, settingsAt, round } : state
}

/** Works on the round in `state`, and changes it. Gives whether to go on at once. */
export async function continueSweep(
  services: Services,
  installationId: number,
  state: SweepState,
  budget: Budget,
  noteWriters: (logins: string[]) => void,
): Promise<boolean> {
  const { db, app, now } = services
  const its = and(inArray(pulls.state, OPEN), eq(pulls.repoId, repos.id))
  const open = db.$count(pulls, its)
  const recent = db.$count(pulls, and(its, gt(pulls.since, now() - 3 * CRON)))
  const rows = await db
    .select({ repo: repos, open, recent })
    .from(repos)
    .where(and(eq(repos.installationId, installationId), eq(repos.active, true)))
    .orderBy(repos.id)
  const all = rows.map(({ repo, ...counts }) => ({ ...repo, ...counts }))
  if (!state.round || all.some(({ pausedUntil }) => pausedUntil > now())) return false

  const sweep = new Sweep(services, app.asInstallation(installationId, budget), state, all)
  try {
    for (let step = 0; step < MAX_STEPS && state.round && sweep.mayGoOn; step++) await sweep.step()
  } catch (error) {
    if (error instanceof OutOfRequests) return true
    if (error instanceof GitHubError && error.retryAt)
      await updateInstallation(db, installationId, { pausedUntil: error.retryAt })
    throw error
  } finally {
    noteWriters(sweep.writers)
    if (sweep.marked) await wakeDue(services)
  }
  return !!state.round && sweep.failures < MAX_FAILURES
}

class Sweep {
  /** Some pull request has been marked due. */
  marked = false
  /** Failed requests in a row. In an outage the round waits for the next run of the cron. */
  failures = 0
  /** Who has write access to the repositories whose settings were read. */
  readonly writers: string[] = []
  #wakes = 0
  readonly #services: Services
  readonly #github: GitHub
  readonly #state: SweepState
  readonly #round: NonNullable<SweepState['round']>
  readonly #repos: Counted[]
  readonly #lookups: Lookups

  constructor(services: Services, github: GitHub, state: SweepState, all: Counted[]) {
    this.#services = services
    this.#github = github
    this.#state = state
    this.#round = state.round as NonNullable<SweepState['round']>
    this.#repos = all
    this.#lookups = new Lookups(services.now)
  }

  get mayGoOn(): boolean {
    return this.failures < MAX_FAILURES && this.#wakes < MAX_WAKES
  }

  async step(): Promise<void> {
    const round = this.#round
    const putOff = round.places.slice(0, 1)
    const places = putOff[0] ? putOff : this.#nextPlaces()
    if (places.length === 0) return this.#checkSettings()
    const { now } = this.#services
    const began = now()
    const more = await this.#list(places).catch((error: unknown) => {
      if (isTooLarge(error, now() - began)) this.#state.smallUntil = now() + STAYS_SMALL
      if (error instanceof GitHubError && !error.retryAt && round.points === 0)
        this.#state.failure = { status: error.status }
      return this.#split(places, error)
    })
    round.places = [...more, ...round.places.slice(1)]
    round.repo = Math.max(round.repo, ...places.map(({ repo }) => repo))
  }

  get #pageSize(): number {
    return this.#services.now() < (this.#state.smallUntil ?? 0) ? SMALL_PAGE : PAGE
  }

  /** As many repositories as fill one page, each with a little room for pull requests that are new. */
  #nextPlaces(): Place[] {
    const places: Place[] = []
    let listed = 0
    for (const { id, open } of this.#repos.filter(({ id }) => id > this.#round.repo)) {
      const size = Math.min(open + 1, this.#pageSize)
      listed += size
      if (places.length > 0 && (listed > this.#pageSize || places.length === REPOS_PER_QUERY)) break
      places.push({ repo: id, size, after: null, above: 0 })
    }
    return places
  }

  /** Gives the pages that follow these. */
  async #list(places: Place[]): Promise<Place[]> {
    const wanted = places.flatMap((place) => {
      const repo = this.#repos.find(({ id }) => id === place.repo)
      return repo ? { ...place, repo, owner: repo.owner, name: repo.name } : []
    })
    if (!wanted[0]) return []
    const listings = await readListings(this.#github, wanted)
    this.failures = 0
    this.#state.failure = undefined
    this.#round.points += pointsOf(wanted)
    const pages = wanted.flatMap(({ repo, above, size }, i) => {
      const listing = listings[i]
      return listing?.databaseId === repo.id ? { repo, above, size, listing } : []
    })
    await this.#checkPolicies(pages.filter(({ repo, listing }) => repo.open && listing.merged))
    const changed = await findChanged(this.#services.db, pages)
    for (const [i, { repo }] of pages.entries()) await this.#wake(repo, changed[i] ?? [])
    return pages.flatMap((page) => {
      const { hasNextPage, endCursor: after } = page.listing.open.pageInfo
      const size = page.size === SMALL_PAGE ? SMALL_PAGE : this.#pageSize
      return hasNextPage && after ? { repo: page.repo.id, size, after, above: upTo(page) } : []
    })
  }

  /** GitHub gives up on a query after ten seconds, so one that fails is tried in smaller parts. */
  #split(places: Place[], error: unknown): Place[] {
    if (places[1]) {
      this.#tolerate(error)
      return places.map((place) => ({ ...place, size: Math.min(place.size, this.#pageSize) }))
    }
    const smaller = places.filter(({ size }) => size > SMALL_PAGE)
    this.#tolerate(error, smaller[0] ? undefined : places[0]?.repo)
    return smaller.map((place) => ({ ...place, size: SMALL_PAGE }))
  }

  /** One repository's failure stops no other. It is logged if `repo` is given up on for this round. */
  #tolerate(error: unknown, repo?: number): void {
    if (!(error instanceof GitHubError) || error.retryAt) throw error
    this.failures++
    if (repo) this.#services.log('job-failed', { job: 'sweep', repo, problem: messageOf(error) })
  }

  async #checkPolicies(pages: ListedPage[]): Promise<void> {
    const changed: number[] = []
    for (const { repo, listing } of pages.filter(({ repo }) => repo.policyDigest)) {
      const file = policyFileOf(listing)
      const { digest } = await resolvePolicy(this.#github, this.#lookups, file, null)
      if (digest !== repo.policyDigest) changed.push(repo.id)
    }
    if (changed[0]) await markDue(this.#services.db, changed)
    this.marked ||= changed.length > 0
  }

  /** The repositories take turns from one round to the next, within an allowance of requests. */
  async #checkSettings(): Promise<void> {
    const [state, round, { budget }] = [this.#state, this.#round, this.#github]
    const everywhere = state.settingsAt === state.beganAt
    const busy = this.#repos.filter(({ open, recent }) => (everywhere ? open : recent) > 0)
    const repo = busy.find(({ id }) => id > state.settingsRepo) ?? busy[0]
    const allowance = (periodOf(state) / MINUTE) * SETTINGS_REQUESTS_PER_MINUTE
    if (!repo || round.checked >= busy.length || round.requests >= allowance) return this.#finish()
    const left = budget.left
    try {
      const found = await compareSettings(
        this.#services,
        this.#github,
        repo,
        state.settings[repo.id],
        everywhere,
      )
      state.settings[repo.id] = found.digest
      this.marked ||= found.marked
      this.writers.push(...(found.writers ?? []))
    } catch (error) {
      this.#tolerate(error, repo.id)
    } finally {
      round.requests += left - budget.left
    }
    round.checked++
    state.settingsRepo = repo.id
  }

  async #finish(): Promise<void> {
    const { db, now } = this.#services
    const state = this.#state
    const ids = this.#repos.flatMap(({ id, open }) => (open > 0 ? id : []))
    const mine = inArray(pulls.repoId, among(ids))
    const unread = await db
      .select({ repoId: pulls.repoId, number: pulls.number })
      .from(pulls)
      .where(
        and(inArray(pulls.state, OPEN), mine, between(pulls.lookedAt, 1, now() - REREAD_AFTER)),
      )
      .orderBy(sql`status ->> 'problem' is not null`, pulls.lookedAt)
      .limit(Math.min(Math.round(periodOf(state) / CRON), 3))
    for (const { repoId, number } of unread) {
      const repo = this.#repos.find(({ id }) => id === repoId)
      if (repo) await this.#wake(repo, [number])
    }
    Object.assign(state, { points: this.#round.points, round: undefined })
  }

  /** One that cannot be woken still differs at the next round. */
  async #wake(repo: Repo, numbers: number[]): Promise<void> {
    this.#wakes += numbers.length
    // The sweep knows nothing that a read would not show, so it need not overtake a pass.
    await wakeEach(this.#services, addressOf(repo), numbers, { quiet: true, background: true })
  }
}
