import { verifyChain } from '../../src/receipts/chain.ts'
import { replayAll } from '../../src/receipts/replay.ts'
import { connect } from '../../src/store/db.ts'
import { readLines, withParts } from '../../src/store/receipts/read.ts'
import { seal } from '../../src/store/receipts/write.ts'
import { receipts } from '../../src/store/schema.ts'

/** Seals and verifies every repository's chain, and replays every decision. Gives what is wrong. */
export async function checkReceipts(binding: D1Database) {
  const db = connect(binding)
  while (await seal(db));
  const problems: string[] = []
  for (const { id } of await db.selectDistinct({ id: receipts.repoId }).from(receipts)) {
    const lines = await withParts(db, id, await allReceipts(binding, id), Infinity)
    // The Worker may still be appending.
    const sealed = lines.slice(0, lines.findLastIndex((line) => line.hash) + 1)
    const replays = replayAll(lines.filter((line) => line.receipt))
    for (const problem of [
      ...verifyChain(sealed),
      ...replays.filter(({ result }) => result !== 'same'),
    ])
      problems.push(`Repository ${id}: ${JSON.stringify(problem)}`)
  }
  return problems
}

export function allReceipts(binding: D1Database, repoId: number) {
  return readLines(connect(binding), repoId, { after: 0, limit: 1_000_000 })
}
