import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Miniflare,
  type MiniflareOptions,
  type Request as OutboundRequest,
  Response as OutboundResponse,
} from 'miniflare'
import { API_TOKEN, BaseWorker, SOON_MS } from './base-worker.ts'
import { bundle, ROOT } from './bundle.ts'
import { migrate } from './database.ts'
import { CRON_PATH, createMiniflare, reload } from './miniflare.ts'
import { databaseOver, PROBE_PATH, type Probe, probeSource } from './probe.ts'

export { API_TOKEN, type Handler, type WorkerOptions } from './base-worker.ts'

/** On a busy machine, one side drops an idle connection just as the other reuses it. */
const CLOSE: [string, string] = ['connection', 'close']

export function wranglerSetting(name: string) {
  const toml = readFileSync(join(ROOT, 'wrangler.toml'), 'utf8')
  return JSON.parse(toml.match(new RegExp(`^${name} = (.+)$`, 'm'))?.[1] ?? 'null')
}

/** The real bundle on workerd, with a D1 database and Durable Objects of its own. */
export class Worker extends BaseWorker {
  miniflare!: Miniflare
  #settings!: MiniflareOptions

  async start() {
    const settings = Object.entries({ API_TOKEN, ...this.options.bindings })
    const { entry, inspector } = this.options
    const sources = {
      'probe.js': probeSource(entry ? 'entry.js' : 'index.js'),
      ...(entry && { 'entry.js': entry }),
      'index.js': await bundle(),
    }
    this.#settings = {
      cf: false,
      host: '127.0.0.1',
      port: this.options.port,
      inspectorPort: inspector ? 0 : undefined,
      modules: Object.entries(sources).map(([path, contents]) => ({
        type: 'ESModule',
        path,
        contents,
      })),
      compatibilityDate: wranglerSetting('compatibility_date'),
      compatibilityFlags: wranglerSetting('compatibility_flags'),
      bindings: Object.fromEntries(settings.filter(([, value]) => value !== undefined)),
      d1Databases: ['DB'],
      durableObjects: { PULLS: { className: 'PullCoordinator', useSQLite: true } },
      unsafeTriggerHandlers: true,
      outboundService: (request: OutboundRequest) => this.#outbound(request),
    }
    this.miniflare = createMiniflare(this.#settings, (line) => this.logs.push(line))
    this.url = (await this.miniflare.ready).origin
    this.db = databaseOver(this.#probe)
    if (this.options.migrate !== false) await migrate(this.db)
  }

  /** Starts workerd anew, as a deployment does. D1 and the objects keep what they have stored. */
  async redeploy() {
    await reload(this.miniflare, this.#settings, (line) => this.logs.push(line))
    this.url = (await this.miniflare.ready).origin
  }

  async stop() {
    await this.miniflare?.dispose()
  }

  #probe: Probe = async (action, input) => {
    const body = JSON.stringify({ action, input })
    const { result, error } = await (await this.fetch(PROBE_PATH, { method: 'POST', body })).json()
    if (error) throw new Error(error)
    return result
  }

  /** Only that object is asked, since other tests share the Worker. */
  async isBusy(name: string) {
    const ask = () => this.#probe('busy', { name, soonMs: SOON_MS })
    if (await ask()) return true
    // An alarm reads as unset just before its handler starts.
    await sleep(20)
    return !!(await ask())
  }

  /** The object loses all that it holds in memory, as it does in a deployment. */
  async restart(name: string) {
    await this.#probe('restart', name)
  }

  async #outbound(request: OutboundRequest) {
    const { url, method } = request
    const body = request.body ? await request.arrayBuffer() : undefined
    const headers = [...request.headers]
    const response = await this.route(
      new Request(url, { method, headers, body, redirect: 'manual' }),
    )
    const init = { status: response.status, headers: [...response.headers, CLOSE] }
    return new OutboundResponse(response.body ? await response.arrayBuffer() : null, init)
  }

  /** A request with no credentials. Redirects are not followed. */
  fetch(path: string, init?: RequestInit) {
    const headers = [...new Headers(init?.headers), CLOSE]
    return fetch(`${this.url}${path}`, { redirect: 'manual', ...init, headers })
  }

  /** Runs the scheduled handler to its end. */
  async cron() {
    const query = new URLSearchParams({ cron: wranglerSetting('crons')[0] })
    const response = await this.fetch(`${CRON_PATH}?${query}`)
    const outcome = await response.text()
    if (!response.ok)
      throw new Error(`The cron ended in ${outcome}:\n${this.logs.slice(-10).join('\n')}`)
  }
}
