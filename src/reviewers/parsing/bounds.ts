/**
 * Limits how many findings one text can make Clearhead store, without making the text any milder.
 */

import type { Reading, StatedFinding } from '../types.ts'
import { stated, worstOf } from './reading.ts'

export const MAX_BOT_FINDINGS = 30
export const MAX_PERSON_FINDINGS = 5

/** The policy may give an unlabelled finding any severity, so it is kept before the mild ones. */
const ORDER = ['critical', 'major', null, 'minor', 'nit']

export function bounded(reading: Reading, max: number): Reading {
  if (reading.type !== 'finding' || reading.findings.length <= max) return reading
  const rank = ({ negative, severity }: StatedFinding) => (negative ? -1 : ORDER.indexOf(severity))
  const sorted = [...reading.findings].sort((a, b) => rank(a) - rank(b))
  const kept = max - standIns(sorted.slice(max - 2)).length
  return { ...reading, findings: [...sorted.slice(0, kept), ...standIns(sorted.slice(kept))] }
}

/**
 * Sums up the dropped findings in at most two stand-ins. A stand-in belongs to no thread, so a
 * thread whose severity was dropped still counts at that severity.
 */
function standIns(dropped: readonly StatedFinding[]): StatedFinding[] {
  const worst = worstOf(dropped.map(({ severity }) => severity))
  const unlabelled = dropped.filter(({ severity }) => !severity).length
  const graded = dropped.length - unlabelled
  return [
    ...(graded ? [stated(worst, `More findings in the same text (${graded})`)] : []),
    ...(unlabelled ? [stated(null, `More findings with no severity (${unlabelled})`)] : []),
  ]
}
