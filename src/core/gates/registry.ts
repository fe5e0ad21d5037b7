/** Every gate. To add one, write its file and list it here. */

import type { Code } from '../messages/gates/index.ts'
import { approvalGate } from './approval.ts'
import { baseGate } from './base.ts'
import { bodyGate } from './body.ts'
import { ciGate } from './ci.ts'
import { externalReviewGate } from './external-review.ts'
import { findingsGate } from './findings.ts'
import { type GateDefinition, type GateStatus, type GateTraits, type Need, passes } from './gate.ts'
import { guardGate } from './guard.ts'
import { holdGate } from './hold.ts'
import { labelsGate } from './labels.ts'
import { mergeableGate } from './mergeable.ts'
import { policyGate } from './policy.ts'
import { readyGate } from './ready.ts'
import { roundsGate } from './rounds.ts'
import { secondReadGate } from './second-read.ts'
import { settleGate } from './settle.ts'
import { titleGate } from './title.ts'

const ALL = [
  policyGate,
  readyGate,
  labelsGate,
  holdGate,
  titleGate,
  bodyGate,
  ciGate,
  approvalGate,
  externalReviewGate,
  findingsGate,
  roundsGate,
  secondReadGate,
  guardGate,
  mergeableGate,
  settleGate,
  baseGate,
]

export type GateId = (typeof ALL)[number]['id']

export const GATES: readonly GateDefinition<GateId>[] = ALL.toSorted((a, b) => a.order - b.order)
export const GATE_IDS = GATES.map(({ id }) => id) as [GateId, ...GateId[]]

/** The ids of the gates that have some trait. */
export function gatesWhere(has: (traits: GateTraits) => boolean): GateId[] {
  return GATES.filter(has).map(({ id }) => id)
}

type Shown = { id: GateId; status: GateStatus; code?: Code | 'unknown' }

const WAIVED = gatesWhere(({ override }) => override === 'waives')
const WAIT_ENDED = gatesWhere(({ override }) => override === 'ends-wait')
const REFUSING = gatesWhere(({ override }) => override === 'refused' || override === 'ends-wait')
const PASSED_CODES: string[] = GATES.flatMap(({ overridePasses = [] }) => overridePasses)
const NEEDS = new Map(GATES.map(({ id, needs }) => [id, needs as Record<string, Need>]))

/** Whether an override would let this gate through. */
export function isWaivable({ id, status, code = 'unknown' }: Shown): boolean {
  return (
    PASSED_CODES.includes(code) ||
    (WAIVED.includes(id) && !passes({ status })) ||
    (WAIT_ENDED.includes(id) && status === 'wait')
  )
}

export function refusesOverride({ id, status }: Shown): boolean {
  return REFUSING.includes(id) && status === 'fail'
}

export function waitsFor({ id, status, code = 'unknown' }: Shown, ...needs: Need[]): boolean {
  const need = NEEDS.get(id)?.[code] ?? NEEDS.get(id)?.[status]
  return !!need && needs.includes(need)
}

export function anyWaitsFor(gates: Shown[], ...needs: Need[]): boolean {
  return gates.some((gate) => waitsFor(gate, ...needs))
}

export function awaitsApproval(gate: Shown): boolean {
  return waitsFor(gate, 'approval', 'outside-review')
}
