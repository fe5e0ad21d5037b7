/** Which of the base's features a policy uses. */
import type { Policy } from '../../policy/index.ts'
import type { Candidate } from '../inputs/base.ts'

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
