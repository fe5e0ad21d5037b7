// The Worker, its cron trigger and its Durable Objects.
import { Coordinator } from '../../../src/coordinator/pull/coordinator.ts'
import type { Storage } from '../../../src/coordinator/state/memory.ts'
import { runJobs } from '../../../src/jobs/index.ts'
import type { PullHandle, Wake } from '../../../src/services/wake.ts'
import { receive } from '../../../src/webhook/receive.ts'
import type { Stage } from '../stage.ts'
import { Process } from './process.ts'

const CRON_PERIOD = 5 * 60_000
const ALARM_RETRIES = 6

/** Storage calls take no time, so that nothing interleaves with them: that is the input gate. */
class DurableObject {
  #stage: Stage
  #number: number
  #spawn: (number: number) => Process
  #values = new Map<string, unknown>()
  #alarm: { at: number; retries: number } | null = null
  /** The time that the running alarm was set for. */
  #ringing: number | null = null
  #live?: { process: Process; coordinator: Coordinator }

  constructor(stage: Stage, number: number, spawn: (number: number) => Process) {
    this.#stage = stage
    this.#number = number
    this.#spawn = spawn
  }

  restart() {
    this.#live?.process.kill()
    this.#live = undefined
  }

  call(method: (coordinator: Coordinator) => Promise<void>) {
    if (!this.#live) {
      const process = this.#spawn(this.#number)
      const background = (work: Promise<unknown>) => void work.catch(() => {})
      const coordinator = new Coordinator(this.#storage(process), process.services, background)
      this.#live = { process, coordinator }
    }
    const { process, coordinator } = this.#live
    return process.handle(() => method(coordinator))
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
      await this.#ring(alarm)
    })
  }

  async #ring({ at, retries }: { at: number; retries: number }) {
    const { clock, oracle } = this.#stage
    this.#ringing = at
    oracle.passBegan(this.#number)
    const failed = await this.call((coordinator) => coordinator.alarm()).then(
      () => oracle.passEnded(this.#number),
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
  #stage: Stage
  #objects = new Map<number, DurableObject>()
  #worker?: Process

  constructor(stage: Stage) {
    this.#stage = stage
    const cron = () => {
      this.#invoke((worker) => runJobs(worker.services))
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

  /** One object, or with no number everything, as in a deploy. */
  restart(number?: number) {
    for (const [own, object] of this.#objects) if (own === (number ?? own)) object.restart()
    if (number) return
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
    const stub = ({ number }: { number: number }) => {
      const wake = async (news: Wake) => {
        const object =
          this.#objects.get(number) ?? new DurableObject(this.#stage, number, this.#spawn)
        this.#objects.set(number, object)
        await clock.sleep(random.between(1, 20))
        await object.call((coordinator) => coordinator.wake(news))
      }
      return { wake: (news) => process.io(() => wake(news)) } as PullHandle
    }
    const process: Process = new Process(this.#stage, settings, stub, own)
    return process
  }
}
