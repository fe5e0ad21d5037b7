/** One installation's object. It shares out the quota, and paces the work that concerns many pull requests. */

import type { Budget } from '../github/client/budget.ts'
import { continueSweep, type SweepState, sweepIfDue } from '../jobs/sweep/sweep.ts'
import { Allocator, type QuotaState } from '../quota/allocator.ts'
import { wakeSomeDue } from '../services/fan-out.ts'
import { alarmTime, type Host, type Instance, ringBy } from '../services/host.ts'
import type {
  LeaseAnswer,
  LeaseRequest,
  QuotaHandle,
  SweepFailure,
  Usage,
} from '../services/quota.ts'
import { messageOf, REQUESTS_PER_INVOCATION } from '../services/services.ts'
import { pauseAfter } from '../util/retry.ts'

/** The pause between two batches of wakes, or two parts of a sweep. */
const STEP = 5000

/** The batches in a row of which nothing could be woken. */
interface WakeFailures {
  count: number
  retryAt: number
}

export class InstallationInstance implements Instance, QuotaHandle {
  readonly #host: Host
  readonly #id: number
  readonly #allocator: Promise<Allocator>
  #work: Promise<unknown> = Promise.resolve()

  constructor(host: Host, installationId: number) {
    this.#host = host
    this.#id = installationId
    this.#allocator = host.storage.get<QuotaState>('quota').then((state) => new Allocator(state))
  }

  async acquire(request: LeaseRequest): Promise<LeaseAnswer> {
    const allocator = await this.#allocator
    const grant = allocator.acquire(request, this.#host.services.now())
    await this.#store(allocator)
    return grant
  }

  async release(usage: Usage): Promise<void> {
    const allocator = await this.#allocator
    await this.#store(allocator, allocator.release(usage, this.#host.services.now()))
  }

  async wakeDue(): Promise<void> {
    const { storage } = this.#host
    const failed = await storage.get<WakeFailures>('wake-failures')
    // The new marks may be for other pull requests than the ones that cannot be woken.
    if (failed) await storage.put('wake-failures', { ...failed, retryAt: 0 })
    await storage.put('due', this.#now)
    await this.#ringBy(this.#now)
  }

  async sweep({ now: forced }: { now: boolean }): Promise<SweepFailure | undefined> {
    await this.#inTurn(() => this.#sweep((state) => sweepIfDue(state, this.#now, forced)))
    return (await this.#host.storage.get<SweepState>('sweep'))?.failure
  }

  /** If this throws, the next run of the cron starts the work again. */
  alarm(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#wakeSome()
      await this.#sweep((state) => state)
    })
  }

  get #now(): number {
    return this.#host.services.now()
  }

  async #wakeSome(): Promise<void> {
    const { storage, services } = this.#host
    const since = await storage.get<number>('due')
    if (since === undefined) return
    const from = (await this.#allocator).backgroundFrom(this.#now)
    if (from > this.#now + STEP) return this.#ringBy(from)
    const failed = await storage.get<WakeFailures>('wake-failures')
    if (failed && this.#now < failed.retryAt) return this.#ringBy(failed.retryAt)
    await this.#ringBy(this.#now + STEP)
    const outcome = await wakeSomeDue(services, this.#id, since).catch((error: unknown) => {
      this.#failed('wake', error)
      return 'stuck'
    })
    if (outcome === 'stuck') {
      const count = (failed?.count ?? 0) + 1
      return storage.put('wake-failures', {
        count,
        retryAt: this.#now + pauseAfter('failure', count),
      })
    }
    if (failed) await storage.delete('wake-failures')
    if (outcome === 'done' && since === (await storage.get<number>('due')))
      await storage.delete('due')
  }

  async #sweep(start: (state?: SweepState) => SweepState | undefined): Promise<void> {
    const { storage, services } = this.#host
    const allocator = await this.#allocator
    const state = start(await storage.get<SweepState>('sweep'))
    if (!state?.round) return
    // The sweep is cheap, and is how a lost approval is found, so it goes on longer than what it wakes.
    if (allocator.reserveEnds('ordinary', this.#now) > this.#now) return storage.put('sweep', state)
    const rested = allocator.queriesFrom('ordinary', this.#now)
    if (rested > this.#now) {
      await storage.put('sweep', state)
      return this.#ringBy(rested)
    }
    const budget = { left: REQUESTS_PER_INVOCATION, rates: {}, queryMs: 0 } satisfies Budget
    let learned = false
    const noteWriters = (logins: string[]): void => {
      learned = allocator.noteWriters(logins)
    }
    const goOn = await continueSweep(services, this.#id, state, budget, noteWriters).catch(
      (error: unknown) => this.#failed('sweep', error),
    )
    allocator.observe(budget, this.#now)
    await this.#store(allocator, learned)
    await storage.put('sweep', state)
    if (goOn) await this.#ringBy(this.#now + STEP)
  }

  #failed(job: string, error: unknown): void {
    const problem = messageOf(error)
    this.#host.services.log('job-failed', { job, installation: this.#id, problem })
  }

  /** Calls and alarms interleave, and two sweeps must not share one cursor. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#work.then(work)
    this.#work = done.catch(() => {})
    return done
  }

  /** An alarm that is overdue at all is replaced. */
  #ringBy(at: number): Promise<void> {
    return ringBy(this.#host, alarmTime(at, this.#now), 0)
  }

  /** Cloudflare bills each write, and in quiet times there is nothing to remember. */
  async #store(allocator: Allocator, changed = false): Promise<void> {
    const strained = allocator.isStrained(this.#now)
    if (!changed && !strained) return
    // A lease that is stored and never stored as released would hold its place after a restart.
    const leases = strained ? allocator.state.leases : {}
    await this.#host.storage.put('quota', { ...allocator.state, leases })
  }
}
