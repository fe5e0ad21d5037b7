/** What others may say to a base branch's object. None of it touches GitHub. */
import type { BaseAtMerge, BaseView, Candidate } from '../core/inputs/base.ts'
import type { Setback, TrainMode } from '../core/messages/gates/base.ts'
import type { Address } from '../store/repos.ts'

export interface Waiter extends Candidate {
  /** The first characters of each commit's id. */
  commits: string[]
  /** The base's tip, if the base is red and the head is known to contain that tip. */
  contains?: string
}

/** What one pass of a pull request tells its base. It replaces the previous report. */
export interface BaseReport {
  address: Address
  origin?: string
  number: number
  head: string
  /** When the pass began, and the base's tip and the digest of the policy that it read. */
  readAt: number
  tip: string
  policy: string
  /** The policy has a use for the base's health or for its line. */
  usesLine: boolean
  /** Null if something other than the base holds it. `unchanged`: this pass cannot tell. */
  waiter: Waiter | 'unchanged' | null
  /** It `asks` for the turn to update its branch, or `keeps` one that it has. */
  update: { wish: 'asks' | 'keeps'; priority: boolean; minutes: number } | null
  /** GitHub wants its branch to be up to date. */
  behind: boolean
  /** A merge call `begins` now, or an earlier one is `unsettled` and may still take effect. */
  call?: 'begins' | 'unsettled'
  merged?: { commit: string | null }
}

/** What a webhook or a freeze says about the base or its train. */
export interface BaseEvent {
  about: 'result' | 'failure' | 'push' | 'deletion' | 'freeze'
  /** The check that failed, where the webhook names one. */
  failed?: { sha: string; name: string }
  /** The result is for a pull request's head, and concerns the base only if this is its tip or its train. */
  onlyAt?: string
}

export type BatchPhase = 'boarding' | 'building' | 'testing' | 'passed' | 'rereading' | 'landing'

export type BatchOutcome =
  | 'landed'
  | 'failed'
  | 'stalled'
  | 'refused'
  | 'conflict'
  | 'member-changed'
  | 'base-moved'
  | 'branch-moved'
  | 'branch-deleted'
  | 'other-tree'
  | 'interrupted'

/** The base's state as the API serves it, apart from its freezes. Times are ISO 8601. */
export interface BaseSummary {
  /** Null until the object has read the base. */
  tip: string | null
  read_at: string | null
  problem: string | null
  /** `unwatched`: the policy has no `pause_on_red`. */
  health: {
    state: 'green' | 'red' | 'unknown' | 'unwatched'
    failing: string[]
    /** Each is `#12`, or a short commit id where no pull request is known. */
    merges_since_green: string[]
  }
  train: TrainMode
  batch: {
    id: number
    phase: BatchPhase
    members: { number: number; sha: string; landed: boolean }[]
    branch: string | null
    commit: string | null
    url: string | null
    since: string
  } | null
  /** Those that wait to land and are not in the batch, first in line first. */
  waiting: { number: number; sha: string; priority: boolean; since: string }[]
  /** Those that cannot go on the train now, with the reason's code and sentence. */
  set_aside: { number: number; sha: string; code: Setback['code']; reason: string }[]
  update_turn: { number: number; until: string; waiting: number[] } | null
  /** The latest finished batches, newest first. */
  recent: { id: number; members: number[]; outcome: BatchOutcome; url: string | null; at: string }[]
}

export interface BaseHandle {
  report(report: BaseReport): Promise<BaseView>
  /** Lets a head go on the train again. Gives whether anything had stopped it when the command `key` was first run. */
  retry(head: string, key: string): Promise<boolean>
  recall(head: string, at: number): Promise<BaseAtMerge>
  announce(announce: BaseEvent): Promise<void>
  describe(): Promise<BaseSummary>
}
