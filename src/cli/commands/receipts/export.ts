import { fetchReceipts, type Source } from '../../server/receipts.ts'
import { EXIT, type Io } from '../../terminal/io.ts'
import { printJson } from '../../terminal/render.ts'

export async function run(io: Io, source: Source) {
  for await (const line of fetchReceipts(io, source)) printJson(io, line, 0)
  return EXIT.ok
}
