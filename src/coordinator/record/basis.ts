/** Turns a decision into a receipt that can be replayed. */
import { RULES_VERSION } from '../../clearance/decide.ts'
import { verdictOf } from '../../clearance/decision.ts'
import type { Write } from '../../db/db.ts'
import { addPackedReceipt } from '../../db/receipt-writes.ts'
import { type Basis, digestsIn, pack, type Receipt } from '../../receipts/format.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

/** `inputs` holds the JSON texts that the basis names, in the order of `digestsIn`. */
export function basisOf({ decision, inputs }: DecidedPull): { basis: Basis; inputs: string[] } {
  const { refs, blobs } = pack(inputs)
  return {
    basis: { rules: RULES_VERSION, decision: verdictOf(decision), inputs: refs },
    inputs: digestsIn(refs).map((name) => blobs.get(name) as string),
  }
}

/** A receipt with a `key` is written once, and kept for good. */
export function addDecisionReceipt(
  pass: Pass,
  at: number,
  receipt: Receipt,
  inputs: string[],
  key?: string,
): Write[] {
  const { services, storedPull } = pass
  const added = addPackedReceipt(
    services.db,
    pass.key,
    at,
    { receipt, inputs, key },
    storedPull.pack,
  )
  storedPull.pack = added.newest
  return added.writes
}
