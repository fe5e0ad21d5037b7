/** Runs a backtest, and prints its result. */
import { count } from '../../text/words.ts'
import { POLICY_NAMES, type PullRead, type PullReader } from '../explain/reader.ts'
import type { Repo } from '../local/repo.ts'
import { type Survey, survey } from '../survey/survey.ts'
import type { Io } from '../terminal/io.ts'
import { hang, paint, printParagraphs, safe } from '../terminal/render.ts'
import { LIMITS } from './doubts.ts'
import { type Backtested, backtest } from './judge.ts'

const EXAMPLES = 3

/** The pull requests that share one reason. */
interface Tally {
  gate: string
  /** Absent for a gate that cannot be judged. */
  code?: string
  count: number
  examples: { number: number; url: string; reason: string }[]
}

export interface Backtest extends Survey<Backtested> {
  repo: string
  policy: PullRead['policySource'] | null
  summary: { passed: number; held: number; unknown: number; reasons: Tally[]; doubts: Tally[] }
  limits: string[]
}

export async function runBacktest(
  io: Io,
  reader: PullReader,
  repo: Repo,
  numbers: number[],
): Promise<Backtest> {
  let policy: Backtest['policy'] = null
  const result = await survey(io, numbers, async (number) => {
    const read = await reader.read({ ...repo, number })
    policy = read.policySource
    return backtest(read)
  })
  const having = (held: boolean | null): Backtested[] => result.pulls.filter((p) => p.held === held)
  const summary = {
    passed: having(false).length,
    held: having(true).length,
    unknown: having(null).length,
    reasons: tally(having(true), ({ gates }) =>
      gates.map(({ id, code, reason }) => ({ gate: id, code, reason })),
    ),
    doubts: tally(having(null), ({ unknown }) =>
      unknown.map(({ gate, why }) => ({ gate, reason: why })),
    ),
  }
  return { repo: `${repo.owner}/${repo.repo}`, policy, summary, ...result, limits: LIMITS }
}

function tally(
  pulls: Backtested[],
  reasonsOf: (pull: Backtested) => { gate: string; code?: string; reason: string }[],
): Tally[] {
  const tallies = new Map<string, Tally>()
  for (const pull of pulls) {
    for (const { gate, code, reason } of reasonsOf(pull)) {
      const one = tallies.get(`${gate} ${code}`) ?? { gate, code, count: 0, examples: [] }
      if (one.count++ < EXAMPLES) one.examples.push({ number: pull.number, url: pull.url, reason })
      tallies.set(`${gate} ${code}`, one)
    }
  }
  return [...tallies.values()].sort((a, b) => b.count - a.count)
}

export function printBacktest(io: Io, { repo, policy, summary, pulls, limits }: Backtest): void {
  if (!policy) return
  const { passed, held, unknown, reasons, doubts } = summary
  const lines = ({ gate, code, count, examples }: Tally): string[] => [
    `  ${String(count).padStart(4)}  ${paint(io, 'bold', gate)}${code ? `: ${code}` : ''}`,
    ...examples.flatMap(({ number, url, reason }) => [
      hang(io, `        #${number} `, reason),
      `        ${paint(io, 'dim', safe(url))}`,
    ]),
  ]
  const section = (title: string, held: boolean | null, tallies: Tally[]): string[] => {
    const numbers = pulls.flatMap((pull) => (pull.held === held ? `#${pull.number}` : []))
    const all = hang(io, `${paint(io, 'bold', title)}  `, numbers.join(' '))
    return tallies[0] ? [all, ...tallies.flatMap(lines)] : []
  }
  printParagraphs(
    io,
    [
      `The last ${count(pulls.length, 'merge')} in ${repo}, by ${POLICY_NAMES[policy]}:`,
      `  ${paint(io, 'green', `${passed} would have passed`)}, ${paint(io, 'red', `${held} would have been held`)}, ${paint(io, 'yellow', `${unknown} unknown`)}`,
    ],
    section('Held', true, reasons),
    section('Unknown', null, doubts),
    [paint(io, 'bold', 'Limits'), ...limits.map((limit) => hang(io, '  - ', limit))],
  )
}
