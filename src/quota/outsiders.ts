/** The one allowance that all outsiders share, across every pull request of an installation. Pure. */
import { OUTSIDERS_GET } from '../core/trust/outsiders.ts'
import { HOUR } from '../util/time.ts'

export interface OutsiderState {
  /** The requests that they have used and that time has not yet paid back, as of `at`. */
  debt: number
  at: number
  /** The accounts that have write access, and the guests who turned out not to. */
  writers: string[]
  known: string[]
}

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
    return HOUR / (this.#hourlyLimit() * OUTSIDERS_GET.shareOfQuota)
  }

  includesWriter(logins: string[]): boolean {
    return logins.some((login) => this.state.writers.includes(login))
  }

  /**
   * A webhook gives most reviewers with write access the association NONE, as it does a stranger.
   * Gives whether any of them is new.
   */
  noteWriters(logins: string[]): boolean {
    const before = this.state.writers
    this.state.writers = added(before, logins)
    return logins.some((login) => !before.includes(login))
  }

  areKnown(logins: string[]): boolean {
    return logins.every((login) => this.state.known.includes(login))
  }

  /**
   * When these guests may next cause a pass. GitHub does not mark an organisation's private
   * members, so an account that is new to us may go further than one that is known to be an outsider.
   */
  allowedFrom(logins: string[]): number {
    const { debt, at } = this.state
    const burst = this.areKnown(logins) ? OUTSIDERS_GET.burst : 2 * OUTSIDERS_GET.burst
    return debt < burst ? 0 : at + (debt - burst) * this.requestTime
  }

  /** Charges a pass that these guests caused, unless one of them turned out to be a writer. */
  charge(logins: string[], writers: string[], requests: number, now: number): void {
    const { state } = this
    this.noteWriters(writers)
    if (writers.length > 0) return
    state.known = added(state.known, logins)
    state.debt = Math.max(0, state.debt - (now - state.at) / this.requestTime) + requests
    state.at = now
  }
}

function added(list: string[], more: string[]): string[] {
  return [...new Set([...list, ...more])].slice(-MAX_REMEMBERED)
}
