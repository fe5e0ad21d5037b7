import { toMarkdown } from '../../brief/markdown.ts'
import { briefSchema } from '../../brief/schema.ts'
import { plainLines } from '../../text/quote.ts'
import { resolvePull } from '../local/target.ts'
import { connect, repoPath } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { printJson } from '../terminal/render.ts'

export async function run(io: Io, options: { repo?: string; json?: boolean }, selector?: string) {
  const api = await connect(io)
  const pull = await resolvePull(io, selector, options.repo)
  const path = `${repoPath(pull)}/pulls/${pull.number}/brief`
  const brief = await api.json(briefSchema.loose(), path, { timeoutMs: 60_000 })
  if (options.json) printJson(io, brief)
  else io.out(`${plainLines(toMarkdown(brief))}\n`)
  return EXIT.ok
}
