/**
 * One base branch's object. It owns the base's health, the order of landing, the update turns and the train.
 *
 * Invariants:
 * - Every change of state is a pure function in `plan/`, applied with no await between reading and setting.
 * - Calls only change the state. `alarm` alone talks to GitHub, and ends by setting the next alarm.
 * - It never merges. It gives one pull request at a time a permit, and that one's coordinator merges.
 */

import type { BaseAtMerge, BaseView } from '../clearance/inputs/base.ts'
import type { Host, Instance } from '../coordinator/state/host.ts'
import { Outbox } from '../coordinator/state/outbox.ts'
import { problemOf } from '../coordinator/steps/fault.ts'
import { addBase, type BaseKey, dropBase } from '../db/base/bases.ts'
import { GitHubError } from '../github/client/errors.ts'
import type { BaseHandle, BaseReport, BaseSummary, Nudge } from '../services/base.ts'
import { wakeEach } from '../services/fan-out.ts'
import { pauseAfter } from '../util/retry.ts'
import { earliest } from '../util/time.ts'
import { afterNudge, afterReport, afterRetry } from './plan/calls.ts'
import { nextAlarmAt, wakeableAt } from './plan/schedule.ts'
import { type BaseState, changed, type News, updateEntry } from './plan/state.ts'
import { summaryOf } from './plan/summary.ts'
import { passTurn } from './plan/update-turns.ts'
import { gistsOf, recall, toWake, viewFor } from './plan/view.ts'
import { type Home, Store } from './store.ts'
import { tell } from './tell.ts'
import { workOnGitHub } from './work.ts'

const WAKES_PER_ALARM = 50
/** Each costs one of an invocation's 50 D1 queries. */
const NEWS_PER_ALARM = 20
/** A passing error is no news. After this many in a row, everyone who waits is told. */
const FAILURES_TO_SHOW = 3
/** An alarm may be a minute late. One that is later still must not stand in for a new one. */
const ALARM_LOST = 60_000

export class BaseInstance implements Instance, BaseHandle {
  readonly #host: Host
  readonly #key: BaseKey
  readonly #store: Promise<Store>
  readonly #outbox: Outbox

  /** `id` is `REPO_ID:BRANCH`. */
  constructor(host: Host, id: string) {
    const colon = id.indexOf(':')
    this.#host = host
    this.#key = { repoId: Number(id.slice(0, colon)), name: id.slice(colon + 1) }
    this.#store = Store.load(host.storage)
    this.#outbox = new Outbox(host.storage, host.services, host.background)
  }

  async report(report: BaseReport): Promise<BaseView> {
    const store = await this.#store
    const { address, origin = store.home?.origin, number, policy } = report
    const now = this.#host.services.now()
    const state = afterReport(store.state, report, now)
    await Promise.all([store.setHome({ ...store.home, address, origin }), this.#set(store, state)])
    return viewFor(state, number, policy, now)
  }

  async retry(head: string, key: string): Promise<boolean> {
    const store = await this.#store
    const state = afterRetry(store.state, head, key, this.#host.services.now())
    await this.#set(store, state)
    return state.marks[head]?.retriedBy === key
  }

  async recall(head: string, at: number): Promise<BaseAtMerge> {
    return recall((await this.#store).state, head, at)
  }

  async nudge(nudge: Nudge): Promise<void> {
    const store = await this.#store
    if (store.home)
      await this.#set(store, afterNudge(store.state, nudge, this.#host.services.now()))
  }

  async describe(): Promise<BaseSummary> {
    return summaryOf((await this.#store).state, this.#key.name)
  }

  async alarm(): Promise<void> {
    const store = await this.#store
    const { services, storage } = this.#host
    if (!store.home) return
    await store.set(changed(store.state, (state) => passTurn(state, services.now())))
    if (services.now() >= store.state.retryAt)
      await this.#work(store, store.home).catch((error: unknown) => this.#failed(store, error))
    await this.#tell(store)
    await this.#wake(store)
    const sendAt = await this.#outbox.flush()
    const next = earliest([nextAlarmAt(store.state, services.now()), sendAt])
    // workerd never fires an alarm that is set for the running one's millisecond.
    if (next !== null) await storage.setAlarm(Math.ceil(Math.max(next, services.now() + 1)))
  }

  async #work(store: Store, home: Home): Promise<void> {
    const { services } = this.#host
    if (!home.listed) {
      await addBase(services.db, this.#key)
      await store.setHome({ ...(store.home ?? home), listed: true })
    }
    if ((await workOnGitHub(this.#host, store, this.#key)) !== 'gone') return
    await this.#tell(store)
    if (store.state.branches.length > 0 || store.state.news.length > 0) return
    await dropBase(services.db, this.#key)
    await store.clear()
  }

  async #failed(store: Store, error: unknown): Promise<void> {
    const { now } = this.#host.services
    const problem = this.#log(error)
    const limitedUntil = error instanceof GitHubError ? error.retryAt : null
    await store.set(
      changed(store.state, (state) => {
        state.failures++
        state.retryAt = limitedUntil ?? now() + pauseAfter('failure', state.failures)
        // Only a read ends the problem.
        state.readAt ??= state.retryAt
        if (state.failures >= FAILURES_TO_SHOW) state.problem ??= problem
      }),
    )
  }

  #log(error: unknown): string {
    const problem = problemOf(error)
    this.#host.services.log('base-failed', {
      repo: this.#key.repoId,
      base: this.#key.name,
      problem,
    })
    return problem
  }

  /** Only the alarm adds news, so the list stays as it is meanwhile. */
  async #tell(store: Store): Promise<void> {
    const { services } = this.#host
    const { news, tellRetryAt } = store.state
    if (!store.home || news.length === 0 || services.now() < tellRetryAt) return
    const failed: News[] = []
    for (const one of news.slice(0, NEWS_PER_ALARM)) {
      await tell(services, this.#outbox, store.home, this.#key.name, one).catch(
        (error: unknown) => {
          this.#log(error)
          failed.push(one)
        },
      )
    }
    await store.set(
      changed(store.state, (state) => {
        state.news = [...news.slice(NEWS_PER_ALARM), ...failed]
        state.tellFailures = failed.length > 0 ? state.tellFailures + 1 : 0
        if (failed.length > 0)
          state.tellRetryAt = services.now() + pauseAfter('failure', state.tellFailures)
      }),
    )
  }

  async #wake(store: Store): Promise<void> {
    const { services } = this.#host
    const [before, now] = [store.state, services.now()]
    const numbers = toWake(before, now)
      .filter((number) => wakeableAt(before, number, now) === now)
      .slice(0, WAKES_PER_ALARM)
    if (numbers.length === 0 || !store.home) return
    const gists = gistsOf(before, now)
    // The last read before a merge asks this object again, so no wake need stop a pass.
    const failed = await wakeEach(services, store.home.address, numbers, { quiet: true })
    const woken = numbers.filter((number) => !failed.includes(number))
    await store.set(
      changed(store.state, (state) => {
        state.wakes = state.wakes.filter((number) => !woken.includes(number))
        // One that has reported meanwhile has its own, newer gist.
        for (const number of woken)
          if (state.entries.get(number) === before.entries.get(number))
            updateEntry(state, number, { told: gists.get(number) })
        state.unreached = toWake(state, now).filter((number) =>
          (numbers.includes(number) ? failed : state.unreached).includes(number),
        )
        if (failed.length > 0)
          state.wakeRetryAt = services.now() + pauseAfter('failure', ++state.wakeFailures)
        else if (state.unreached.length === 0) state.wakeFailures = 0
      }),
    )
  }

  /** Stores the state, and brings the alarm forward if it calls for that. */
  async #set(store: Store, state: BaseState): Promise<void> {
    const { storage, services } = this.#host
    await store.set(state)
    const now = services.now()
    const due = store.home?.listed ? nextAlarmAt(store.state, now) : now
    if (due === null) return
    const [alarm, at] = [await storage.getAlarm(), Math.ceil(Math.max(due, now + 1))]
    if (alarm === null || alarm > at || alarm < now - ALARM_LOST) await storage.setAlarm(at)
  }
}
