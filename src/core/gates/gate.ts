/** What a gate declares, what it answers, and what it may ask of a pass. */

import type { Policy } from '../../policy/index.ts'
import type { CiStanding } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import type { CommitPair } from '../heads/comparisons.ts'
import type { Candidate } from '../inputs/base.ts'
import type { FactOf, LeftBehind } from '../inputs/facts.ts'
import type { Leftover, Obstacle } from '../inputs/obstacle.ts'
import type { FixerTask } from '../messages/gates/fixer.ts'
import type { Code, Reason } from '../messages/gates/index.ts'
import type { MergingReason } from '../messages/merging.ts'
import type { NoticeReason } from '../messages/notices.ts'

/** What a gate may know of the gates before it. */
export interface Progress {
  /** The results so far that do not pass, by gate. */
  holding: ReadonlyMap<string, GateResult>
  /** CI really passed, and was not only waived. */
  ciPassed: boolean
  /** How each check stands, if the `ci` gate could judge them. */
  ci?: CiStanding
  /** Clearhead itself would merge this pull request once it is cleared. */
  wouldMerge: boolean
  /** As `wouldMerge`, or GitHub has refused the merge and Clearhead keeps trying. */
  triesMerge: boolean
  /** Why the policy leaves it to a person, if the train can carry it once a person asks. */
  awaitsRequest?: MergingReason
}

/**
 * What a gate is waiting for. Code outside the core acts on this, and never on a gate's id or code. For
 * example, whatever waits for `unfreeze` is woken when a freeze ends.
 */
export type Need =
  // From the author, a reviewer or an owner.
  | 'valid-policy'
  | 'edit'
  | 'ready'
  | 'label-removal'
  | 'release'
  | 'passing-checks'
  | 'approval'
  | 'outside-review'
  | 'withdrawal'
  | 'findings'
  | 'round'
  | 'agreement'
  | 'unfreeze'
  | 'retry'
  | 'merge-request'
  | 'no-cycle'
  // From a machine.
  | 'checks'
  | 'model'
  | 'time'
  | 'mergeability'
  | 'current-branch'
  // From the base, or from other pull requests.
  | 'base'
  | 'base-read'
  | 'dependency'
  | 'pull-below'
  | 'update-turn'
  | 'line'
  // The base has not been asked: it comes after the other gates, and only a deployment can ask it.
  | 'other-gates'
  | 'deployment'

export interface GateTraits {
  /** Gates are judged and listed from the lowest number to the highest. */
  order: number
  /**
   * What an owner's override does to it.
   * `waives`: the gate passes. `ignores`: nothing. `refused`: no override is accepted while it fails.
   * `ends-wait`: as `refused`, and under an override the gate itself waits for nothing.
   */
  override: 'waives' | 'ignores' | 'refused' | 'ends-wait'
  /** Under `ignores`: the reasons that the gate itself does not give under an override. */
  overridePasses?: Code[]
  /**
   * What it means when it did not pass at a merge.
   * `audited`: the merge went around it. `races`: it can also begin to fail during Clearhead's own
   * merge call. `moot`: it describes only an open pull request.
   */
  afterMerge: 'audited' | 'races' | 'moot'
  /** It is a rule about the change itself, so an owner's `judge` is compared with it. */
  judgesChange: boolean
  /** It waits and passes again by itself, so a button need not have shown it. */
  transient: boolean
  /** What it waits for, by the code of its reason or else by its status. */
  needs: Partial<Record<Code, Need>> & Record<'wait' | 'fail', Need>
  /** Its obstacles follow the work to another pull request. `find` gives those that stand here. */
  passesOn?: { kind: Leftover['kind']; find: (c: GateContext) => Obstacle[] }
  /** Whether the decision lists this gate at all. Without it, the gate is always listed. */
  present?: (c: GateContext) => boolean
}

export interface GateDefinition<Id extends string = string> extends GateTraits {
  id: Id
  /** What it checks, in the words of the reference. */
  passesWhen: string
  judge: (c: GateContext, progress: Progress) => GateResult
}

type Essentials = 'id' | 'passesWhen' | 'order' | 'override' | 'needs' | 'judge'

export function defineGate<const Id extends string>(
  gate: Pick<GateDefinition<Id>, Essentials> & Partial<GateTraits>,
): GateDefinition<Id> {
  const defaults = {
    afterMerge: 'audited',
    judgesChange: true,
    transient: false,
  } as const
  return { ...defaults, ...gate }
}

// What a gate answers.

/** `machine` is CI, a bot or the clock. */
export const ACTORS = ['author', 'reviewer', 'owner', 'machine'] as const
export type Actor = (typeof ACTORS)[number]
export type GateStatus = 'pass' | 'wait' | 'fail' | 'off'

/** A gate's status and reason, with whatever it asks of the pass. */
export interface GateResult
  extends Partial<Omit<Plan, 'merge' | 'method' | 'compare' | 'leftBehind'>> {
  status: GateStatus
  reason: Reason
  /** Further reasons, whose sentences follow the first. */
  notes?: Reason[]
  actor: Actor | null
  /** Of the `ci` gate: how each check stands. */
  ci?: CiStanding
  /** An owner must decide. */
  escalates?: boolean
  /** An override does not waive this result, although it waives the gate's others. */
  unwaivable?: boolean
  /** It is an owner's turn, but the owners need no call about each pull request that it holds. */
  ownerKnows?: boolean
  /** This wait pauses the merge, and does not restart the time to settle. */
  pausesSettling?: boolean
  /** The head is about to be replaced, so nobody need run CI on it or review it. */
  awaitsNewHead?: boolean
}

export function pass(reason: Reason): GateResult {
  return { status: 'pass', reason, actor: null }
}

/** The policy does not use this gate. */
export function off(reason: Reason): GateResult {
  return { status: 'off', reason, actor: null }
}

export function wait(actor: Actor, reason: Reason): GateResult {
  return { status: 'wait', reason, actor }
}

export function fail(actor: Actor, reason: Reason): GateResult {
  return { status: 'fail', reason, actor }
}

export function escalate(reason: Reason): GateResult {
  return { ...fail('owner', reason), escalates: true }
}

export function passes({ status }: { status: GateStatus }): boolean {
  return status === 'pass' || status === 'off'
}

/** A comment to post once under its key. */
export interface Notice {
  key: string
  reason: NoticeReason
}

export interface FixerPlan {
  /** The calls that are due, unless a writer has been waiting on the pull request. */
  send: ('comment' | 'dispatch')[]
  tasks: FixerTask[]
}

/** The failed jobs of one workflow run. `key` is that of the fact that will record the attempt. */
export interface Rerun {
  key: string
  suite: number
  jobs: number[]
}

export interface OwnerCall {
  /** Stays the same for as long as the owner is needed for the same thing. */
  key: string
  /** One of the plan's notices already says it. */
  announced: boolean
}

/** What the pass should do about a decision. */
export interface Plan {
  /** When time alone will change the decision. */
  nextPassAt: number | null
  /** GitHub's API is behind its own webhooks, so another pass should follow shortly. */
  lagging: boolean
  /** Since when a reaction has been awaited. */
  pollSince: number | null
  /** Since when every gate but `settle` has passed. */
  passingSince: number | null
  /** The bots to ask for a review now. */
  ask: string[]
  /** Those of them that must review the whole change, and not only the newer commits. */
  askInFull?: string[]
  /** The bots that have stood in, which the ledger must remember. */
  standIns?: FactOf<'stand-in'>[]
  /** The commits to compare, before deciding again. */
  compare: CommitPair[]
  /** What another pull request with the same work inherits from this one. */
  leftBehind: LeftBehind | null
  /** The subject to put to the model. */
  question: string | null
  updateBranch: boolean
  /** The branch may be updated although it still awaits review. */
  updateEarly?: boolean
  /** Its parent has merged: the base to point it at, and after that, that its branch is to be updated. */
  retarget?: string
  restack?: boolean
  /** The threads to resolve, because their bot has cleared a later head. */
  resolve?: number[]
  /** The jobs to run again, for `ci.retry`. */
  rerun?: Rerun[]
  /** Set when only the base holds it, and the base's object decides when it lands. */
  candidate?: Candidate
  /** It is cleared and Clearhead is to merge it, though GitHub may have refused before. */
  merge: boolean
  method: Policy['merge']['method']
  /** The patterns of the checks that matter (null: all of them), and the names of those awaited. */
  checks: { matter: string[] | null; awaited: string[] }
  obstacles: Obstacle[]
  notices: Notice[]
  /** Set while the code must change, and the fixer may be called for it. */
  fixer?: FixerPlan | null
  /** Set while it is an owner's turn. */
  ownerCall?: OwnerCall | null
}

/** What a gate says when only obstacles that were lifted under their own login hold it. Else null. */
export function awaitingVouch(obstacles: (Obstacle | null | undefined)[]): GateResult | null {
  const all = obstacles.filter((one): one is Obstacle => !!one?.selfLifted)
  const by = all[0]?.source?.login
  if (!by || all.length < obstacles.length) return null
  const names = all.map(({ name }) => name)
  return { ...fail('owner', { code: 'self-lifted', by, obstacles: names }), obstacles: all }
}
