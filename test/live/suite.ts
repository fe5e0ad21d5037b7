// Asks a GitHub, real or simulated, about each assumption and each unknown.
import { AssertionError } from 'node:assert'
import { adviceFor, sayAdvice } from '../../src/github/setup/advice.ts'
import { UNKNOWNS } from '../github/state/unknowns.ts'
import { ASSUMPTIONS } from './assumptions.ts'
import { type Options, Scratch, Undetermined } from './scratch.ts'
import { UNKNOWN_PROBES } from './unknowns.ts'

export interface Result {
  /** An unknown's name among the simulated GitHub's quirks. An assumption has none. */
  quirk?: string
  statement: string
  answer: 'holds' | 'broken' | 'yes' | 'no' | 'not asked' | 'error'
  detail?: string
  /** What the probe made and could not remove. */
  left: string[]
}

export const explain = (error: Error) => error.message + sayAdvice(adviceFor(error))

export const isFailure = ({ answer, left }: Result) =>
  answer === 'broken' || answer === 'error' || left.length > 0

export function lineOf({ quirk, statement, answer, detail, left }: Result) {
  const notes = [detail, ...left.map((what) => `Left behind: ${what}`)].filter(Boolean)
  const first = `${answer.padEnd(10)} ${statement}${quirk ? ` (${quirk})` : ''}`
  return [first, ...notes].join('\n').replaceAll('\n', `\n${' '.repeat(11)}`)
}

function answerTo(error: Error) {
  if (error instanceof Undetermined) return 'not asked'
  return error instanceof AssertionError ? 'broken' : 'error'
}

export async function runSuite(options: Options, each = (_: Result) => {}) {
  const scratch = await Scratch.open(options)
  const results: Result[] = []
  async function ask(
    about: Pick<Result, 'quirk' | 'statement'>,
    probe: () => Promise<Result['answer']>,
  ) {
    const outcome = await probe().then(
      (answer) => ({ answer }),
      (error) => ({ answer: answerTo(error), detail: explain(error) }) as const,
    )
    const result = { ...about, ...outcome, left: await scratch.tidy() }
    results.push(result)
    each(result)
  }
  for (const [statement, probe] of Object.entries(ASSUMPTIONS)) {
    await ask({ statement }, () => probe(scratch).then(() => 'holds'))
  }
  for (const [quirk, probe] of Object.entries(UNKNOWN_PROBES)) {
    await ask({ quirk, statement: UNKNOWNS[quirk] }, async () =>
      (await probe(scratch)) ? 'yes' : 'no',
    )
  }
  return results
}
