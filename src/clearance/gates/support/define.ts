/** How a gate declares its traits. Everything that treats gates differently reads them from here. */

import type { CiStanding } from '../../ci/standing.ts'
import type { GateContext } from '../../context.ts'
import type { Leftover, Obstacle } from '../../inputs/obstacle.ts'
import type { Code } from '../../messages/gates/index.ts'
import type { GateResult } from './result.ts'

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
}

/**
 * What a gate is waiting for. Code outside the core acts on this, and never on a gate's id or code. For
 * example, whatever waits for `unfreeze` is woken when a freeze ends.
 */
export type Need =
  // From the author, a reviewer or an owner.
  | 'valid-policy'
  | 'edit'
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
  judge: (c: GateContext, progress: Progress) => GateResult
}

type Essentials = 'id' | 'order' | 'override' | 'needs' | 'judge'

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
