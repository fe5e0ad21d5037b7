/** Everything outside that the objects, routes and jobs touch: storage, network, clock and log. */

import type { State } from '../core/inputs/snapshot.ts'
import { MODEL_TIMEOUT } from '../core/reviews/model.ts'
import type { Env, Settings } from '../env.ts'
import { GitHubApp, signerFor } from '../github/client/app.ts'
import { type Fetch, timedFetch } from '../github/client/client.ts'
import { NOTIFY_TIMEOUT } from '../notify/send.ts'
import { connect, type Db } from '../store/db.ts'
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

// Every event that Clearhead logs, with its fields. Operators search by these names, so they stay.

interface AboutPull {
  repo: number
  number: number
}

interface Problem {
  problem: string
}

type LogEvent =
  | ({ event: 'decision'; head: string; state: State; next: string | null } & AboutPull)
  | ({ event: 'command'; by: string; command: string; accepted: boolean } & AboutPull)
  | ({ event: 'merged'; head: string; commit: string | null } & AboutPull)
  | ({ event: 'merge-unanswered' } & AboutPull & Problem)
  | ({ event: 'refused'; what: string } & AboutPull & Problem)
  | ({ event: 'write-refused'; what: string } & AboutPull & Problem)
  | ({ event: 'pass-failed'; failures: number; next: number | null } & AboutPull & Problem)
  | ({ event: 'job-failed'; job: string; installation?: number; repo?: number } & Problem)
  | ({ event: 'object-unreachable'; object: string } & Problem)
  | ({ event: 'base-failed'; repo: number; base: string } & Problem)
  | ({ event: 'branch-kept'; repo: number; branch: string } & Problem)
  | ({ event: 'rerun'; run: number } & AboutPull)
  | ({ event: 'fixer-called'; head: string; via: string } & AboutPull)
  | { event: 'notified'; id: string; what: string }
  | ({ event: 'not-notified'; id: string; what: string; retrying: boolean } & Problem)
  | { event: 'audit-issue'; repo: number; issue: number }
  | ({ event: 'request-failed'; method: string; path: string } & Problem)
  | ({ event: 'page-failed'; path: string } & Problem)
  | ({ event: 'follow-up-failed' } & Problem)
  | { event: 'token-not-revoked'; login: string }

type Log = <Name extends LogEvent['event']>(
  event: Name,
  fields: Omit<Extract<LogEvent, { event: Name }>, 'event'>,
) => void

/** Each event is one line of JSON, so that users' text cannot forge another line. */
const logToConsole: Log = (event, fields) => console.log(JSON.stringify({ event, ...fields }))
