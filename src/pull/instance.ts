/** Hosts a pull request's state machine in a Durable Object. It does the I/O that `step` asks for. */

import { stopsMerge } from '../core/commands/table.ts'
import type { Fact } from '../core/inputs/facts.ts'
import { type Host, type Instance, ringBy } from '../services/host.ts'
import type { PullHandle, Report, Wake } from '../services/wake.ts'
import type { Memory, PendingWake } from './memory.ts'
import { Outbox } from './outbox.ts'
import { runPass } from './pass/run.ts'
import { type PullEvent, type PullState, type Step, step } from './plan.ts'
import { pollReactions } from './poll.ts'

/** A refresh renews a token that is older than this, in case a permission has been granted since. */
const TOKEN_TRUSTED = 60_000
/** How long a refresh waits for its pass. */
const REFRESH_TIMEOUT = 45_000

export class PullInstance implements Instance, PullHandle {
  readonly #host: Host
  readonly #outbox: Outbox
  readonly #loaded: Promise<void>
  #state: PullState = {}
  /** The callers that wait for the next pass, and those that wait for the running one. */
  #refreshers: ((report: Report) => void)[] = []
  #served: ((report: Report) => void)[] = []
  readonly #watchers = new Set<() => void>()

  constructor(host: Host) {
    const { storage, services, background } = host
    this.#host = host
    this.#outbox = new Outbox(storage, services, background)
    this.#loaded = Promise.all([
      storage.get<PendingWake>('mail'),
      storage.get<Memory>('memory'),
    ]).then(([mail, memory]) => {
      this.#state = { mail, memory }
    })
  }

  async wake(wake: Wake): Promise<void> {
    await this.#loaded
    await this.#apply({ kind: 'wake', wake, overtakes: !wake.quiet })
  }

  refresh(wake: Wake): Promise<Report> {
    const slow = { problem: 'Clearhead is still reading GitHub.', missing: false }
    return this.#within(REFRESH_TIMEOUT, async (timeUp) => {
      await this.#loaded
      const report = new Promise<Report>((resolve) => this.#refreshers.push(resolve))
      const since = this.#host.services.now() - TOKEN_TRUSTED
      // Only a button that stops a merge overtakes a pass, or a caller that keeps asking would prevent it.
      const overtakes = !!wake.facts?.some(
        (fact) => fact.kind === 'button' && stopsMerge(fact.command),
      )
      await this.#apply({
        kind: 'wake',
        wake: { ...wake, since, fresh: true, retry: true },
        overtakes,
      })
      return Promise.race([report, timeUp.then(() => slow)])
    })
  }

  watch(revision: string | null, ms: number): Promise<Report> {
    const changed = (): boolean => {
      const { mail, memory, running } = this.#state
      return memory?.revision
        ? memory.revision !== revision
        : revision === null && !mail && !running
    }
    return this.#within(ms, async (timeUp) => {
      await this.#loaded
      let check = (): void => {}
      const change = new Promise<void>((resolve) => {
        check = () => changed() && resolve()
      })
      check()
      this.#watchers.add(check)
      await Promise.race([change, timeUp])
      this.#watchers.delete(check)
      return { problem: this.#state.memory?.problem ?? null, missing: false }
    })
  }

  async differsFrom(revision: string): Promise<boolean> {
    await this.#loaded
    const current = this.#state.memory?.revision
    return !!current && current !== revision
  }

  async forget(): Promise<void> {
    await this.#loaded
    await this.#apply({ kind: 'forget', owes: !!(await this.#host.storage.get('intent')) })
  }

  async alarm(): Promise<void> {
    await this.#loaded
    await this.#apply({ kind: 'alarm' })
    await this.#apply({ kind: 'idle', outboxAt: await this.#outbox.flush() })
  }

  /** The state changes and the writes are issued before the first await, so no other event can come between them. */
  async #apply(event: PullEvent): Promise<void> {
    const { storage, services } = this.#host
    const { state, store = {}, clear, action } = step(this.#state, event, services.now())
    this.#state = state
    if (action?.kind === 'pass') this.#served = this.#refreshers.splice(0)
    if (clear) return storage.deleteAll()
    await Promise.all(
      Object.entries(store).map(([key, value]) =>
        value ? storage.put(key, value) : storage.delete(key),
      ),
    )
    if (action) await this.#perform(action)
  }

  async #perform(action: NonNullable<Step['action']>): Promise<void> {
    const { storage, services } = this.#host
    switch (action.kind) {
      case 'ring-by':
        return ringBy(this.#host, action.at)
      case 'ring-at':
        return storage.setAlarm(action.at)
      case 'poll':
        return this.#apply({ kind: 'polled', ...(await pollReactions(services, action.memory)) })
      case 'pass':
        return this.#pass(structuredClone(action.memory), action.mail)
      case 'answer':
        for (const resolve of this.#served.splice(0)) resolve(action.report)
        return
      case 'try-forgetting':
        return this.forget()
    }
  }

  async #pass(memory: Memory, pendingWake: PendingWake | undefined): Promise<void> {
    const { storage, services, background } = this.#host
    const { number } = memory
    try {
      const end = await runPass({
        services,
        storage,
        memory,
        pendingWake,
        pendingFacts: await storage.list<Fact>({ prefix: 'fact:' }),
        outbox: this.#outbox,
        overtaken: () => this.#state.running?.overtaken ?? true,
        joining: (base) => this.#apply({ kind: 'joining', base }),
        later: (work) =>
          background(work.then((facts) => this.wake({ address: memory.address, number, facts }))),
      })
      await this.#apply({ kind: 'passed', end, memory })
    } catch (error) {
      await this.#apply({ kind: 'crashed', mail: pendingWake })
      throw error
    } finally {
      this.#refreshers.push(...this.#served.splice(0))
      for (const check of this.#watchers) check()
    }
  }

  /** The timer is cleared afterwards, because a pending one keeps the object running and billed. */
  async #within<T>(ms: number, work: (timeUp: Promise<void>) => Promise<T>): Promise<T> {
    let clear = (): void => {}
    const timeUp = new Promise<void>((resolve) => {
      clear = this.#host.after(ms, resolve)
    })
    return work(timeUp).finally(clear)
  }
}
