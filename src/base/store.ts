/** Keeps the state in the object's storage. Each entry has its own key, since a line can be long. */
import type { Storage } from '../services/host.ts'
import type { Address } from '../store/repos.ts'
import { decodeState, type StoredCore } from './decode.ts'
import { type BaseState, type Entry, emptyState } from './plan/state.ts'

/** Where the base is, and where its page is served. */
export interface Home {
  address: Address
  origin?: string
  /** The base is listed in D1. */
  listed?: true
}

export class Store {
  readonly #storage: Storage
  state: BaseState
  home: Home | undefined

  constructor(storage: Storage, state: BaseState, home: Home | undefined) {
    this.#storage = storage
    this.state = state
    this.home = home
  }

  static async load(storage: Storage): Promise<Store> {
    const [core, entries, home] = await Promise.all([
      storage.get<StoredCore>('base'),
      storage.list<Entry>({ prefix: 'entry:' }),
      storage.get<Home>('home'),
    ])
    const byNumber = new Map([...entries.values()].map((entry) => [entry.number, entry]))
    return new Store(storage, decodeState(core, byNumber), home)
  }

  /** The new state counts at once. Writes with no await between them are stored together or not at all. */
  async set(next: BaseState): Promise<void> {
    const { entries: before, ...was } = this.state
    const { entries, ...core } = next
    this.state = next
    const differ = (a: unknown, b: unknown): boolean =>
      a !== b && JSON.stringify(a) !== JSON.stringify(b)
    await Promise.all([
      differ(core, was) && this.#storage.put('base', core),
      ...[...entries].map(
        ([n, entry]) => differ(entry, before.get(n)) && this.#storage.put(`entry:${n}`, entry),
      ),
      ...[...before.keys()].map((n) => !entries.has(n) && this.#storage.delete(`entry:${n}`)),
    ])
  }

  async setHome(home: Home): Promise<void> {
    if (JSON.stringify(home) === JSON.stringify(this.home)) return
    this.home = home
    await this.#storage.put('home', home)
  }

  async clear(): Promise<void> {
    this.state = emptyState()
    this.home = undefined
    await this.#storage.deleteAll()
  }
}
