/** What a decision knows of its base branch. Receipts store these field names. */

import type { Policy } from '../../policy/index.ts'
import type { Dropped, Setback, TrainMode, Trouble } from '../messages/gates/base.ts'

export interface Freeze {
  key: string
  /** A login, or the key under which the API made it. */
  by: string
  byId: number | null
  via: 'comment' | 'page' | 'api'
  reason: string
  at: number
  expiresAt: number | null
}

/** A pull request that the description names with `Depends-On`. */
export interface Dependency {
  number: number
  /**
   * `cycle`: it is open, and waits for this pull request. `elsewhere`: it merged into a feature branch
   * that no other dependency brings along. `unknown`: it was not read.
   */
  state: 'open' | 'merged' | 'elsewhere' | 'closed' | 'missing' | 'cycle' | 'unknown'
  mergedAt?: number
}

/** An earlier pull request from the author's side, whose branch is this one's base. */
export interface Parent {
  number: number
  state: 'open' | 'draft' | 'merged' | 'closed'
  /** When it merged or closed. */
  endedAt?: number
  /** Its base. If it has merged, and that branch has merged since, this is where its work is now. */
  into: string
}

export interface Stack {
  /** This pull request's own branch. */
  branch: string
  parent: Parent
  /** The pull requests of a loop that the bases form, or that there are too many to follow. */
  fault?: { loop: number[] } | 'too-deep'
}

/** The most pull requests that may lie below one in an ordinary stack. */
export const MAX_STACK_DEPTH = 10

/** What the base's object tells one pull request. */
export interface BaseView {
  /** Null until the object has read the base under the pull request's policy. */
  train: TrainMode | null
  /** Why the object cannot do its work. */
  problem?: string
  /** With `pause_on_red`: the checks that fail on the base, and the merges since they last passed. */
  red?: { names: string[]; merges: string[] }
  /** With `pause_on_red`: GitHub does not say which of the base's workflow runs are its own. */
  hidden?: true
  setback?: Setback
  trouble?: Trouble
  /** Another pull request calls an owner about that setback or trouble. */
  ownerKnows?: true
  dropped?: Dropped
  /** Its place in the line, counted from 1, and the first few pull requests ahead of it. */
  place?: { place: number; ahead: number[] }
  /** The run of the train that it is in. */
  batch?: { batch: number; members: number[]; url: string | null }
  /** Its run is landing, so its turn is near. */
  landing?: true
  /** It may land now, if the head and the base's tip are still these. */
  permit?: { head: string; tip: string; tested: boolean }
  /** The pull request whose turn it is to update its branch. */
  updater?: number
}

export interface RedBase {
  tip: string
  names: string[]
  merges: string[]
}

/** What the base's object remembers of the moment at which someone else merged a head. */
export interface BaseAtMerge {
  red?: RedBase
  setback?: Setback
}

export interface BaseInputs {
  freezes?: Freeze[]
  /** The held pull requests whose branch is this one's base. */
  heldBelow?: number[]
  /** The open members below it in one of GitHub's stacks that are not cleared. */
  unclearedBelow?: number[]
  /** Absent where no deployment is involved, or the policy has no use for the base's object. */
  view?: BaseView
  /** With a view: the base's tip as this pull request's read saw it. */
  tip?: string
  /** On a red base: the head contains that tip. */
  containsTip?: boolean
}

/** What the base's object must know of a pull request that only the base still holds. */
export interface Candidate {
  /** Clearhead would merge it. Otherwise it is left to a person or to GitHub's queue. */
  lands: boolean
  priority: boolean
  overridden: boolean
  /** CI passed on its head, and was not only waived. */
  green: boolean
  /** Its base changed after its head arrived, so its CI may have tested a merge with another branch. */
  retargeted?: true
  /** Its author lacks write access. */
  outsider?: true
  /** It must not share a run. */
  alone: boolean
  /** Its code may be run with the repository's secrets. */
  mayRide: boolean
  /** The logins that may not report a result on its train, in lower case. */
  side: string[]
  /** The checks that its scopes require. */
  scopeChecks: string[]
  /** The checks that ended on its head, and were not skipped. */
  ran: string[]
  /** Those of them that succeeded. */
  passed: string[]
  /** The checks that matter and were only skipped or neutral. Format 2 stored neither this nor `outside`. */
  idle?: string[]
  /** The checks from CI outside GitHub Actions. */
  outside?: string[]
}

// Which of the base's features a policy uses.

/** Whether pull requests land one at a time, in the order that the base's object gives. */
export function usesLine({ merge }: Pick<Policy, 'merge'>): boolean {
  return merge.train.enabled || merge.pause_on_red || merge.priority_labels.length > 0
}

/** Whether its own CI passed against this base. If it also contains the tip, that CI tested what would land. */
export function passedOnThisBase({ green, retargeted }: Candidate): boolean {
  return green && !retargeted
}

export function isTrainBranch(branch: string): boolean {
  return /^clearhead\/(?:train|scratch)\//.test(branch)
}

/** The most pull requests that one description may depend on. */
export const MAX_DEPENDENCIES = 50
