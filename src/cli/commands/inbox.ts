import { z } from 'zod'
import { connect } from '../server/api.ts'
import { statusSchema } from '../server/status.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

const listed = statusSchema.extend({ repo: z.string() })
const pageSchema = z.object({ pulls: z.array(listed), next: z.string().nullable() })

interface Options {
  actor?: string
  state: string
  json?: boolean
}

export async function run(io: Io, { actor = '', state, json }: Options) {
  const api = await connect(io)
  const query = new URLSearchParams({ actor, state, limit: '100' })
  const pulls: z.output<typeof listed>[] = []
  for (;;) {
    const page = await api.json(pageSchema, `/api/pulls?${query}`)
    pulls.push(...page.pulls)
    if (!page.next) break
    query.set('after', page.next)
  }

  if (json) printJson(io, { pulls })
  else if (pulls.length === 0) io.out('No pull request matches.\n')
  else printParagraphs(io, ...pulls.map((pull) => linesOf(io, pull)))
  return EXIT.ok
}

function linesOf(io: Io, { repo, number, title, state, actor, next }: z.output<typeof listed>) {
  return [
    hang(io, `${paint(io, 'bold', `${safe(repo)}#${number}`)} `, title ?? ''),
    `  ${state}${actor ? ` · ${safe(actor)}'s turn` : ''}`,
    next && hang(io, '  Next: ', next),
  ]
}
