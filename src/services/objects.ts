/** The kinds of Durable Object, their names, and the handles that reach them. */

import type { BaseKey } from '../store/bases.ts'
import type { PullKey } from '../store/db.ts'
import type { Address } from '../store/repos.ts'
import type { BaseHandle } from './base.ts'
import type { QuotaHandle } from './quota.ts'
import type { PullHandle } from './wake.ts'

export interface SchedulerHandle {
  /** Runs the scheduled jobs to their end. */
  run(): Promise<void>
}

/** A push to a repository's default branch. */
export interface BranchPush {
  address: Address
  branch: string
  sha: string
}

export interface PushesHandle {
  pushed(push: BranchPush): Promise<void>
}

export interface Objects {
  pushes: (repoId: number) => PushesHandle
  pull: (key: PullKey) => PullHandle
  base: (key: BaseKey) => BaseHandle
  quota: (installationId: number) => QuotaHandle
  scheduler: () => SchedulerHandle
}

/** A pull request's object is named `REPO_ID/NUMBER`, and any other `KIND` or `KIND:ID`. */
export type ObjectCall = (name: string, method: string, args: unknown[]) => Promise<unknown>

const TRIES = 3

/** Every method of every kind is safe to repeat, so a call that Cloudflare marks retryable is made again. */
export function objectsOver(call: ObjectCall): Objects {
  const repeating: ObjectCall = async (name, method, args) => {
    for (let tries = 1; ; tries++) {
      try {
        return await call(name, method, args)
      } catch (error) {
        const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean }
        if (!retryable || overloaded || tries === TRIES) throw error
      }
    }
  }
  const handle = <Handle>(name: string, methods: (keyof Handle & string)[]): Handle =>
    Object.fromEntries(
      methods.map((method) => [method, (...args: unknown[]) => repeating(name, method, args)]),
    ) as Handle
  return {
    pull: ({ repoId, number }) =>
      handle<PullHandle>(`${repoId}/${number}`, ['wake', 'refresh', 'watch', 'forget']),
    base: ({ repoId, name }) =>
      handle<BaseHandle>(`base:${repoId}:${name}`, [
        'report',
        'retry',
        'recall',
        'announce',
        'describe',
      ]),
    quota: (id) =>
      handle<QuotaHandle>(`installation:${id}`, ['acquire', 'release', 'wakeDue', 'sweep']),
    pushes: (id) => handle<PushesHandle>(`pushes:${id}`, ['pushed']),
    scheduler: () => handle<SchedulerHandle>('scheduler', ['run']),
  }
}

export function isPullName(name: string): boolean {
  return /^\d+\/\d+$/.test(name)
}

// Carries calls to the Durable Objects on Cloudflare.

type Stub = DurableObjectStub & { invoke: ObjectCall }

/** A pass does not wait longer than this for the quota's object or its base's. */
const CALL_TIMEOUT = 5000

export function callOver(namespace: DurableObjectNamespace): ObjectCall {
  return async (name, method, args) => {
    // A stub that has failed stays broken, so each call gets a new one.
    const stub = (): Stub => namespace.getByName(name) as Stub
    const [revision, ms] = args
    if (method === 'watch' && typeof revision === 'string' && ms) {
      await untilChanged(stub(), revision, ms as number)
      return stub().invoke(name, method, [revision, 0])
    }
    const answer = stub().invoke(name, method, args)
    return ['acquire', 'release', 'report'].includes(method) ? inTime(answer) : answer
  }
}

/**
 * An open call keeps an object running and billed, but an open WebSocket lets it hibernate.
 * The object closes the socket when the decision changes, and so does a restart.
 */
async function untilChanged(stub: Stub, revision: string, ms: number): Promise<void> {
  const { webSocket } = await stub.fetch(`https://object/?${new URLSearchParams({ revision })}`, {
    headers: { upgrade: 'websocket' },
  })
  if (!webSocket) return
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, ms)
    const stop = (): void => {
      clearTimeout(timer)
      resolve()
    }
    webSocket.addEventListener('close', stop)
    webSocket.addEventListener('error', stop)
    webSocket.accept()
  })
  if (webSocket.readyState !== WebSocket.CLOSED) webSocket.close(1000)
}

function inTime<T>(answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('the object did not answer')), CALL_TIMEOUT)
    answer.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
