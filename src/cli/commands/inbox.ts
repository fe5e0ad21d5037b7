import type { Status } from '../../core/decision.ts'
import { answerWith, connect } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

type Listed = Status & { repo: string }
const pageSchema = answerWith<{ pulls: Listed[]; next: string | null }>('pulls', 'next')

interface Options {
  actor?: string
  state: string
  json?: boolean
}

export async function run(io: Io, { actor = '', state, json }: Options) {
  const api = await connect(io)
  const query = new URLSearchParams({ actor, state, limit: '100' })
  const pulls: Listed[] = []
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

function linesOf(io: Io, { repo, number, title, state, actor, next }: Listed) {
  return [
    hang(io, `${paint(io, 'bold', `${safe(repo)}#${number}`)} `, title),
    `  ${state}${actor ? ` · ${safe(actor)}'s turn` : ''}`,
    next && hang(io, '  Next: ', next),
  ]
}
