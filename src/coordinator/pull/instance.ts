/** A pull request's coordinator as the Durable Object hosts it, with timers on its waits. */
import type { PullHandle, Report, Wake } from '../../services/wake.ts'
import type { Host, Instance } from '../state/host.ts'
import { Coordinator } from './coordinator.ts'

/** How long a refresh waits for its pass. */
const REFRESH_TIMEOUT = 45_000

export class PullInstance implements Instance, PullHandle {
  readonly #coordinator: Coordinator
  readonly #after: Host['after']

  constructor({ storage, services, background, after }: Host) {
    this.#after = after
    this.#coordinator = new Coordinator(storage, services, background)
  }

  wake(wake: Wake): Promise<void> {
    return this.#coordinator.wake(wake)
  }

  refresh(wake: Wake): Promise<Report> {
    const slow = { problem: 'Clearhead is still reading GitHub.', missing: false }
    return this.#within(REFRESH_TIMEOUT, (signal) =>
      Promise.race([
        this.#coordinator.refresh(wake),
        new Promise<Report>((resolve) => signal.addEventListener('abort', () => resolve(slow))),
      ]),
    )
  }

  watch(revision: string | null, ms: number): Promise<Report> {
    return this.#within(ms, (signal) => this.#coordinator.watch(revision, signal))
  }

  differsFrom(revision: string): Promise<boolean> {
    return this.#coordinator.differsFrom(revision)
  }

  forget(): Promise<void> {
    return this.#coordinator.forget()
  }

  alarm(): Promise<void> {
    return this.#coordinator.alarm()
  }

  /** The timer is cleared afterwards, because a pending one keeps the object running and billed. */
  async #within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    const clear = this.#after(ms, () => controller.abort())
    try {
      return await work(controller.signal)
    } finally {
      clear()
    }
  }
}
