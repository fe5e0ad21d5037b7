/** What others may say to a pull request's object. None of it evaluates anything or touches GitHub. */
import type { Fact } from '../core/inputs/facts.ts'
import type { Address } from '../store/repos.ts'

/** What a webhook says about one check. */
export interface CheckEvent {
  sha: string
  name: string
  conclusion: string | null
  /** Set when the event is about a whole check suite. `name` is then its `suiteKey`. */
  suite?: { runs: number }
}

export interface Wake {
  address: Address
  number: number
  facts?: Fact[]
  check?: CheckEvent
  /** Who caused the event, if it may be the webhook for one of Clearhead's own writes. */
  sender?: string
  /**
   * Who caused it, where that may be an outsider. `posted`: by a post of theirs.
   * `member`: the webhook calls them a member or collaborator, which says nothing of their access.
   * `guest`: they opened this pull request from a fork, and the webhook does not call them a member.
   */
  by?: { login: string; posted: boolean; member?: boolean; guest?: boolean }
  /** The wake cannot hold the pull request back, so a merge that is under way goes on. */
  quiet?: boolean
  /** The pass must not reuse any lookup that can change. */
  fresh?: boolean
  /** No one waits for this pass, so it comes after all others. */
  background?: boolean
  /** Something changed before this time, so the pass must not reuse a lookup that is older. */
  since?: number
  /** Try a refused merge again without waiting. */
  retry?: boolean
  /** The Worker's own origin, for links to the pages. */
  origin?: string
}

/** How the latest pass went. The decision itself is in D1. */
export interface Report {
  /** Why it failed. */
  problem: string | null
  /** GitHub has no such pull request. */
  missing: boolean
}

export interface PullHandle {
  /** When this returns, the facts and the need to look are durable. */
  wake(wake: Wake): Promise<void>
  /** Wakes it, and waits for a pass that began afterwards. */
  refresh(wake: Wake): Promise<Report>
  /** Waits up to `ms` for the decision to differ from `revision`; with null, for there to be one. */
  watch(revision: string | null, ms: number): Promise<Report>
  /** Deletes the object's storage, if it has nothing left to do. */
  forget(): Promise<void>
}
