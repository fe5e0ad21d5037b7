// The Worker, its cron trigger and its Durable Objects.

import { ObjectHost } from '../../../src/objects/host.ts'
import { runCron } from '../../../src/objects/scheduler.ts'
import type { Storage } from '../../../src/services/host.ts'
import { isPullName, type ObjectCall, objectsOver } from '../../../src/services/objects.ts'
import type { Services } from '../../../src/services/services.ts'
import { receive } from '../../../src/webhook/receive.ts'
import type { Stage } from '../stage.ts'
import { Process } from './process.ts'

const CRON_PERIOD = 5 * 60_000
const ALARM_RETRIES = 6
/** Stands for a base branch's object where a pull request's number is expected. */
export const BASE_OBJECT = 0

/** Storage calls take no time, so that nothing interleaves with them: that is the input gate. */
class DurableObject {
  #stage: Stage
  /** The pull request whose object this is, if it is one's. */
  readonly number: number | undefined
  #spawn: (number?: number) => Process
  #values = new Map<string, unknown>()
  #alarm: { at: number; retries: number } | null = null
  /** The time that the running alarm was set for. */
  #ringing: number | null = null
  #live?: { process: Process; host: ObjectHost }

  constructor(stage: Stage, number: number | undefined, spawn: (number?: number) => Process) {
    this.#stage = stage
    this.number = number
    this.#spawn = spawn
  }

  restart() {
    this.#live?.process.kill()
    this.#live = undefined
  }

  call<T>(method: (host: ObjectHost) => Promise<T>) {
    if (!this.#live) {
      const process = this.#spawn(this.number)
      const host = new ObjectHost({
        storage: this.#storage(process),
        services: process.services,
        background: (work) => void work.catch(() => {}),
        after: (ms, fire) => {
          void process.io(() => this.#stage.clock.sleep(ms)).then(fire)
          return () => {}
        },
      })
      this.#live = { process, host }
    }
    const { process, host } = this.#live
    return process.handle(() => method(host))
  }

  #storage(process: Process) {
    const values = this.#values
    const io = <T>(effect: () => T) => process.io(effect)
    const list = (prefix: string) =>
      [...values].filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1))
    return {
      get: (key) => io(() => structuredClone(values.get(key))),
      put: (key, value) => io(() => void values.set(key, structuredClone(value))),
      delete: (key) => io(() => values.delete(key)),
      deleteAll: () => io(() => values.clear()),
      list: ({ prefix, limit }) => io(() => new Map(structuredClone(list(prefix).slice(0, limit)))),
      getAlarm: () => io(() => this.#alarm?.at ?? null),
      setAlarm: (at) => io(() => this.#arm({ at: Math.floor(at), retries: 0 })),
    } as Storage
  }

  #arm(alarm: { at: number; retries: number }) {
    const { clock, random } = this.#stage
    this.#alarm = alarm
    const late = random.chance(0.01) ? random.between(0, 20_000) : random.pick(0, 5, 30)
    clock.after(Math.max(alarm.at - clock.now(), 0) + late, async () => {
      if (this.#alarm !== alarm || this.#ringing) return
      this.#alarm = null
      if (late > 1000) {
        this.#stage.log('late alarm', { pull: this.number, late })
        this.#stage.cloudflare.rangLateAt.set(this.number, clock.now())
      }
      await this.#ring(alarm)
    })
  }

  async #ring({ at, retries }: { at: number; retries: number }) {
    const { clock, oracle } = this.#stage
    this.#ringing = at
    const { number } = this
    if (number) oracle.passBegan(number)
    const failed = await this.call((host) => host.alarm()).then(
      () => number && oracle.passEnded(number),
      (error) => this.#stage.crashed(error),
    )
    this.#ringing = null
    // workerd takes an alarm for the same millisecond to be the one that just ran, and never fires it.
    if (this.#alarm?.at === at) {
      this.#alarm = { at, retries }
      return
    }
    // An alarm that was set meanwhile takes the place of the retry.
    if (this.#alarm) this.#arm({ ...this.#alarm })
    else if (failed && retries < ALARM_RETRIES) {
      this.#arm({ at: clock.now() + 2000 * 2 ** retries, retries: retries + 1 })
    }
  }
}

export class Cloudflare {
  /** When an object's alarm last rang seconds late, by the number of its pull request. */
  readonly rangLateAt = new Map<number | undefined, number>()
  #stage: Stage
  #objects = new Map<string, DurableObject>()
  #worker?: Process
  /** In some histories, half the calls to any object but a pull request's fail, until the faults stop. */
  #unreliable: boolean

  constructor(stage: Stage) {
    this.#stage = stage
    this.#unreliable = stage.history.seed % 8 === 3
    const cron = () => {
      this.#invoke((worker) => runCron(worker.services))
      stage.clock.after(CRON_PERIOD, cron)
    }
    stage.clock.after(stage.random.between(5000, CRON_PERIOD), cron)
  }

  /** Whether the Worker answered 2xx. */
  deliver(event: string, payload: unknown) {
    return this.#invoke(async ({ services }) => {
      const { afterwards } = await receive(services, event, payload)
      afterwards?.().catch((error) => this.#stage.crashed(error))
    })
  }

  /** Runs what a route of the Worker would. Gives whether it answered 2xx. */
  serve(route: (services: Services) => Promise<void>) {
    return this.#invoke(({ services }) => route(services))
  }

  /** One object, or with no number everything, as in a deploy. */
  restart(number?: number) {
    for (const object of this.#objects.values()) {
      // The installation's object and the scheduler sometimes go down beside a pull request's.
      const beside = !object.number && this.#stage.random.chance(0.5)
      if (number === undefined || object.number === number || beside) object.restart()
    }
    if (number !== undefined) return
    this.#worker?.kill()
    this.#worker = undefined
  }

  #invoke(handler: (worker: Process) => Promise<void>) {
    this.#worker ??= this.#spawn()
    const worker = this.#worker
    return worker
      .handle(() => handler(worker))
      .then(
        () => true,
        (error) => !this.#stage.crashed(error),
      )
  }

  #spawn = (own?: number) => {
    const { clock, random, settings } = this.#stage
    const call: ObjectCall = async (name, method, args) => {
      const other = name.startsWith('base') ? BASE_OBJECT : undefined
      const number = isPullName(name) ? Number(name.split('/')[1]) : other
      const object = this.#objects.get(name) ?? new DurableObject(this.#stage, number, this.#spawn)
      this.#objects.set(name, object)
      const sent = structuredClone(args)
      await clock.sleep(random.between(1, 20))
      if (!number && this.#unreliable && !this.#stage.calm && random.chance(0.5)) {
        this.#stage.chaos.count('object overloaded')
        throw new Error('Durable Object is overloaded.')
      }
      return object
        .call((host) => host.invoke(name, method, sent))
        .catch((error) => {
          // The restart of another pull request's object is a fault of the pass that was calling it.
          if (own && number) this.#stage.oracle.disturbed(own)
          throw error
        })
    }
    const objects = objectsOver((...args) => process.io(() => call(...args)))
    const process: Process = new Process(this.#stage, settings, objects, own)
    return process
  }
}
