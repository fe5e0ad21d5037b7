/** Works through many pull requests at once, shows progress, and keeps what it has if it must stop. */

import { setTimeout as sleep } from 'node:timers/promises'
import { type Patience, Places } from '../../github/client/budget.ts'
import { count, when } from '../../text/words.ts'
import { PullReader } from '../explain/reader.ts'
import { connectGitHub, policyFrom } from '../local/github.ts'
import { endsTheRun, problemOf } from '../local/github-problems.ts'
import { EXIT, type Io, readInput } from '../terminal/io.ts'
import { safe } from '../terminal/render.ts'

/** GitHub allows 100 requests at once. */
const REQUESTS_AT_ONCE = 40
const PULLS_AT_ONCE = 20

/** What a run could not do. */
interface Gaps {
  unreadable: { number: number; problem: string }[]
  /** Why it ended early, and which pull requests it had not finished. */
  stopped: { problem: string; remaining: number[] } | null
}

export interface Survey<Result> extends Gaps {
  /** In the order of the numbers that were given. */
  pulls: Result[]
}

/** `file` holds a policy to judge by. It is checked before any pull request is read. */
export async function connectReader(io: Io, file?: string): Promise<PullReader> {
  const policy = file === undefined ? undefined : await readInput(io, file)
  const github = await connectGitHub(io)
  github.budget.places = new Places(REQUESTS_AT_ONCE)
  github.budget.patience = patienceOf(io)
  const given = policy === undefined ? null : await policyFrom(github, { text: policy })
  if (given?.problem) throw new Error(`The given policy is invalid. ${given.problem}`)
  return new PullReader(github, policy)
}

export async function survey<Result>(
  io: Io,
  numbers: number[],
  work: (number: number) => Promise<Result>,
): Promise<Survey<Result>> {
  const results = new Map<number, Result>()
  const problems = new Map<number, string>()
  const queue = [...numbers]
  let stop: string | undefined
  let over = false

  const worker = async (): Promise<void> => {
    for (let number = queue.shift(); number && !stop; number = queue.shift()) {
      try {
        results.set(number, await work(number))
      } catch (error) {
        if (endsTheRun(error)) stop ??= problemOf(error)
        else problems.set(number, problemOf(error))
      }
      if (!over) showProgress(io, results.size + problems.size, numbers.length)
    }
  }
  const interrupted = new Promise<void>((resolve) =>
    io.onInterrupt?.(() => {
      stop = 'The run was interrupted.'
      resolve()
    }),
  )
  await Promise.race([interrupted, Promise.all(Array.from({ length: PULLS_AT_ONCE }, worker))])
  over = true
  if (io.terminal && numbers[0]) io.err('\n')

  const remaining = numbers.filter((number) => !results.has(number) && !problems.has(number))
  return {
    pulls: numbers.flatMap((number) =>
      results.has(number) ? [results.get(number) as Result] : [],
    ),
    unreadable: [...problems].map(([number, problem]) => ({ number, problem })),
    stopped: stop ? { problem: stop, remaining } : null,
  }
}

/** A terminal gets one line that is rewritten, and a log gets a line for each tenth. */
function showProgress(io: Io, done: number, total: number): void {
  const line = `Read ${done} of ${count(total, 'pull request')}`
  if (io.terminal) io.err(`\r${line}`)
  else if (done === total || done % Math.max(10, Math.ceil(total / 10)) === 0) io.err(`${line}\n`)
}

/** Says what is missing from a run, and gives the exit code. */
export function reportGaps(io: Io, { unreadable, stopped }: Gaps): number {
  for (const problem of new Set(unreadable.map((one) => one.problem))) {
    const numbers = unreadable.flatMap((one) => (one.problem === problem ? `#${one.number}` : []))
    io.err(`clearhead: Could not read ${numbers.join(', ')}. ${safe(problem)}\n`)
  }
  if (stopped) {
    const left = count(stopped.remaining.length, 'pull request')
    io.err(`clearhead: ${safe(stopped.problem)} The results leave out ${left}.\n`)
  }
  return stopped || unreadable[0] ? EXIT.error : EXIT.ok
}

// Waits for a rate limit that ends soon. A long run meets one, since GraphQL allows only 60 seconds of its
// CPU a minute. No request is sent meanwhile, because GitHub may ban a client that goes on.

const LONGEST_WAIT = 5 * 60_000
const MAX_WAITS = 5

function patienceOf(io: Io): Patience {
  let until = 0
  return {
    async ready() {
      while (Date.now() < until) await sleep(until - Date.now())
    },
    waitsUntil(retryAt, tries) {
      if (tries > MAX_WAITS || retryAt > Date.now() + LONGEST_WAIT) return false
      if (until <= Date.now())
        io.err(
          `${io.terminal ? '\r' : ''}Waiting until ${when(retryAt)} for GitHub's rate limit.\n`,
        )
      until = Math.max(until, retryAt)
      return true
    },
  }
}
