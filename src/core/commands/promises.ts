/** What a button promises, where that depends on more than Clearhead's own gates. */

import { list } from '../../text/words.ts'
import { mergeWaitsFor } from '../auto-merge.ts'
import type { Status } from '../decision.ts'
import { isWaivable } from '../gates/registry.ts'
import { holdingGates } from '../status/status.ts'

/** `promise` says what Clearhead withholds. Only a required check makes GitHub withhold it too. */
export function sayStop({ mode, auto_merge, evidence }: Status, promise: string): string {
  if (mergeWaitsFor(auto_merge, 'first-read')) return promise
  if (mode === 'observe')
    return 'It is recorded, but the mode is observe, so it does not stop anyone from merging.'
  return evidence.github?.requires_clearhead === false
    ? `${promise} GitHub does not require the clearhead check here, so a person can still merge by hand.`
    : promise
}

export function sayOverride(status: Status): string {
  const waived = status.gates.filter(isWaivable).map(({ id }) => id)
  return `Waives ${list(waived)} for this commit alone, on the record. ${afterOverride(status)}`
}

function afterOverride({ gates, mode, evidence: { github } }: Status): string {
  const left = holdingGates(gates).filter((gate) => !isWaivable(gate) && gate.id !== 'settle')
  const ofGitHub = [
    ...(github?.checks_unmet ?? []).map((name) => `the check ${name}`),
    ...(github?.reviews_unmet ? ['its own review rules'] : []),
  ]
  const sentences = [
    ...left.map(({ id, reason }) => `It does not waive ${id}: ${reason}`),
    ...(ofGitHub.length > 0 ? [`GitHub still holds the merge for ${list(ofGitHub)}.`] : []),
  ]
  if (sentences.length > 0) return sentences.join(' ')
  return mode === 'merge' ? 'Clearhead then merges it.' : 'Clearhead then clears it.'
}
