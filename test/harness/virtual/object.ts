import { ObjectHost } from '../../../src/objects/host.ts'
import type { Storage } from '../../../src/services/host.ts'
import type { Services } from '../../../src/services/services.ts'
import { SOON_MS } from '../base-worker.ts'
import type { SelfWindingClock } from './clock.ts'

/** The longest that a pull request's object collects the events of checks before it makes a pass. */
const COLLECTING_MS = 30_000

/** One Durable Object of any kind. Its alarms are punctual, and it restarts only when told to. */
export class VirtualObject {
  readonly values = new Map<string, unknown>()
  /** What Cloudflare would count. Setting an alarm writes a row too. */
  readonly used = { alarms: 0, writes: 0 }
  alarm: { at: number } | null = null
  #ringing = Promise.resolve()
  #inAlarm: ObjectHost | undefined
  #host!: ObjectHost
  #services: Services
  #clock: SelfWindingClock
  #crashed: (error: unknown) => void

  constructor(services: Services, clock: SelfWindingClock, crashed: (error: unknown) => void) {
    this.#services = services
    this.#clock = clock
    this.#crashed = crashed
    this.restart()
  }

  invoke(name: string, method: string, args: unknown[]) {
    return this.#host.invoke(name, method, structuredClone(args))
  }

  /** Its alarm is running, or is about to. */
  get busy() {
    const due = (this.alarm?.at ?? Infinity) <= this.#clock.now() + SOON_MS
    return due || this.#inAlarm === this.#host
  }

  /** It has stored a wake, and will make the pass once it has waited for more. */
  get collecting() {
    const wake = this.values.get('mail') as { dueAt: number } | undefined
    return (wake?.dueAt ?? Infinity) <= this.#clock.now() + COLLECTING_MS
  }

  /** As on Cloudflare, the old instance goes on running until it touches its storage. */
  restart() {
    const { values } = this
    const list = (prefix: string) =>
      [...values].filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1))
    const io = async <T>(effect: () => T) =>
      this.#host === host ? effect() : new Promise(() => {})
    const write = <T>(effect: () => T) => {
      this.used.writes++
      return io(effect)
    }
    const storage = {
      get: (key) => io(() => structuredClone(values.get(key))),
      put: (key, value) => write(() => void values.set(key, structuredClone(value))),
      delete: (key) => write(() => values.delete(key)),
      deleteAll: () => io(() => values.clear()),
      list: ({ prefix, limit }) => io(() => new Map(structuredClone(list(prefix).slice(0, limit)))),
      getAlarm: () => io(() => this.alarm?.at ?? null),
      setAlarm: (at) => write(() => this.#arm(at)),
    } as Storage
    const host: ObjectHost = new ObjectHost({
      storage,
      services: this.#services,
      background: (work) => void work.catch(this.#crashed),
      after: (ms, fire) => {
        this.#clock.after(ms, fire)
        return () => {}
      },
    })
    const restarted = !!this.#host
    this.#host = host
    this.#ringing = Promise.resolve()
    // Cloudflare runs an interrupted alarm again.
    if (restarted) this.#arm(Math.min(this.alarm?.at ?? Infinity, this.#clock.now() + 2000))
  }

  rearm() {
    if (this.alarm) this.#arm(this.alarm.at)
  }

  #arm(at: number) {
    const own = { at }
    this.alarm = own
    const ring = async () => {
      if (this.alarm !== own) return
      this.alarm = null
      this.used.alarms++
      const host = this.#host
      this.#inAlarm = host
      await host.alarm().catch(this.#crashed)
      if (this.#inAlarm === host) this.#inAlarm = undefined
    }
    this.#clock.after(at - this.#services.now(), () => {
      this.#ringing = this.#ringing.then(ring)
    })
  }
}
