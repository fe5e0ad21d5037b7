/**
 * Hosts one instance in a Durable Object. Deployments are bound to the one released class, so every
 * kind of object lives in it. To add a kind, add it to `KINDS` and give it a handle in `Objects`.
 */

import { BaseInstance } from '../base/instance.ts'
import { PullInstance } from '../pull/instance.ts'
import type { Host, Instance } from '../services/host.ts'
import { isPullName } from '../services/objects.ts'
import { InstallationInstance } from './installation.ts'
import { PushesInstance } from './pushes.ts'
import { SchedulerInstance } from './scheduler.ts'

/** Each kind is given what follows the colon in its name. */
const KINDS: Record<string, (host: Host, id: string) => Instance> = {
  base: (host, id) => new BaseInstance(host, id),
  installation: (host, id) => new InstallationInstance(host, Number(id)),
  pushes: (host) => new PushesInstance(host),
  scheduler: (host) => new SchedulerInstance(host),
}

type Methods = Record<string, (...args: unknown[]) => Promise<unknown>>

export class ObjectHost {
  readonly #host: Host
  // Kept apart, because a stray alarm makes an object that has stored no name start as a pull request's.
  #pull: PullInstance | undefined
  #other: Instance | undefined

  constructor(host: Host) {
    this.#host = host
  }

  /** An instance is made on first use, so that an object reads only its own kind's storage. */
  get pull(): PullInstance {
    this.#pull ??= new PullInstance(this.#host)
    return this.#pull
  }

  async invoke(name: string, method: string, args: unknown[]): Promise<unknown> {
    const instance = (isPullName(name) ? this.pull : this.#named(name)) as unknown as Methods
    if (!instance[method]) throw new Error(`The object ${name} has no method ${method}.`)
    return instance[method](...args)
  }

  /** An alarm comes without the object's name. An object that has stored none is a pull request's. */
  async alarm(): Promise<void> {
    const name =
      this.#other || this.#pull ? undefined : await this.#host.storage.get<string>('name')
    return (this.#other ?? (name ? this.#named(name) : this.pull)).alarm()
  }

  #named(name: string): Instance {
    const [kind = '', ...id] = name.split(':')
    const create = KINDS[kind]
    if (!create) throw new Error(`There is no kind of object named ${kind}.`)
    const { storage } = this.#host
    const setAlarm = async (at: number): Promise<void> => {
      if (!(await storage.get('name'))) await storage.put('name', name)
      await storage.setAlarm(at)
    }
    this.#other ??= create(
      {
        ...this.#host,
        storage: {
          get: (key) => storage.get(key),
          put: (key, value) => storage.put(key, value),
          delete: (key) => storage.delete(key),
          deleteAll: () => storage.deleteAll(),
          list: (options) => storage.list(options),
          getAlarm: () => storage.getAlarm(),
          setAlarm,
        },
      },
      id.join(':'),
    )
    return this.#other
  }
}
