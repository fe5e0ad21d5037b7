import { connect } from '../../../src/db/db.ts'
import type { Env } from '../../../src/env.ts'
import { GitHubApp } from '../../../src/github/client/app.ts'
import { app } from '../../../src/http/app.ts'
import { runJobs } from '../../../src/jobs/index.ts'
import { type Services, servicesOf } from '../../../src/services/services.ts'
import type { PullHandle } from '../../../src/services/wake.ts'
import { bindingOver, emptyDatabase } from '../../simulation/platform/database.ts'
import { API_TOKEN, BaseWorker, type WorkerOptions } from '../base-worker.ts'
import type { SelfWindingClock } from './clock.ts'
import { signJwt } from './jwt.ts'
import { objectOf } from './object.ts'

/** The milliseconds that one leg of a trip takes. */
const LATENCY = { database: 1, network: 5 }

/** The production routes, jobs and coordinators, in this process and on a virtual clock. */
export class VirtualWorker extends BaseWorker {
  override url = 'https://clearhead.test'
  /** The errors that no handler caught. */
  readonly crashes: string[] = []
  #env: Env
  #services: Services

  constructor(options: WorkerOptions, clock: SelfWindingClock) {
    super(options)
    emptyDatabase()
    const trip = async <T>(ms: number, effect: () => T) => {
      await clock.sleep(ms)
      const result = await effect()
      await clock.sleep(ms)
      return result
    }
    this.db = bindingOver((effect) => trip(LATENCY.database, effect))
    this.#env = { API_TOKEN, ...options.bindings, DB: this.db } as Env

    const fetch = (url: string, { signal: _, ...init }: RequestInit) =>
      trip(LATENCY.network, () => this.route(new Request(url, init)))
    const objects = new Map<string, PullHandle>()
    // The routes ask `servicesOf` for the services of this environment, and so get these.
    this.#services = Object.assign(servicesOf(this.#env), {
      db: connect(this.db),
      app: new GitHubApp({ apiUrl: 'https://api.github.com', fetch, now: clock.now }, signJwt),
      modelFetch: fetch,
      now: clock.now,
      log: (event, fields) => void this.logs.push(JSON.stringify({ event, ...fields })),
      pull: ({ repoId, number }) => {
        const name = `${repoId}/${number}`
        if (!objects.has(name)) objects.set(name, objectOf(this.#services, clock, this.#crashed))
        return objects.get(name) as PullHandle
      },
    } satisfies Partial<Services>)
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

  /** Runs the scheduled handler to its end. Nothing else runs it. */
  cron() {
    return runJobs(this.#services)
  }
}
