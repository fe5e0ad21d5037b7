import type { Env } from '../../../src/env.ts'
import { GitHubApp } from '../../../src/github/client/app.ts'
import { app } from '../../../src/http/app.ts'
import { runCron } from '../../../src/objects/scheduler.ts'
import { objectsOver } from '../../../src/services/objects.ts'
import { type Services, servicesOf } from '../../../src/services/services.ts'
import { connect } from '../../../src/store/db.ts'
import { bindingOver, emptyDatabase } from '../../simulation/platform/database.ts'
import { API_TOKEN, BaseWorker, type WorkerOptions } from '../base-worker.ts'
import type { SelfWindingClock } from './clock.ts'
import { signJwt } from './jwt.ts'
import { VirtualObject } from './object.ts'

/** The milliseconds that one leg of a trip takes. */
const LATENCY = { database: 1, network: 5 }
/** Longer than any leg, so that work under way shows within it. */
const WATCH_MS = 20
const CRON_PERIOD = 5 * 60_000

/** The production routes, jobs and coordinators, in this process and on a virtual clock. */
export class VirtualWorker extends BaseWorker {
  override url = 'https://clearhead.test'
  /** The errors that no handler caught. */
  readonly crashes: string[] = []
  /** By name, such as `REPO_ID/NUMBER` or `installation:ID`. */
  readonly objects = new Map<string, VirtualObject>()
  #objectFault?: (name: string, method: string) => unknown
  #databaseFault?: (statements: string[]) => unknown
  #databaseLatency = LATENCY.database
  #legs = 0
  #skew = 0
  #clock: SelfWindingClock
  #env: Env
  #services: Services

  constructor(options: WorkerOptions, clock: SelfWindingClock) {
    super(options)
    this.#clock = clock
    emptyDatabase()
    const trip = async <T>(ms: number, effect: () => T) => {
      await clock.sleep(ms)
      this.#legs++
      const result = await effect()
      await clock.sleep(ms)
      this.#legs++
      return result
    }
    this.db = bindingOver((effect, statements) =>
      trip(this.#databaseLatency, () => {
        this.#databaseFault?.(statements)
        return effect()
      }),
    )
    this.#env = { API_TOKEN, ...options.bindings, DB: this.db } as Env

    const fetch = (url: string, { signal: _, ...init }: RequestInit) =>
      trip(LATENCY.network, () => this.route(new Request(url, init)))
    // The routes ask `servicesOf` for the services of this environment, and so get these.
    this.#services = Object.assign(servicesOf(this.#env), {
      db: connect(this.db),
      app: new GitHubApp({ apiUrl: 'https://api.github.com', fetch, now: clock.now }, signJwt),
      modelFetch: fetch,
      notifyFetch: fetch,
      now: () => clock.now() + this.#skew,
      log: (event, fields) => void this.logs.push(JSON.stringify({ event, ...fields })),
      ...objectsOver(async (name, method, args) => {
        const held = this.#objectFault?.(name, method)
        if (held instanceof Promise) await held
        const object =
          this.objects.get(name) ?? new VirtualObject(this.#services, clock, this.#crashed)
        this.objects.set(name, object)
        return object.invoke(name, method, args)
      }),
    } satisfies Partial<Services>)
  }

  /** Any object's work counts, since one may wake another. So do queries and requests in the background. */
  async isBusy(name: string) {
    const before = this.#legs
    await this.#clock.sleep(WATCH_MS)
    if (this.#legs > before || this.objects.get(name)?.collecting) return true
    return [...this.objects.values()].some((object) => object.busy)
  }

  /** `fault` runs before each call to an object. It may throw, or give a promise that holds the call up. */
  beforeObjectCall(fault?: (name: string, method: string) => unknown) {
    this.#objectFault = fault
  }

  /** `fault` runs before each query or batch, and may throw. */
  beforeQuery(fault?: (statements: string[]) => unknown) {
    this.#databaseFault = fault
  }

  /** From now on, the Worker's clock is this far ahead of GitHub's. Alarms follow the Worker's. */
  skewClock(ms: number) {
    this.#skew = ms
    for (const object of this.objects.values()) object.rearm()
  }

  /** From now on, each query or batch takes this long. */
  slowDatabase(ms: number) {
    this.#databaseLatency = ms / 2
  }

  #crashed = (error: unknown) => void this.crashes.push(`A handler threw: ${error}`)

  async fetch(path: string, init?: RequestInit) {
    const context = { waitUntil: (work: Promise<unknown>) => void work.catch(this.#crashed) }
    return app.request(`${this.url}${path}`, init, this.#env, context as ExecutionContext)
  }

  /** Changes settings that the Worker reads as it goes, such as the model's. */
  configure(settings: Partial<Env>) {
    Object.assign(this.#env, settings)
  }

  /** Runs the scheduled handler to its end. */
  cron() {
    return runCron(this.#services)
  }

  /** From now on, the cron runs by itself, every five minutes. */
  scheduleCron(first = CRON_PERIOD / 2) {
    this.#clock.after(first, () => {
      this.cron().catch(this.#crashed)
      this.scheduleCron(CRON_PERIOD)
    })
  }
}
