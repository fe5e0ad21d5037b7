/** The hash chain over one repository's receipts. Pure, so that an export can be checked anywhere. */
import { digest } from '../util/digest.ts'
import type { ReceiptBody, ReceiptKind } from './format.ts'

/** How long the bodies of routine receipts, and the inputs of decisions, are kept. */
export const RETENTION = 90 * 86_400_000
/** Only these kinds expire, and only without a key. */
export const EXPIRING: ReceiptKind[] = ['decision', 'fault']

/** What the chain covers. The body is covered through its digest, so that it can expire. */
export interface Link {
  seq: number
  kind: ReceiptKind
  number: number
  at: string
  keyed: boolean
  digest: string
}

/** One line of `GET R/receipts`. */
export interface ReceiptLine extends Link {
  hash: string
  /** Null once it has expired. */
  receipt: ReceiptBody | null
  /** With `inputs=true`: the JSON texts, by digest, that no earlier line of the page carried. */
  parts?: Record<string, string>
}

/** A receipt that is trusted already. A whole chain follows `START`. */
export interface Anchor {
  seq: number
  hash: string
}
export const START: Anchor = { seq: 0, hash: '' }

export interface ChainProblem {
  seq: number
  problem: 'changed' | 'missing' | 'reordered' | 'expired'
  message: string
}

export function hashOf(previous: string, link: Link): string {
  const { seq, kind, number, at, keyed } = link
  return digest(JSON.stringify([previous, seq, kind, number, at, keyed, link.digest]))
}

/**
 * Gives every break in the chain; none means that it holds. The chain has no secret, so it cannot
 * show that the newest receipts were cut off, that all from some point on were rewritten and hashed
 * again, or that one was changed before it was sealed. A hash kept elsewhere shows the first two.
 */
export function verifyChain(
  lines: readonly ReceiptLine[],
  { after = START, now = Date.now() }: { after?: Anchor; now?: number } = {},
): ChainProblem[] {
  const problems: ChainProblem[] = []
  const report = (seq: number, problem: ChainProblem['problem'], what: string): void => {
    problems.push({ seq, problem, message: `Receipt ${seq} ${what}.` })
  }
  let highest = after.seq
  for (const { seq } of lines) {
    if (seq <= highest) report(seq, 'reordered', `comes after receipt ${highest}`)
    highest = Math.max(highest, seq)
  }

  let previous = after
  for (const line of lines.toSorted((a, b) => a.seq - b.seq)) {
    const { seq, receipt } = line
    const expected = previous.seq + 1
    if (seq > expected) {
      const more = seq > expected + 1 ? `, and so is every one up to ${seq - 1}` : ''
      report(expected, 'missing', `is missing${more}`)
    }
    if (seq === expected && hashOf(previous.hash, line) !== line.hash)
      report(seq, 'changed', 'does not have the hash that its fields and its predecessor give')
    else if (receipt && digest(JSON.stringify(receipt)) !== line.digest)
      report(seq, 'changed', 'has a body that does not match its digest')
    else if (!receipt && !mayHaveExpired(line, now))
      report(seq, 'expired', 'has lost its body, which should have been kept')
    if (seq >= expected) previous = line
  }
  return problems.sort((a, b) => a.seq - b.seq)
}

function mayHaveExpired({ kind, keyed, at }: Link, now: number): boolean {
  return !keyed && EXPIRING.includes(kind) && Date.parse(at) < now - RETENTION
}
