import { DurableObject } from 'cloudflare:workers'
import type { Env } from '../env.ts'
import { servicesOf } from '../services/services.ts'
import type { PullHandle, Report, Wake } from '../services/wake.ts'
import { PullInstance } from './pull/instance.ts'
import type { Host, Instance } from './state/host.ts'

/**
 * The Durable Object class. It only hosts an instance, and forwards calls and alarms to it.
 * Deployments are bound to the class's name, so other kinds of instance belong in this class too.
 */
export class PullCoordinator extends DurableObject<Env> implements PullHandle {
  readonly #host: Host = {
    storage: this.ctx.storage,
    services: servicesOf(this.env),
    background: (work) => this.ctx.waitUntil(work),
  }
  #pullInstance: PullInstance | undefined

  /** An instance is made on first use, so that an object reads only its own kind's storage. */
  get #pull(): PullInstance {
    this.#pullInstance ??= new PullInstance(this.#host)
    return this.#pullInstance
  }

  /** The instance that owns the alarm. Every object is a pull request's, named `REPO_ID/NUMBER`. */
  get #instance(): Instance {
    return this.#pull
  }

  wake(wake: Wake): Promise<void> {
    return this.#pull.wake(wake)
  }

  refresh(wake: Wake): Promise<Report> {
    return this.#pull.refresh(wake)
  }

  watch(revision: string | null, ms: number): Promise<Report> {
    return this.#pull.watch(revision, ms)
  }

  override alarm(): Promise<void> {
    return this.#instance.alarm()
  }
}
