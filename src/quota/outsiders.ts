/** The one allowance that all outsiders share, across every pull request of an installation. Pure. */

export interface OutsiderState {
  /** The requests that they have used and that time has not yet paid back, as of `at`. */
  debt: number
  at: number
  /** Guests who turned out to have write access, and those who did not. */
  writers: string[]
  known: string[]
}

const HOUR = 3_600_000
/** Their part of the hourly quota. */
const SHARE = 0.15
/** How many requests they may use at once, on top of that. */
const BURST = 250
const MAX_REMEMBERED = 1000

export class Outsiders {
  readonly state: OutsiderState
  readonly #hourlyLimit: () => number

  constructor(state: OutsiderState, hourlyLimit: () => number) {
    this.state = state
    this.#hourlyLimit = hourlyLimit
  }

  /** The time in which one request is paid back. */
  get requestTime(): number {
    return HOUR / (this.#hourlyLimit() * SHARE)
  }

  includesWriter(logins: string[]): boolean {
    return logins.some((login) => this.state.writers.includes(login))
  }

  /**
   * When these guests may next cause a pass. GitHub does not mark an organisation's private
   * members, so an account that is new to us may go further than one that is known to be an outsider.
   */
  allowedFrom(logins: string[]): number {
    const { debt, at, known } = this.state
    const burst = logins.every((login) => known.includes(login)) ? BURST : 2 * BURST
    return debt < burst ? 0 : at + (debt - burst) * this.requestTime
  }

  /** Charges a pass that these guests caused, unless one of them turned out to be a writer. */
  charge(logins: string[], writers: string[], requests: number, now: number): void {
    const { state } = this
    const added = (list: string[], more: string[]): string[] =>
      [...new Set([...list, ...more])].slice(-MAX_REMEMBERED)
    state.writers = added(state.writers, writers)
    if (writers[0]) return
    state.known = added(state.known, logins)
    state.debt = Math.max(0, state.debt - (now - state.at) / this.requestTime) + requests
    state.at = now
  }
}
