import { DurableObject } from 'cloudflare:workers'
import type { Env } from '../env.ts'
import { servicesOf } from '../services/services.ts'
import type { PullHandle, Report, Wake } from '../services/wake.ts'
import { Coordinator } from './pull/coordinator.ts'

/** How long a refresh waits for its pass. */
const PATIENCE = 45_000

/** The Durable Object: one per repository id and pull request number. */
export class PullCoordinator extends DurableObject<Env> implements PullHandle {
  readonly #coordinator = new Coordinator(this.ctx.storage, servicesOf(this.env), (work) =>
    this.ctx.waitUntil(work),
  )

  wake(wake: Wake): Promise<void> {
    return this.#coordinator.wake(wake)
  }

  refresh(wake: Wake): Promise<Report> {
    const slow = { problem: 'Clearhead is still reading GitHub.', missing: false }
    return within(PATIENCE, (signal) =>
      Promise.race([
        this.#coordinator.refresh(wake),
        new Promise<Report>((resolve) => signal.addEventListener('abort', () => resolve(slow))),
      ]),
    )
  }

  watch(revision: string | null, ms: number): Promise<Report> {
    return within(ms, (signal) => this.#coordinator.watch(revision, signal))
  }

  override alarm(): Promise<void> {
    return this.#coordinator.alarm()
  }
}

/** The timer is cleared afterwards, because a pending one keeps the object running and billed. */
async function within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController()
  const timer = setTimeout(() => controller.abort(), ms)
  try {
    return await work(controller.signal)
  } finally {
    clearTimeout(timer)
  }
}
