/** Everything outside that the objects, routes and jobs touch: storage, network, clock and log. */

import { MODEL_TIMEOUT } from '../core/reviews/model.ts'
import type { Env, Settings } from '../env.ts'
import { GitHubApp, signerFor } from '../github/client/app.ts'
import { type Fetch, timedFetch } from '../github/client/client.ts'
import { NOTIFY_TIMEOUT } from '../notify/send.ts'
import { connect, type Db } from '../store/db.ts'
import type { Log } from './log.ts'
import { callOver, type Objects, objectsOver } from './objects.ts'

export interface Services extends Objects {
  settings: Settings
  db: Db
  app: GitHubApp
  modelFetch: Fetch
  notifyFetch: Fetch
  now: () => number
  log: Log
}

/** Under Cloudflare's free limit of 50, with room for a model call and for reporting a fault. */
export const REQUESTS_PER_INVOCATION = 46

const apps = new Map<string, GitHubApp>()
const built = new WeakMap<Env, Services>()

export function servicesOf(env: Env): Services {
  const services = built.get(env) ?? {
    settings: env,
    db: connect(env.DB),
    app: appOf(env),
    modelFetch: timedFetch(MODEL_TIMEOUT),
    notifyFetch: timedFetch(NOTIFY_TIMEOUT),
    ...objectsOver(callOver(env.PULLS)),
    now: () => Date.now(),
    log: logToConsole,
  }
  built.set(env, services)
  return services
}

function apiUrlOf(settings: Settings): string {
  return (settings.GITHUB_API_URL?.trim() || 'https://api.github.com').replace(/\/+$/, '')
}

/** One per isolate, so that its objects share installation tokens. */
function appOf(settings: Settings): GitHubApp {
  const [id, pem] = [`${settings.GITHUB_APP_ID ?? ''}`.trim(), settings.GITHUB_PRIVATE_KEY ?? '']
  const apiUrl = apiUrlOf(settings)
  const key = [apiUrl, id, pem].join(' ')
  const app =
    apps.get(key) ??
    new GitHubApp({ apiUrl, fetch: timedFetch(), now: () => Date.now() }, signerFor(id, pem))
  apps.set(key, app)
  return app
}

/** Drizzle wraps D1's message in one that lists the whole query and its parameters. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  return error.cause instanceof Error ? messageOf(error.cause) : error.message
}

/** Each event is one line of JSON, so that users' text cannot forge another line. */
const logToConsole: Log = (event, fields) => console.log(JSON.stringify({ event, ...fields }))
