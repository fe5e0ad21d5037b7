import { DurableObject } from 'cloudflare:workers'
import type { Env } from '../env.ts'
import { servicesOf } from '../services/services.ts'
import { ObjectHost } from './host.ts'

/** The Durable Object class. It only forwards calls and alarms to the instance that it hosts. */
export class HostingObject extends DurableObject<Env> {
  readonly #host = new ObjectHost({
    storage: this.ctx.storage,
    services: servicesOf(this.env),
    background: (work) => this.ctx.waitUntil(work),
    after(ms, fire) {
      const timer = setTimeout(fire, ms)
      return () => clearTimeout(timer)
    },
  })

  /** Calls a method of the instance that has this name. */
  invoke(name: string, method: string, args: unknown[]): Promise<unknown> {
    return this.#host.invoke(name, method, args)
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
