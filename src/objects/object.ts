import { DurableObject } from 'cloudflare:workers'
import type { Env } from '../env.ts'
import { servicesOf } from '../services/services.ts'
import type { PullHandle, Report, Wake } from '../services/wake.ts'
import { ObjectHost } from './host.ts'

/** The Durable Object class. It only forwards calls and alarms to the instance that it hosts. */
export class PullCoordinator extends DurableObject<Env> implements PullHandle {
  readonly #host = new ObjectHost({
    storage: this.ctx.storage,
    services: servicesOf(this.env),
    background: (work) => this.ctx.waitUntil(work),
    after(ms, fire) {
      const timer = setTimeout(fire, ms)
      return () => clearTimeout(timer)
    },
  })

  /** Reaches any kind of instance. A pull request's has methods of its own, which an older Worker calls during a deploy. */
  invoke(name: string, method: string, args: unknown[]): Promise<unknown> {
    return this.#host.invoke(name, method, args)
  }

  wake(wake: Wake): Promise<void> {
    return this.#host.pull.wake(wake)
  }

  refresh(wake: Wake): Promise<Report> {
    return this.#host.pull.refresh(wake)
  }

  watch(revision: string | null, ms: number): Promise<Report> {
    return this.#host.pull.watch(revision, ms)
  }

  forget(): Promise<void> {
    return this.#host.pull.forget()
  }

  /** Opens a WebSocket that is closed once the decision differs from `?revision`. The object hibernates meanwhile. */
  override async fetch(request: Request): Promise<Response> {
    const revision = new URL(request.url).searchParams.get('revision') ?? ''
    if (await this.#host.pull.differsFrom(revision)) return new Response(null, { status: 204 })
    const { 0: client, 1: server } = new WebSocketPair()
    this.ctx.acceptWebSocket(server, [revision.slice(0, 256)])
    return new Response(null, { status: 101, webSocket: client })
  }

  override async alarm(): Promise<void> {
    await this.#host.alarm()
    for (const socket of this.ctx.getWebSockets()) {
      const [revision = ''] = this.ctx.getTags(socket)
      if (await this.#host.pull.differsFrom(revision)) this.webSocketClose(socket)
    }
  }

  override webSocketClose(socket: WebSocket): void {
    if (socket.readyState !== WebSocket.CLOSED) socket.close(1000)
  }
}
