/** Carries calls to the Durable Objects on Cloudflare. */
import { type Call, isPullName } from './objects.ts'

type Stub = DurableObjectStub & Record<string, (...args: unknown[]) => Promise<unknown>>

/** A pass does not wait longer than this for the quota's object or its base's. */
const CALL_TIMEOUT = 5000

export function callOver(namespace: DurableObjectNamespace): Call {
  return async (name, method, args) => {
    // A stub that has failed stays broken, so each call gets a new one.
    const stub = namespace.getByName(name) as Stub
    if (!isPullName(name)) {
      const answer = stub.invoke?.(name, method, args) as Promise<unknown>
      return ['acquire', 'release', 'report'].includes(method) ? inTime(answer) : answer
    }
    const [revision, ms] = args
    if (method !== 'watch' || typeof revision !== 'string' || !ms) return stub[method]?.(...args)
    await untilChanged(stub, revision, ms as number)
    return (namespace.getByName(name) as Stub).watch?.(revision, 0)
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
