import { connect } from '../../src/db/db.ts'
import { linesOf } from '../../src/db/receipt-reads.ts'
import { blobs, receipts } from '../../src/db/schema.ts'
import { seal } from '../../src/db/seal.ts'
import { verifyChain } from '../../src/receipts/chain.ts'
import { replay } from '../../src/receipts/replay.ts'

/** Seals and verifies every repository's chain, and replays every decision. Gives what is wrong. */
export async function checkReceipts(binding: D1Database) {
  const db = connect(binding)
  while (await seal(db));
  // One transaction, since the Worker may still be appending.
  const [rows, texts] = await db.batch([
    db.select().from(receipts).orderBy(receipts.repoId, receipts.seq),
    db.select().from(blobs),
  ])
  return [...new Set(rows.map((row) => row.repoId))].flatMap((id) => {
    const lines = linesOf(rows.filter((row) => row.repoId === id))
    const parts = new Map(texts.flatMap((t) => (t.repoId === id ? [[t.digest, t.json]] : [])))
    const sealed = lines.slice(0, lines.findLastIndex((line) => line.hash) + 1)
    const replays = lines.flatMap((line) => (line.receipt && replay(line, parts)) || [])
    return [...verifyChain(sealed), ...replays.filter(({ result }) => result !== 'same')].map(
      (problem) => `Repository ${id}: ${JSON.stringify(problem)}`,
    )
  })
}
