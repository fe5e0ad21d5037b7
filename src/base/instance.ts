/**
 * One base branch's object. It owns the base's health, the order of landing, the update turns and the train.
 *
 * Invariants:
 * - Every change of state is a pure function in `plan/`, applied with no await between reading and setting.
 * - Calls only change the state. `alarm` alone talks to GitHub, and ends by setting the next alarm.
 * - It never merges. It gives one pull request at a time a permit, and that one's coordinator merges.
 */
import type { BaseView } from '../clearance/inputs/base.ts'
import type { Host, Instance } from '../coordinator/state/host.ts'
import { Outbox } from '../coordinator/state/outbox.ts'
import { failureDelay } from '../coordinator/state/schedule.ts'
import { problemOf } from '../coordinator/steps/fault.ts'
import { addBase, type BaseKey, dropBase } from '../db/base/bases.ts'
import { GitHubError } from '../github/client/errors.ts'
import type { BaseHandle, BaseReport, BaseSummary, Nudge } from '../services/base.ts'
import { wakeNumbers } from '../services/fan-out.ts'
import { messageOf } from '../services/services.ts'
import { earliest } from '../util/time.ts'
import { afterNudge, afterReport, afterRetry } from './plan/calls.ts'
import { nextAlarmAt } from './plan/schedule.ts'
import { type BaseState, changed, updateEntry } from './plan/state.ts'
import { summaryOf } from './plan/summary.ts'
import { passTurn } from './plan/update-turns.ts'
import { gistsOf, toWake, viewFor } from './plan/view.ts'
import { type Home, Store } from './store.ts'
import { tell } from './tell.ts'
import { workOnGitHub } from './work.ts'

const WAKES_PER_ALARM = 50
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

  async retry(head: string): Promise<boolean> {
    const store = await this.#store
    const before = store.state
    await this.#set(store, afterRetry(before, head, this.#host.services.now()))
    return !!before.marks[head]?.setback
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
    const outcome = await workOnGitHub(this.#host, store, this.#key)
    for (const news of store.state.news) {
      await tell(services, this.#outbox, store.home ?? home, this.#key.name, news)
      await store.set(changed(store.state, (state) => void state.news.shift()))
    }
    if (outcome !== 'gone' || store.state.branches.length > 0) return
    await dropBase(services.db, this.#key)
    await store.clear()
  }

  async #failed(store: Store, error: unknown): Promise<void> {
    const { now, log } = this.#host.services
    const problem = problemOf(error)
    log('base-failed', { repo: this.#key.repoId, base: this.#key.name, problem })
    const limitedUntil = error instanceof GitHubError ? error.retryAt : null
    await store.set(
      changed(store.state, (state) => {
        state.failures++
        state.retryAt = limitedUntil ?? now() + failureDelay(state.failures)
        if (state.failures >= FAILURES_TO_SHOW) state.problem ??= problem
      }),
    )
  }

  async #wake(store: Store): Promise<void> {
    const { services } = this.#host
    const before = store.state
    const numbers = toWake(before, services.now()).slice(0, WAKES_PER_ALARM)
    if (!numbers[0] || !store.home || services.now() < before.wakeRetryAt) return
    const gists = gistsOf(before, services.now())
    try {
      // The last read before a merge asks this object again, so no wake need stop a pass.
      await wakeNumbers(services, store.home.address, numbers, { quiet: true })
    } catch (error) {
      services.log('object-unreachable', { object: 'pull', problem: messageOf(error) })
      return store.set({ ...store.state, wakeRetryAt: services.now() + 5000 })
    }
    await store.set(
      changed(store.state, (state) => {
        state.wakes = state.wakes.filter((number) => !numbers.includes(number))
        // One that has reported meanwhile has its own, newer gist.
        for (const number of numbers)
          if (state.entries.get(number) === before.entries.get(number))
            updateEntry(state, number, { told: gists.get(number) })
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
