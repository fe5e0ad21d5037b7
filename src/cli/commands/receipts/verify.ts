import { type Anchor, type ChainProblem, verifyChain } from '../../../receipts/chain.ts'
import { count } from '../../../text/words.ts'
import { readReceipts } from '../../server/receipts.ts'
import { EXIT, type Io } from '../../terminal/io.ts'
import { printJson, printParagraphs, safe } from '../../terminal/render.ts'

interface Options {
  repo?: string
  json?: boolean
  anchor?: Anchor
}

export async function run(io: Io, { repo, json, anchor }: Options, file?: string) {
  const lines = await readReceipts(io, { repo, inputs: false }, file)
  const problems = [...verifyChain(lines), ...(anchor ? departure(lines, anchor) : [])]
  const ok = problems.length === 0
  const last = lines.at(-1)
  const next = ok && last ? `${last.seq}:${last.hash}` : null

  if (json) printJson(io, { ok, receipts: lines.length, anchor: next, problems })
  else {
    printParagraphs(io, [
      ...problems.map(({ message }) => safe(message)),
      `The chain of ${count(lines.length, 'receipt')} ${ok ? 'holds' : 'is broken'}.`,
      next &&
        `Keep this elsewhere, to show later that none was cut off or rewritten:\n  --anchor ${next}`,
    ])
  }
  return ok ? EXIT.ok : EXIT.error
}

/** The chain has no secret, so only a hash kept elsewhere shows that all of it was rewritten. */
function departure(lines: readonly Anchor[], { seq, hash }: Anchor): ChainProblem[] {
  const line = lines.find((other) => other.seq === seq)
  if (line?.hash === hash) return []
  return line
    ? [{ seq, problem: 'changed', message: `Receipt ${seq} does not have the anchor's hash.` }]
    : [{ seq, problem: 'missing', message: `Receipt ${seq}, the anchor, is missing.` }]
}
