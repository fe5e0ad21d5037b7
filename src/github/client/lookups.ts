/**
 * Remembers what the snapshot query does not hold.
 *
 * Invariant: a value that can change (rules, access, teams, a parent policy) may be reused to say
 * "not yet", and is read again before anything is cleared.
 */

export interface StoredLookup {
  key: string
  value: unknown
  at: number
  /** It holds for the whole repository, not one pull request. */
  shared: boolean
}

export interface Lookup {
  key: string
  shared?: boolean
  /** For a value that cannot change under its key, or not in a way that matters: how long to keep it. */
  keep?: number
}

const CHANGEABLE_FOR = 10 * 60_000

export class Lookups {
  /** What this pass read and the next may reuse. */
  readonly learned: StoredLookup[] = []
  /** Whether an answer since the last `distrust` came from an earlier pass and might have changed. */
  reused = false
  /** A key that may be reused even while the rest is distrusted. That counts as `reused`. */
  spared: string | null = null
  readonly #stored: Map<string, StoredLookup>
  readonly #read = new Map<string, Promise<unknown>>()
  readonly #now: () => number
  readonly #resumedFrom: number
  #trusting = true
  #changedAt = 0

  /** `resumedFrom` is when this pass began, if it ran out of requests and is now going on. */
  constructor(now: () => number, stored: StoredLookup[] = [], resumedFrom = Infinity) {
    this.#now = now
    this.#stored = new Map(stored.map((entry) => [entry.key, entry]))
    this.#resumedFrom = resumedFrom
  }

  /** From here on, whatever can change comes from this pass. */
  distrust(): void {
    this.#trusting = false
    this.reused = false
  }

  /** Whatever can change, and was read before this time, is read again. */
  distrustBefore(at: number): void {
    this.#changedAt = at
  }

  /** What is stored under a key, if it is no older than `keep`. */
  recall<T>(key: string, keep: number): T | undefined {
    const stored = this.entry(key)
    return stored && this.#now() < stored.at + keep ? (stored.value as T) : undefined
  }

  entry(key: string): StoredLookup | undefined {
    return this.#stored.get(key)
  }

  remember(key: string, value: unknown, shared = false): void {
    const entry = { key, value, at: this.#now(), shared }
    const earlier = this.learned.findIndex((other) => other.key === key)
    if (earlier >= 0) this.learned.splice(earlier, 1)
    this.learned.push(entry)
    this.#stored.set(key, entry)
  }

  /** What an earlier pass stored under this key is not used. */
  expire(key: string): void {
    this.#stored.delete(key)
  }

  forget(key: string): void {
    this.#read.delete(key)
  }

  get<T>({ key, shared = false, keep }: Lookup, read: () => Promise<T>): Promise<T> {
    const pending = this.#read.get(key)
    if (pending) return pending as Promise<T>
    const at = this.#now()
    const stored = keep === 0 ? undefined : this.#stored.get(key)
    if (stored && (stored.at >= this.#resumedFrom || at < stored.at + (keep ?? 0))) {
      return Promise.resolve(stored.value as T)
    }
    const trusted =
      stored && (this.#trusting || key === this.spared) && stored.at >= this.#changedAt
    if (trusted && !keep && at < stored.at + CHANGEABLE_FOR) {
      this.reused = true
      return Promise.resolve(stored.value as T)
    }
    const value = read().then((result) => {
      if (keep !== 0) this.learned.push({ key, value: result, at, shared })
      return result
    })
    this.#read.set(key, value)
    return value
  }
}
