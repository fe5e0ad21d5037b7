import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { serve } from '@hono/node-server'
import { type Host, World } from '../github/index.ts'
import { LOG_HOST } from '../github/web/logs.ts'
import type { BaseWorker } from './base-worker.ts'
import { WatchedPull } from './pull.ts'
import { strictModel } from './strict-model.ts'
import { type Handler, Worker, type WorkerOptions } from './worker.ts'

const MODEL_HOST = 'model.test'
const MODEL_KEY = 'test-model-key'

export interface ClearheadOptions
  extends Partial<WorkerOptions>,
    Partial<Pick<Host, 'inspect' | 'now'>> {
  /** Plays the second read's model. Giving one also sets `MODEL_*`. */
  model?: Handler
}

/** A simulated GitHub that keeps real time. Its timers never keep the process alive. */
export const realTime = {
  now: Date.now,
  sleep: (ms: number) => sleep(ms, undefined, { ref: false }),
}

/** The Worker and a simulated GitHub, wired to each other. Nothing runs until `worker.start()`. */
export function createClearhead({ now = realTime.now, ...options }: ClearheadOptions = {}) {
  return wire(options, { ...realTime, now }, (all) => new Worker(all))
}

/** Connects a Worker of either kind to a new simulated GitHub. */
export function wire<W extends BaseWorker>(
  { bindings, hosts, model, inspect, ...rest }: ClearheadOptions,
  { now, sleep }: Pick<Host, 'now' | 'sleep'>,
  createWorker: (options: WorkerOptions) => W,
) {
  const world: World<WatchedPull> = new World(
    { now, sleep, inspect, deliver: (request) => worker.deliver(request) },
    (repo, state) => new WatchedPull(repo, state, worker),
  )
  const modelSettings = model && {
    MODEL_URL: `https://${MODEL_HOST}/v1`,
    MODEL_NAME: 'scripted',
    MODEL_API_KEY: MODEL_KEY,
  }
  const githubHost = new URL(bindings?.GITHUB_API_URL ?? 'https://api.github.com').hostname
  const worker: W = createWorker({
    ...rest,
    bindings: { ...world.settings, ...modelSettings, ...bindings },
    hosts: {
      [githubHost]: world.fetch,
      'github.com': world.fetch,
      [LOG_HOST]: world.fetch,
      [MODEL_HOST]: model && strictModel(MODEL_KEY, model),
      ...hosts,
    },
  })
  return { world, worker }
}

/** Puts a simulated GitHub on loopback, for programs that run in another process. */
export async function listen(world: Pick<World, 'fetch'>, port = 0) {
  const server = serve({
    fetch: (request) => world.fetch(request),
    hostname: '127.0.0.1',
    port,
    overrideGlobalObjects: false,
  }) as Server
  await once(server, 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
