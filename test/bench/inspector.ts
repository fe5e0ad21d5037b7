import { setTimeout as sleep } from 'node:timers/promises'
import { fetch, type Miniflare } from 'miniflare'

/** Talks to V8's inspector in the Worker's isolate. */
export async function inspect(miniflare: Miniflare) {
  const { port } = await miniflare.getInspectorURL()
  const url = `http://127.0.0.1:${port}/core:user:`
  const { webSocket } = await fetch(url, { headers: { upgrade: 'websocket' } })
  if (!webSocket) throw new Error('The inspector refused the connection')
  const waiting = new Map<number, (result: unknown) => void>()
  webSocket.addEventListener('message', ({ data }) => {
    const { id, result } = JSON.parse(data as string)
    waiting.get(id)?.(result)
  })
  webSocket.accept()
  return <T>(method: string) =>
    new Promise<T>((resolve) => {
      const id = waiting.size + 1
      waiting.set(id, resolve as (result: unknown) => void)
      webSocket.send(JSON.stringify({ id, method }))
    })
}

type Heap = { usedSize: number; backingStorageSize?: number; embedderHeapUsedSize?: number }

/** The most megabytes that the Worker holds while `work` runs. */
export async function peakHeap(miniflare: Miniflare, work: () => Promise<void>) {
  const ask = await inspect(miniflare)
  let [peak, done] = [0, false]
  const sample = async () => {
    while (!done) {
      const heap = await ask<Heap>('Runtime.getHeapUsage')
      const { usedSize, backingStorageSize = 0, embedderHeapUsedSize = 0 } = heap
      peak = Math.max(peak, (usedSize + backingStorageSize + embedderHeapUsedSize) / 2 ** 20)
      await sleep(5)
    }
  }
  await Promise.all([sample(), work().finally(() => (done = true))])
  return peak
}

type Profile = { nodes: { id: number; callFrame: { functionName: string } }[]; samples: number[] }

/** Gives a function that measures the isolate's CPU for one call, in milliseconds, after `warmUps` others. */
export async function profiler(miniflare: Miniflare) {
  const ask = await inspect(miniflare)
  await ask('Profiler.enable')
  return async (invoke: () => Promise<unknown>, calls: number, warmUps = 1) => {
    for (let call = 0; call < warmUps; call++) await invoke()
    await ask('Profiler.start')
    for (let call = 0; call < calls; call++) await invoke()
    const { profile } = await ask<{ profile: Profile }>('Profiler.stop')
    const idle = profile.nodes.filter(({ callFrame }) =>
      /^\((idle|program)\)/.test(callFrame.functionName),
    )
    // V8 takes a sample every millisecond.
    return profile.samples.filter((id) => !idle.some((node) => node.id === id)).length / calls
  }
}
