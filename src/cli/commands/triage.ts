import { appendFileSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import { type Actor, passes } from '../../core/gates/gate.ts'
import { gatesWhere } from '../../core/gates/registry.ts'
import type { ModelOpinion } from '../../core/inputs/facts.ts'
import type { State } from '../../core/inputs/snapshot.ts'
import { holdingGates } from '../../core/status/status.ts'
import { Places } from '../../github/client/budget.ts'
import type { GitHub } from '../../github/client/client.ts'
import type { Answer, Model } from '../../model/ask.ts'
import { jsonOf } from '../../model/settings.ts'
import {
  type Explanation,
  explain,
  modelOf,
  modelProblem,
  sayOpinion,
  secondRead,
} from '../explain/judge.ts'
import type { PullRead } from '../explain/reader.ts'
import { resolveRepo } from '../local/target.ts'
import { listOpen } from '../survey/list.ts'
import { connectReader, reportGaps, survey } from '../survey/survey.ts'
import { EXIT, type Io, messageOf, type Place } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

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
    return members.length > 0 ? [heading, ...members.flatMap((pull) => linesOf(io, pull))] : []
  })
  const note = 'Judged with no deployment. "clearhead explain N" lists what that assumes.'
  if (pulls.length > 0) printParagraphs(io, ...groups, [paint(io, 'dim', note)])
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

// Sums up one open pull request, and orders many by who must act. Pure.

export interface Triaged {
  number: number
  title: string
  url: string
  author: string
  head: string
  state: State
  actor: Actor | null
  /** What holds it most. */
  reason: string | null
  next: string | null
  second_read: ModelOpinion | null
  /** The rules pass it and the model objects, or a rule fails it and the model would merge. */
  disagree: boolean
  /** What may make a deployment decide otherwise, as `explain` says it. */
  doubts: string[]
}

const RULES = gatesWhere(({ judgesChange }) => judgesChange)

export const GROUPS = {
  disagree: 'The rules and the model disagree',
  owner: 'An owner must act',
  reviewer: 'A reviewer must act',
  author: 'The author must act',
  machine: 'Waiting for CI, a bot or GitHub',
  cleared: 'Cleared',
  over: 'Merged or closed during this run',
}
export type Group = keyof typeof GROUPS

export function triaged(explanation: Explanation): Triaged {
  const { number, title, url, author, head, state, actor, gates, next, assumptions } = explanation
  const opinion = explanation.second_read ?? null
  const rules = gates.filter(({ id }) => RULES.includes(id))
  const disagree =
    opinion?.verdict === 'merge'
      ? rules.some(({ status }) => status === 'fail')
      : !!opinion && rules.every(passes)
  const holding = holdingGates(gates)
  return {
    ...{ number, title, url, author, head: head.sha, state, actor },
    reason: (holding.find((gate) => gate.actor === actor) ?? holding[0])?.reason ?? null,
    next: holding.find((gate) => gate.actor === actor)?.next ?? next,
    second_read: opinion,
    disagree,
    doubts: assumptions.flatMap((one) =>
      one.gates.length > 0 && one.id !== 'settle' ? one.text : [],
    ),
  }
}

export function groupOf({ disagree, state, actor }: Triaged): Group {
  if (disagree) return 'disagree'
  return state === 'cleared' ? 'cleared' : (actor ?? 'over')
}

export function inOrder(pulls: Triaged[]): Triaged[] {
  const rank = (pull: Triaged): number => Object.keys(GROUPS).indexOf(groupOf(pull))
  return pulls.toSorted((a, b) => rank(a) - rank(b) || a.number - b.number)
}

// The file that `triage --receipts` appends to: one line of JSON for each pull request in each run.

const answered = z.object({
  repo: z.string(),
  number: z.number(),
  head: z.string(),
  second_read: z.object({
    verdict: z.enum(['merge', 'changes', 'close', 'defer']),
    confidence: z.number(),
    reason: z.string(),
  }),
})

export class ReceiptsFile {
  readonly #path: string
  readonly #repo: string
  readonly #opinions = new Map<string, ModelOpinion>()

  constructor(place: Place, file: string, repo: string) {
    this.#path = resolve(place.cwd, file)
    this.#repo = repo
    const text = this.#open(file)
    const lines = text.split('\n').map((line) => line.trim())
    // A line that an interruption cut short still begins as a receipt does.
    const foreign = lines.findIndex((line) => line && !/^\{\s*"/.test(line))
    if (foreign >= 0) {
      throw new Error(`Line ${foreign + 1} of ${file} is not a receipt. Name another file.`)
    }
    if (text && !text.endsWith('\n')) appendFileSync(this.#path, '\n')
    for (const line of lines) {
      const one = answered.safeParse(jsonOf(line)).data
      if (one?.repo.toLowerCase() === repo.toLowerCase())
        this.#opinions.set(`${one.number}:${one.head}`, one.second_read)
    }
  }

  /** What the model said of this head in an earlier run. */
  opinionOn(number: number, head: string): ModelOpinion | undefined {
    return this.#opinions.get(`${number}:${head}`)
  }

  /** The line is on disk when this returns, so an interruption loses nothing. */
  append(pull: Triaged): void {
    const line = { at: new Date().toISOString(), repo: this.#repo, ...pull }
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`)
  }

  #open(file: string): string {
    try {
      appendFileSync(this.#path, '')
      return readFileSync(this.#path, 'utf8')
    } catch (error) {
      throw new Error(`Cannot write ${file}: ${messageOf(error)}`)
    }
  }
}

// Asks the model about one pull request after another, and stops asking a model that is down.

/** A local model answers one question at a time, and the others' time limits would run meanwhile. */
const AT_ONCE = 2
const FAILURES_IN_A_ROW = 3

export class ModelQueue {
  /** Why the model was given up on. */
  problem: string | null = null
  readonly #github: GitHub
  readonly #model: Model
  readonly #places = new Places(AT_ONCE)
  #failures = 0

  constructor(github: GitHub, model: Model) {
    this.#github = github
    this.#model = model
  }

  /** Gives nothing once the model is given up on. */
  async ask(read: PullRead): Promise<Answer | undefined> {
    await this.#places.take()
    try {
      if (this.problem) return undefined
      const answer = await secondRead(this.#github, this.#model, read)
      this.#failures = answer.retry || answer.fault ? this.#failures + 1 : 0
      if (this.#failures >= FAILURES_IN_A_ROW) this.problem ??= modelProblem(answer)
      return answer
    } finally {
      this.#places.giveBack()
    }
  }
}
