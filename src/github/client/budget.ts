/** What one invocation may ask of GitHub, and what GitHub's answers say of the installation's quota. */

/** One of GitHub's hourly quotas. */
interface Rate {
  limit: number
  remaining: number
  resetAt: number
}

export type Rates = Partial<Record<'core' | 'graphql', Rate>>

/** Shared by every client of one invocation. */
export interface Budget {
  left: number
  /** If it is set, requests wait for one of its places. */
  places?: Places
  /** If it is set, the latest rate-limit headers are noted here. */
  rates?: Rates
  /** If it is set, the milliseconds that each GraphQL query takes are added to it. */
  queryMs?: number
  /** If it is set, a request that meets a rate limit may wait for its end and be sent again. */
  patience?: Patience
}

export interface Patience {
  /** Resolves when no limit is being waited for. */
  ready(): Promise<void>
  /** Gives whether to wait. `tries` counts this request's refusals. */
  waitsUntil(retryAt: number, tries: number): boolean
}

/** Bounds how many requests are in flight at once. */
export class Places {
  #free: number
  readonly #waiting: (() => void)[] = []

  constructor(width: number) {
    this.#free = width
  }

  /** Gives nothing to await if a place is free, so that no event can come before the request. */
  take(): Promise<void> | undefined {
    if (this.#free-- > 0) return undefined
    return new Promise((resolve) => this.#waiting.push(resolve))
  }

  giveBack(): void {
    this.#free++
    this.#waiting.shift()?.()
  }
}

export function noteRate(rates: Rates, headers: Headers): void {
  const resource = headers.get('x-ratelimit-resource')
  if (resource !== 'core' && resource !== 'graphql') return
  const [limit, remaining, reset] = ['limit', 'remaining', 'reset'].map((name) =>
    Number(headers.get(`x-ratelimit-${name}`) ?? Number.NaN),
  )
  if (limit && reset && remaining !== undefined && remaining >= 0)
    rates[resource] = laterRate(rates[resource], { limit, remaining, resetAt: reset * 1000 })
}

/** Answers arrive out of order, and within one hour the quota only falls. */
export function laterRate(known: Rate | undefined, heard: Rate): Rate {
  if (!known || heard.resetAt > known.resetAt) return heard
  return heard.resetAt === known.resetAt && heard.remaining < known.remaining ? heard : known
}
