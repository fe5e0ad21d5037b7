/** Receipts from the server or from an export. */
import { z } from 'zod'
import type { ReceiptLine } from '../../receipts/chain.ts'
import { resolveRepo } from '../local/target.ts'
import { type Io, readInput } from '../terminal/io.ts'
import { connect, parseJson, repoPath } from './api.ts'

const lineSchema = z.object({
  seq: z.int(),
  kind: z.string(),
  number: z.int(),
  at: z.string(),
  keyed: z.boolean(),
  digest: z.string(),
  hash: z.string(),
  receipt: z.object({}).nullable(),
  parts: z.record(z.string(), z.string()).optional(),
})

export interface Source {
  repo?: string
  /** Whether to fetch what a replay needs. */
  inputs: boolean
}

function parseLines(text: string, name: string): ReceiptLine[] {
  return text.split('\n').flatMap((written, index) => {
    if (!written.trim()) return []
    const line = parseJson(written.trim())
    // The line itself is kept: a digest depends on the order of keys, which Zod's copy would change.
    if (lineSchema.safeParse(line).success) return line as ReceiptLine
    throw new Error(`Line ${index + 1} of ${name} is not a receipt.`)
  })
}

export async function* fetchReceipts(
  io: Io,
  { repo, inputs }: Source,
): AsyncGenerator<ReceiptLine> {
  const api = await connect(io)
  const path = `${repoPath(await resolveRepo(io, repo))}/receipts`
  for (let after = 0; ; ) {
    const text = await api.request(`${path}?after=${after}${inputs ? '&inputs=true' : ''}`)
    const page = parseLines(text, "the server's answer")
    const last = page.at(-1)
    if (!last) return
    if (last.seq <= after) throw new Error(`The server sent receipt ${last.seq} twice.`)
    yield* page
    after = last.seq
  }
}

/** A failed export leaves an empty file, which must not pass for a record that holds. */
export async function readReceipts(io: Io, source: Source, file?: string): Promise<ReceiptLine[]> {
  const name = file === '-' ? 'standard input' : (file ?? 'this repository')
  const lines = file ? parseLines(await readInput(io, file), name) : []
  if (!file) for await (const line of fetchReceipts(io, source)) lines.push(line)
  if (lines.length === 0) throw new Error(`There are no receipts in ${name}.`)
  return lines
}
