/** Decides again from what a receipt holds. Pure, so that an export can be replayed anywhere. */

import { decide, RULES_VERSION } from '../core/decide.ts'
import { type Verdict, verdictOf } from '../core/decision.ts'
import type { ReceiptLine } from './chain.ts'
import { type Basis, FORMAT, type ReceiptBody, unpack } from './format.ts'
import { withAssumptionsOf } from './older-rules.ts'

export type Replay = { seq: number; number: number } & (
  | { result: 'same' }
  | { result: 'different'; was: Verdict; now: Verdict }
  /** Older rules made it. `agrees` says whether a replay gives every gate the same status. */
  | { result: 'older-rules'; rules: number; agrees: boolean }
  | { result: 'unreplayable'; why: string }
)

export function basisIn(receipt: ReceiptBody | null): Basis | null {
  if (receipt?.kind !== 'decision' && receipt?.kind !== 'merge') return null
  const { rules, decision, inputs } = receipt
  return decision && inputs ? { rules, decision, inputs } : null
}

/** `parts` are the inputs by digest. Null for a kind of receipt that holds no decision. */
export function replay(line: ReceiptLine, parts: ReadonlyMap<string, string>): Replay | null {
  const { seq, number, kind, receipt } = line
  if (kind !== 'decision' && kind !== 'merge') return null
  const cannot = (why: string): Replay => ({ seq, number, result: 'unreplayable', why })
  if (!receipt) return cannot('It has expired.')
  if (receipt.format !== FORMAT) return cannot(`It is in format ${receipt.format}, not ${FORMAT}.`)
  const basis = basisIn(receipt)
  if (!basis) return cannot('It holds no decision.')
  const { rules = 1 } = basis
  if (rules > RULES_VERSION)
    return cannot(
      `Version ${rules} of the rules made it, and this is version ${RULES_VERSION}. Upgrade Clearhead.`,
    )
  const stored = unpack(basis.inputs, parts)
  if (!stored) return cannot('One of its inputs is missing or does not match its digest.')

  const inputs = withAssumptionsOf(rules, stored)
  const was = verdictOf(basis.decision)
  const now = verdictOf(decide(inputs.policy, inputs.snapshot, inputs.ledger, inputs.now))
  if (rules < RULES_VERSION) {
    return { seq, number, result: 'older-rules', rules, agrees: outcomeOf(was) === outcomeOf(now) }
  }
  return outcomeOf(was) === outcomeOf(now) && codesOf(was) === codesOf(now)
    ? { seq, number, result: 'same' }
    : { seq, number, result: 'different', was, now }
}

/** Sentences are left out of the comparison, so that a change of wording is no difference. */
function outcomeOf({ state, lane, head, gates, scopes, auto_merge }: Verdict): string {
  return JSON.stringify([
    state,
    lane,
    head,
    auto_merge.eligible,
    gates.map(({ id, status }) => [id, status]),
    scopes?.map(({ name, method }) => [name, method]),
  ])
}

function codesOf({ gates, auto_merge }: Verdict): string {
  return [auto_merge, ...gates].map(({ code }) => code).join()
}

/** Replays every decision and merge among lines that were exported with `inputs=true`. */
export function replayAll(lines: readonly ReceiptLine[]): Replay[] {
  const parts = new Map(lines.flatMap((line) => Object.entries(line.parts ?? {})))
  return lines.flatMap((line) => replay(line, parts) ?? [])
}
