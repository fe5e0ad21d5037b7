/** What others may say to an installation's object, which shares out its quota of GitHub requests. */
import type { Rates } from '../github/client/budget.ts'

/** `urgent` work may merge or run a command. `background` work has no news that anyone waits for. */
export type Priority = 'urgent' | 'ordinary' | 'background'

/** Whose work a pass is. It runs as soon as either part is allowed to. */
export interface Demand {
  /** The priority of what maintainers, or their pull requests, have asked for. */
  own?: Priority
  /** What accounts that may lack write access have asked for. Logins are in lower case. */
  guests?: { logins: string[]; priority: Priority }
}

export interface LeaseRequest extends Demand {
  /** The pull request that asks. */
  id: string
  /** A base branch. Passes that name the same one take turns, because each merge outdates the others' reads. */
  lane?: string
  /** The end of a rate limit that the asker knows of. */
  notBefore?: number
}

export type LeaseAnswer =
  /** `width` is how many requests may be in flight. `scarce`: little of the hour's quota is left. */
  | { granted: true; width: number; scarce: boolean }
  | { granted: false; retryAt: number; why: 'busy' | 'reserve' | 'outsiders' }

export interface Usage {
  id: string
  requests: number
  rates: Rates
  /** How long its GraphQL queries took. */
  queryMs?: number
  /** The request's guests who turned out to have write access. */
  writers: string[]
  /** The pull request is about to try its merge again, and keeps its turn for a moment. */
  keepsLane: boolean
}

/** GitHub has answered none of the latest sweep's queries. A status of 0 means that no answer came. */
export interface SweepFailure {
  status: number
}

export interface QuotaHandle {
  acquire(request: LeaseRequest): Promise<LeaseAnswer>
  release(usage: Usage): Promise<void>
  /** Wakes the installation's pull requests that are marked due, a few at a time. */
  wakeDue(): Promise<void>
  /** Looks for unannounced changes if a sweep is due, or with `now` in any case. Gives its `failure`. */
  sweep(options: { now: boolean }): Promise<SweepFailure | undefined>
}

const RANKED: Priority[] = ['urgent', 'ordinary', 'background']
const MAX_GUESTS = 10

export function mergeDemands(a: Demand | undefined, b: Demand | undefined): Demand {
  const highest = (...all: (Priority | undefined)[]): Priority | undefined =>
    RANKED.find((priority) => all.includes(priority))
  const logins = [...new Set([...(a?.guests?.logins ?? []), ...(b?.guests?.logins ?? [])])]
  const priority = highest(a?.guests?.priority, b?.guests?.priority)
  return {
    own: highest(a?.own, b?.own),
    guests: priority && { logins: logins.slice(-MAX_GUESTS), priority },
  }
}

/** Whether only background work has asked for the pass. */
export function isRoutine({ own, guests }: Demand): boolean {
  const asked = [own, guests?.priority].filter(Boolean)
  return asked.length > 0 && asked.every((priority) => priority === 'background')
}
