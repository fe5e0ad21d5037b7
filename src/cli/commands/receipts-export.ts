import { EXIT } from '../exit.ts'
import type { Io } from '../io.ts'
import { fetchReceipts, type Source } from '../receipts.ts'
import { printJson } from '../render.ts'

export async function run(io: Io, source: Source) {
  for await (const line of fetchReceipts(io, source)) printJson(io, line, 0)
  return EXIT.ok
}
