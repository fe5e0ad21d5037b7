import { Coordinator } from '../../../src/coordinator/pull/coordinator.ts'
import type { Storage } from '../../../src/coordinator/state/memory.ts'
import type { Services } from '../../../src/services/services.ts'
import type { PullHandle } from '../../../src/services/wake.ts'
import type { SelfWindingClock } from './clock.ts'

/** One pull request's Durable Object. Its alarms are punctual, and it never restarts. */
export function objectOf(
  services: Services,
  clock: SelfWindingClock,
  crashed: (error: unknown) => void,
): PullHandle {
  const values = new Map<string, unknown>()
  let alarm: { at: number } | null = null
  let ringing = Promise.resolve()

  function setAlarm(at: number) {
    const own = { at }
    alarm = own
    const ring = () => {
      if (alarm !== own) return
      alarm = null
      return coordinator.alarm().catch(crashed)
    }
    clock.after(at - clock.now(), () => {
      ringing = ringing.then(ring)
    })
  }

  const list = (prefix: string) =>
    [...values].filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1))
  const storage = {
    get: async (key) => structuredClone(values.get(key)),
    put: async (key, value) => void values.set(key, structuredClone(value)),
    delete: async (key) => values.delete(key),
    list: async ({ prefix, limit }) => new Map(structuredClone(list(prefix).slice(0, limit))),
    getAlarm: async () => alarm?.at ?? null,
    setAlarm: async (at) => setAlarm(at),
  } as Storage
  const coordinator = new Coordinator(storage, services, (work) => void work.catch(crashed))

  return {
    wake: (wake) => coordinator.wake(wake),
    refresh: (wake) => coordinator.refresh(wake),
    watch(revision, ms) {
      const controller = new AbortController()
      clock.after(ms, () => controller.abort())
      return coordinator.watch(revision, controller.signal)
    },
  }
}
