import type { Answer } from '../../model/ask.ts'
import { explain } from '../explain/judge.ts'
import { modelOf, modelProblem, sayOpinion } from '../explain/second-read.ts'
import { resolveRepo } from '../local/repo.ts'
import { listOpen } from '../survey/list.ts'
import { connectReader, reportGaps, survey } from '../survey/survey.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'
import { ModelQueue } from '../triage/model-queue.ts'
import { ReceiptsFile } from '../triage/receipts.ts'
import { GROUPS, groupOf, inOrder, type Triaged, triaged } from '../triage/triage.ts'

interface Options {
  repo?: string
  json?: boolean
  policy?: string
  receipts?: string
}

export async function run(io: Io, options: Options): Promise<number> {
  const repo = await resolveRepo(io, options.repo)
  const name = `${repo.owner}/${repo.repo}`
  const model = modelOf(io)
  const reader = await connectReader(io, options.policy)
  const receipts = options.receipts ? new ReceiptsFile(io, options.receipts, name) : null
  const queue = model && new ModelQueue(reader.github, model)
  const unanswered = new Map<number, Answer | undefined>()

  const numbers = await listOpen(reader.github, repo)
  const result = await survey(io, numbers, async (number) => {
    const read = await reader.read({ ...repo, number })
    const opinion = receipts?.opinionOn(number, read.snapshot.pull.head)
    const answer = opinion ? { opinion, failure: null, retry: false } : await queue?.ask(read)
    if (queue && !answer?.opinion) unanswered.set(number, answer)
    const pull = triaged(explain(read, answer))
    receipts?.append(pull)
    return pull
  })

  const pulls = inOrder(result.pulls)
  if (options.json) printJson(io, { repo: name, ...result, pulls })
  else if (numbers.length === 0) io.out(`${name} has no open pull requests.\n`)
  else print(io, pulls)
  const modelDown = reportUnanswered(io, unanswered, queue?.problem ?? '')
  return reportGaps(io, result) || (modelDown ? EXIT.error : EXIT.ok)
}

/** Gives whether the model failed, as opposed to a change that it could not judge. */
function reportUnanswered(
  io: Io,
  unanswered: Map<number, Answer | undefined>,
  givenUp: string,
): boolean {
  const byProblem = new Map<string, string[]>()
  for (const [number, answer] of unanswered) {
    const problem = answer ? modelProblem(answer) : givenUp
    byProblem.set(problem, [...(byProblem.get(problem) ?? []), `#${number}`])
  }
  for (const [problem, numbers] of byProblem)
    io.err(`clearhead: No second read of ${numbers.join(', ')}. ${safe(problem)}\n`)
  return [...unanswered.values()].some((answer) => !answer || answer.retry || answer.fault)
}

function print(io: Io, pulls: Triaged[]): void {
  const groups = Object.entries(GROUPS).map(([group, title]) => {
    const members = pulls.filter((pull) => groupOf(pull) === group)
    const heading = paint(io, 'bold', `${title} (${members.length})`)
    return members[0] ? [heading, ...members.flatMap((pull) => linesOf(io, pull))] : []
  })
  const note = 'Judged with no deployment. "clearhead explain N" lists what that assumes.'
  if (pulls[0]) printParagraphs(io, ...groups, [paint(io, 'dim', note)])
}

function linesOf(io: Io, pull: Triaged): (string | null)[] {
  const { number, title, author, state, reason, next, second_read, doubts } = pull
  return [
    hang(io, `  ${paint(io, 'bold', `#${number}`)} `, `${title} (${author}, ${state})`),
    reason && hang(io, '      ', reason),
    second_read && hang(io, '      ', sayOpinion(second_read)),
    ...doubts.map((doubt) => hang(io, '      ? ', doubt)),
    next && hang(io, '      → ', next),
  ]
}
