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
  /** Who pushed this commit to the base. */
  pushed?: { sha: string; login: string }
}

export const RUN_PHASES = [
  'building',
  'testing',
  'passed',
  'failed',
  'stalled',
  'rereading',
  'landing',
] as const
export type RunPhase = (typeof RUN_PHASES)[number]

/** `passed` is for a control run, which lands nothing. `overtaken`: a longer run landed its members. */
export const RUN_OUTCOMES = [
  'landed',
  'passed',
  'overtaken',
  'failed',
  'stalled',
  'refused',
  'conflict',
  'member-changed',
  'member-failed',
  'made-way',
  'base-moved',
  'branch-moved',
  'branch-deleted',
  'other-tree',
  'interrupted',
] as const
export type RunOutcome = (typeof RUN_OUTCOMES)[number]

export const LINE_WAITS = [
  'ci',
  'places',
  'barrier',
  'search',
  'outage',
  'base-moves',
  'freeze',
  'red-base',
] as const

export interface RunSummary {
  id: number
  phase: RunPhase
  /** A control run has none. */
  members: { number: number; sha: string; landed: boolean }[]
  branch: string | null
  commit: string | null
  url: string | null
  since: string
}

interface InLine {
  number: number
  sha: string
  priority: boolean
  since: string
}

/** The base's state as the API serves it, apart from its freezes. Times are ISO 8601. */
export interface BaseSummary {
  /** Null until the object has read the base. */
  tip: string | null
  read_at: string | null
  problem: string | null
  /** `unwatched`: the policy has no `pause_on_red`. `untried`: CI has finished nothing there. */
  health: {
    state: 'green' | 'red' | 'unknown' | 'unwatched' | 'untried'
    failing: string[]
    /** Each is `#12`, or a short commit id where no pull request is known. */
    merges_since_green: string[]
  }
  train: TrainMode
  /** Only a long-lived base gets a train. Null until the object has read the base. */
  long_lived: boolean | null
  /** Everyone who waits to land, first in line first. `run` is the shortest that holds it. */
  line: (InLine & { run: number | null; expected_at: string | null })[]
  /** Shortest first. */
  runs: RunSummary[]
  /** Why nobody is landing. */
  waits_for: { code: (typeof LINE_WAITS)[number]; reason: string } | null
  /** Runs have cancelled each other, so `parallel` is not used for now. */
  one_at_a_time: boolean
  /** The last landing stopped, or is, between two members of a run. */
  untested_tip: boolean
  /** The run that is next to land, and the line behind it. */
  batch: RunSummary | null
  waiting: InLine[]
  /** Those that cannot go on the train now, with the reason's code and sentence. */
  set_aside: { number: number; sha: string; code: Setback['code']; reason: string }[]
  update_turn: { number: number; until: string; waiting: number[] } | null
  /** The latest finished runs, newest first. */
  recent: { id: number; members: number[]; outcome: RunOutcome; url: string | null; at: string }[]
}

export interface BaseHandle {
  report(report: BaseReport): Promise<BaseView>
  /** Lets a head go on the train again. Gives whether anything had stopped it when the command `key` was first run. */
  retry(head: string, key: string): Promise<boolean>
  recall(head: string, at: number): Promise<BaseAtMerge>
  announce(announce: BaseEvent): Promise<void>
  describe(): Promise<BaseSummary>
}
