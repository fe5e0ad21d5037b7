import { breakTables } from './database.ts'

export const API_TOKEN = 'test-api-token'

/** An alarm that is due this soon counts as work in hand. The first retry after a failure comes later. */
export const SOON_MS = 1000

export type Handler = (request: Request) => Response | Promise<Response>

export interface WorkerOptions {
  /** Undefined leaves a setting out. */
  bindings: Record<string, string | undefined>
  /** By host name. A request to any other host is refused. */
  hosts: Record<string, Handler | undefined>
  migrate?: boolean
  port?: number
  /** The source of a module to run in the bundle's place. It may import `./index.js`. */
  entry?: string
  /** Opens V8's inspector on loopback. */
  inspector?: boolean
}

/** What a test can do with a Worker, whether it runs on workerd or on the virtual clock. */
export abstract class BaseWorker {
  /** Everything that it printed. */
  readonly logs: string[] = []
  /** Outbound requests that had nowhere to go. */
  readonly refused: string[] = []
  url = ''
  db!: D1Database
  protected options: WorkerOptions

  constructor(options: WorkerOptions) {
    this.options = options
  }

  /** A request with no credentials. Redirects are not followed. */
  abstract fetch(path: string, init?: RequestInit): Promise<Response>

  /** Watches for a moment, and says whether there is work in hand that may concern the object `name`. */
  abstract isBusy(name: string): Promise<boolean>

  /** Hands an outbound request to the simulated host that it names. */
  protected route(request: Request) {
    const handler = this.options.hosts[new URL(request.url).hostname]
    if (handler) return handler(request)
    this.refused.push(`${request.method} ${request.url}`)
    return new Response('Tests reach no such host', { status: 502 })
  }

  /** A request with the API token. `json` becomes the body. */
  api(path: string, { json, ...init }: RequestInit & { json?: unknown } = {}) {
    const headers = new Headers(init.headers)
    headers.set('authorization', `Bearer ${this.options.bindings.API_TOKEN ?? API_TOKEN}`)
    if (json === undefined) return this.fetch(path, { ...init, headers })
    headers.set('content-type', 'application/json')
    return this.fetch(path, { ...init, headers, body: JSON.stringify(json) })
  }

  async deliver(request: Request) {
    const { method, headers } = request
    const response = await this.fetch('/webhook', { method, headers, body: await request.text() })
    return { status: response.status, text: await response.text() }
  }

  async query(sql: string, ...values: unknown[]) {
    return (
      await this.db
        .prepare(sql)
        .bind(...values)
        .all()
    ).results
  }

  /** Affects every test on this Worker. Returns the repair. */
  breakDatabase(...tables: string[]) {
    return breakTables(this.db, tables)
  }
}
