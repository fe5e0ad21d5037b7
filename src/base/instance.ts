/**
 * One base branch's object. It owns the base's health, the order of landing, the update turns and the train.
 *
 * Invariants:
 * - Every change of state is a pure function in `plan/`, applied with no await between reading and setting.
 * - Calls only change the state. `alarm` alone talks to GitHub, and ends by setting the next alarm.
 * - It never merges. It gives one pull request at a time a permit, and that one's own object merges.
 */

import type { BaseAtMerge, BaseView } from '../core/inputs/base.ts'
import { sayMergesSinceGreen } from '../core/messages/gates/base.ts'
import { GitHubError } from '../github/client/errors.ts'
import { notificationOf } from '../notify/notification.ts'
import { Outbox } from '../pull/outbox.ts'
import { problemOf } from '../pull/pass/fault.ts'
import type { BaseEvent, BaseHandle, BaseReport, BaseSummary } from '../services/base.ts'
import { wakeEach } from '../services/fan-out.ts'
import { alarmTime, type Host, type Instance, ringBy } from '../services/host.ts'
import type { Services } from '../services/services.ts'
import { addBase, type BaseKey, dropBase } from '../store/bases.ts'
import { commit } from '../store/db.ts'
import { recordFlakes } from '../store/flakes.ts'
import { addReceipt } from '../store/receipts/write.ts'
import { list } from '../text/words.ts'
import { pauseAfter } from '../util/retry.ts'
import { earliest } from '../util/time.ts'
import { afterEvent, afterReport, afterRetry } from './plan/calls.ts'
import { afterClockChange } from './plan/clock.ts'
import { passTurn } from './plan/line.ts'
import { nextAlarmAt, wakeableAt } from './plan/schedule.ts'
import { type BaseState, changed, type News, updateEntry } from './plan/state.ts'
import { summaryOf } from './plan/summary.ts'
import { recall, toWake, viewFor, viewKeysOf } from './plan/view.ts'
import { type Home, Store } from './store.ts'
import { workOnGitHub } from './work.ts'

const WAKES_PER_ALARM = 50
/** Each costs one of an invocation's 50 D1 queries. */
const NEWS_PER_ALARM = 20
/** A passing error is no news. After this many in a row, everyone who waits is told. */
const FAILURES_TO_SHOW = 3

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
    const store = await this.#open()
    const { address, origin = store.home?.origin, number, policy } = report
    const now = this.#host.services.now()
    const state = afterReport(store.state, report, now)
    await Promise.all([store.setHome({ ...store.home, address, origin }), this.#set(store, state)])
    return viewFor(state, number, policy, now)
  }

  async retry(head: string, key: string): Promise<boolean> {
    const store = await this.#open()
    const state = afterRetry(store.state, head, key, this.#host.services.now())
    await this.#set(store, state)
    return state.heads[head]?.retriedBy === key
  }

  async recall(head: string, at: number): Promise<BaseAtMerge> {
    return recall((await this.#store).state, head, at)
  }

  async announce(announce: BaseEvent): Promise<void> {
    const store = await this.#open()
    if (store.home)
      await this.#set(store, afterEvent(store.state, announce, this.#host.services.now()))
  }

  async describe(): Promise<BaseSummary> {
    return summaryOf((await this.#store).state, this.#key.name, this.#host.services.now())
  }

  async alarm(): Promise<void> {
    const store = await this.#open()
    const { services, storage } = this.#host
    if (!store.home) return
    await store.set(changed(store.state, (state) => passTurn(state, services.now())))
    if (services.now() >= store.state.retryAt)
      await this.#work(store, store.home).catch((error: unknown) => this.#failed(store, error))
    await this.#tell(store)
    await this.#wake(store)
    const sendAt = await this.#outbox.flush()
    const next = earliest([nextAlarmAt(store.state, services.now()), sendAt])
    if (next !== null) await storage.setAlarm(alarmTime(next, services.now()))
  }

  async #open(): Promise<Store> {
    const store = await this.#store
    const repaired = afterClockChange(store.state, this.#host.services.now())
    if (repaired !== store.state) await this.#set(store, repaired)
    return store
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
    const keys = viewKeysOf(before, now)
    // The last read before a merge asks this object again, so no wake need stop a pass.
    const failed = await wakeEach(services, store.home.address, numbers, { quiet: true })
    const woken = numbers.filter((number) => !failed.includes(number))
    await store.set(
      changed(store.state, (state) => {
        state.wakes = state.wakes.filter((number) => !woken.includes(number))
        // One that has reported meanwhile has its own, newer key.
        for (const number of woken)
          if (state.entries.get(number) === before.entries.get(number))
            updateEntry(state, number, { told: keys.get(number) })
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
    await store.set(state)
    const now = this.#host.services.now()
    const due = store.home?.listed ? nextAlarmAt(store.state, now) : now
    if (due !== null) await ringBy(this.#host, alarmTime(due, now))
  }
}

// Tells others what happened on the base: a receipt for each landing, flakes, and notifications.

/** Safe to repeat: a receipt, a flake and a notification each have a key. */
async function tell(
  services: Services,
  outbox: Outbox,
  { address, origin }: Home,
  base: string,
  news: News,
): Promise<void> {
  const { db, now } = services
  const repo = `${address.owner}/${address.name}`
  if (news.kind === 'health') {
    const { red, key, names, merges } = news
    const text = red
      ? `${base} is red: ${list(names)} failed.${sayMergesSinceGreen(merges)} Only a fix lands until it is green.`
      : `${base} is green again.`
    const page =
      origin && `${origin.replace(/\/+$/, '')}/repos/${repo}/bases/${encodeURIComponent(base)}`
    const about = { repo, number: null, title: base, text, url: page ?? null }
    return outbox.add(
      notificationOf(`${address.id}:${base}:${key}`, {
        ...about,
        event: red ? 'base-red' : 'base-green',
      }),
    )
  }
  if (news.kind === 'flake') {
    const found = news.checks.map((check) => ({
      ...check,
      sha: news.tree,
      number: null,
      at: now(),
    }))
    return void (await commit(db, recordFlakes(db, address.id, found)))
  }
  const { number, ...receipt } = news
  const key = { repoId: address.id, number }
  await addReceipt(db, key, now(), receipt, `landing:${number}`)
  const { batch, expected, found } = news
  if (expected === found) return
  const fact = { kind: 'other-tree', key: 'other-tree', at: now(), batch, expected, found } as const
  await services.pull(key).wake({ address, number, facts: [fact] })
}
