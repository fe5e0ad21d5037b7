import { afterAll, afterEach, beforeEach, expect, vi } from 'vitest'
import type { Sample } from '../../github/index.ts'
import { shapeOf, violations } from '../../github/openapi.ts'
import { bindingOver } from '../../simulation/platform/database.ts'
import { checkReceipts } from '../check-receipts.ts'
import { type ClearheadOptions, wire } from '../clearhead.ts'
import { time } from '../pull.ts'
import { SelfWindingClock } from './clock.ts'
import { VirtualWorker } from './worker.ts'

const SLOW_CRYPTO = 'decrypt deriveBits deriveKey digest encrypt importKey sign verify'.split(' ')

export function deploy(options: ClearheadOptions) {
  const clock = new SelfWindingClock()
  const spies = SLOW_CRYPTO.map((name) => {
    const original = crypto.subtle[name].bind(crypto.subtle)
    const paused = (...args) => clock.pauseFor(original(...args))
    return vi.spyOn(crypto.subtle, name as 'sign').mockImplementation(paused)
  })
  // The routes pause with workerd's `scheduler.wait`.
  Object.assign(globalThis, { scheduler: { wait: clock.sleep } })
  const realTime = { ...time }
  Object.assign(time, { now: clock.now, sleep: clock.sleep })
  function stop() {
    clock.stop()
    for (const spy of spies) spy.mockRestore()
    Reflect.deleteProperty(globalThis, 'scheduler')
    Object.assign(time, realTime)
  }
  return { clock, stop, ...wire(options, clock, (all) => new VirtualWorker(all, clock)) }
}

/** Stands for whichever object `get` gives at the time of each use. */
function standIn<T extends object>(get: () => T) {
  return new Proxy({} as T, {
    get(_, key) {
      const value = get()[key]
      return typeof value === 'function' ? value.bind(get()) : value
    },
  })
}

/**
 * `useClearhead` without workerd or real time. Each test gets a fresh deployment, whose clock moves
 * only while the test waits. The process has one database, so these tests cannot be concurrent.
 */
export function useVirtualClearhead(options: ClearheadOptions = {}) {
  const samples = new Map<string, Sample>()
  const inspect = (sample: Sample) => void samples.set(shapeOf(sample), sample)
  let current: ReturnType<typeof deploy>

  beforeEach(({ task }) => {
    if (task.concurrent) throw new Error('A test on the virtual clock cannot be concurrent.')
    current = deploy({ inspect, ...options })
  })
  afterEach(async () => {
    const { world, worker, stop } = current
    stop()
    const broken = await checkReceipts(bindingOver(async (effect) => effect()))
    const problems = [...world.problems, ...worker.refused, ...worker.crashes, ...broken]
    expect([...new Set(problems)]).toEqual([])
  })
  afterAll(() => expect([...new Set([...samples.values()].flatMap(violations))]).toEqual([]))

  return {
    world: standIn(() => current.world),
    worker: standIn(() => current.worker),
    tick: () => current.world.tick(),
    /** Lets this many milliseconds pass. */
    wait: (ms: number) => current.clock.sleep(ms),
    now: () => current.clock.now(),
  }
}
