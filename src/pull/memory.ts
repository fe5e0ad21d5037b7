/** What the object keeps in its own storage between passes. New fields must be optional. */

import type { Plan } from '../core/gates/gate.ts'
import type { Snapshot } from '../core/inputs/snapshot.ts'
import type { KnownOutsiders } from '../core/trust/outsiders.ts'
import type { Attempt } from '../github/write/landing.ts'
import type { Policy } from '../policy/index.ts'
import type { Basis } from '../receipts/format.ts'
import type { Demand } from '../services/quota.ts'
import type { CheckEvent } from '../services/wake.ts'
import type { Address } from '../store/repos.ts'

/** The wakes that have arrived since the last pass began. */
export interface PendingWake {
  address: Address
  number: number
  dueAt: number
  /** Set if the quota has put its pass off. A wake with the same demand does not ask again before then. */
  asksAgainAt?: number
  fresh: boolean
  retry: boolean
  /** Lookups and tokens from before this time are not reused. */
  since?: number
  demand?: Demand
  /** Checks that webhooks say have finished. */
  finished: CheckEvent[]
  /** How many outsiders' webhooks have left facts. Set only if an outsider has woken it. */
  outsiders?: number
  /** The seeming outsiders that a webhook called members, and whose access this pass checks. */
  members?: string[]
  origin?: string
}

/** Stored under `memory`. A pass may read all of it, and writes only the notes. */
export interface Memory extends Readonly<Schedule>, Notes {}

/** When to look next, and why. Only the pure functions of `plan.ts` and `schedule.ts` work it out. */
interface Schedule {
  number: number
  origin?: string
  /** When the next full pass is due. Null once nothing more can happen without a webhook. */
  lookAt: number | null
  /** Whose work that pass is. */
  demand?: Demand
  poll?: { since: number; at: number; digest: string }
  /** When to delete the object's storage. It is set once the pull request is over. */
  forgetAt?: number
  /** What the last pass saw. */
  seen?: LastPass
  /** Results that webhooks have told of, and GitHub's API may not show yet. */
  expected?: { checks: CheckEvent[]; until: number }
  /** Why the last pass failed, how many have in a row, and when the first of them was. */
  problem?: string
  failures: number
  failingSince?: number
  /** Passes in a row that were repeated at once after a passing failure of D1. */
  repeats?: number
  /** When the pass began that ran out of requests. */
  resumedFrom?: number
  /** The members that were checked, and turned out to have no write access. */
  readers?: string[]
  /** How many passes outsiders have caused lately, and when the last was. */
  outsiderPasses?: { count: number; at: number }
}

/** What the steps of a pass note for the next one. */
interface Notes {
  address: Address
  app?: Snapshot['app']
  crowd?: KnownOutsiders
  /** When the decision last changed, and what to. */
  changedAt: number
  revision?: string
  /** Passes in a row, since then, which found that GitHub's API had not caught up with a change. */
  lags: number
  /** Passes in a row that had to start over. */
  restarts?: number
  /** The installation's quota was low at the last pass. */
  scarce?: true
  /** Calls in a row that the installation's object did not answer. */
  unreached?: number
  /** The pull request has reached its limit of facts. */
  full?: true
  /** Since when every gate but `settle` has passed on this head. */
  passing?: { sha: string; since: number }
  /** The check runs that we last wrote, on the head and on a merge queue's commit. */
  runs?: Partial<Record<'head' | 'group', Run>>
  refusal?: Refusal
  /** The base whose object knows of this pull request, and must hear when it changes. */
  base?: string
  /** The head and base that GitHub last showed as behind. */
  behind?: { subject: string; until: number }
  shown?: Shown
}

/** What GitHub has shown to reviewers since the base was last changed. It forgets this when it compares anew. */
export interface Shown {
  since: number
  /** Each head with several commits, the commit of the base that it was first compared with, and a digest of its commits then. */
  heads: { sha: string; on: string; commits?: string }[]
}

export interface LastPass {
  sha: string
  base: string
  baseTip?: string
  mode: Policy['mode']
  reactions: boolean
  checks: Plan['checks']
  /** It is cleared, or waits only for machines, so its next pass may merge it or take a green check back. */
  close?: boolean
  /** Clearhead is about to merge it straight into the base. */
  landing?: boolean
  /** The policy has a time to settle, so the pass after an approval cannot clear it. */
  settles?: boolean
}

export interface Run {
  sha: string
  id: number
  conclusion: string | null
  digest: string
  /** Earlier green runs that have yet to be cancelled. */
  superseded?: number[]
}

interface Refusal {
  /** The head and method that were refused. */
  subject: string
  /** It is null for a temporary refusal, such as a base that moved. */
  message: string | null
  /** It was the update of the branch that was refused. */
  update?: boolean
  /** How many approvals by writers the pull request had then. */
  approvals?: number
  count: number
  /** How many of those tries met a failure that usually passes, such as a 502 or a base that moved. */
  transient?: number
  retryAt: number
}

/** Stored before the merge call, and removed only once its outcome is known and on the record. */
export interface Intent extends Attempt {
  method: string
  at: number
  /** Until then, the call may still take effect. */
  openUntil: number
  /** The decision of the last read, for the merge's receipt. */
  basis: Basis | null
  /** That decision's inputs, compressed. The first release left them in D1 instead. */
  inputs?: string
  /** The id of an asynchronous merge. */
  uuid?: string
  /** The call asks for a place in the merge queue, and not for the merge itself. */
  queue?: true
  landed?: { commit: string | null }
}

/** How often GitHub really said no. */
export function timesRefused({ count, transient = 0 }: Refusal): number {
  return count - transient
}

export interface Deferral {
  until: number
  /** What to tell someone who asks, if the wait is long. */
  problem?: string
}

/** How a pass ended. `unfinished`: another follows shortly. `missing`: GitHub has no such pull request. */
export type PassEnd = 'done' | 'unfinished' | 'missing' | Deferral

export interface Polled {
  changed: boolean
  /** The quota allows no poll before this time. */
  notBefore?: number
  notes: Pick<Notes, 'scarce' | 'unreached'>
}

/** Ends a pass that must not be retried before `until`. With null, only a wake starts the next. */
export class Paused extends Error {
  readonly until: number | null

  constructor(message: string, until: number | null) {
    super(message)
    this.until = until
  }
}
