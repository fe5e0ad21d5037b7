/** Runs a backtest, and prints its result. */

import { judgeMerge } from '../../core/after-merge.ts'
import type { Gate } from '../../core/decision.ts'
import { GATE_IDS, type GateId, gatesWhere } from '../../core/gates/registry.ts'
import type { Fact } from '../../core/inputs/facts.ts'
import type { Snapshot } from '../../core/inputs/snapshot.ts'
import { count, iso, list } from '../../text/words.ts'
import { POLICY_NAMES, type PullRead, type PullReader } from '../explain/reader.ts'
import type { Repo } from '../local/target.ts'
import { type Survey, survey } from '../survey/survey.ts'
import type { Io } from '../terminal/io.ts'
import { hang, paint, printParagraphs, safe } from '../terminal/render.ts'
import { type Doubt, doubtsOf, LIMITS } from './doubts.ts'

const EXAMPLES = 3

/** The pull requests that share one reason. */
interface Tally {
  gate: string
  /** Absent for a gate that cannot be judged. */
  code?: string
  count: number
  examples: { number: number; url: string; reason: string }[]
}

interface Backtest extends Survey<Backtested> {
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
    return tallies.length > 0 ? [all, ...tallies.flatMap(lines)] : []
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

// Judges a merged pull request on what existed when it merged. Pure.

interface Backtested {
  number: number
  title: string
  url: string
  merged_at: string
  /** Null if that depends on something that GitHub no longer shows. */
  held: boolean | null
  /** The gates that would certainly have held it. */
  gates: Gate[]
  /** The gates that cannot be judged. */
  unknown: { gate: GateId; why: string }[]
}

export function backtest(read: PullRead): Backtested {
  const { number, title, url, merged } = read.snapshot.pull
  const mergedAt = merged?.at ?? 0
  const about = { number, title, url, merged_at: iso(mergedAt) }
  const { overflow } = read.snapshot
  if (overflow)
    return { ...about, held: null, gates: [], unknown: [{ gate: 'ready', why: overflow }] }

  const failingIn = (snapshot: Snapshot, facts: Fact[]): Gate[] => {
    // GitHub's verdict on its own review rules is today's, and it let the merge through then.
    const then = { ...snapshot, pull: { ...snapshot.pull, reviewRules: 'met' as const } }
    return judgeMerge(read.activePolicy, then, { ...read.ledger, facts }).failing
  }
  const strict = failingIn(read.snapshot, read.ledger.facts)
  const lenient = leniently(read, mergedAt)
  const certain = failingIn(lenient.snapshot, lenient.facts)
  const doubts = doubtsOf(read, mergedAt)

  const gates: Gate[] = []
  const unknown: Backtested['unknown'] = []
  for (const id of GATE_IDS) {
    const [inStrict, gate] = [strict, certain].map((all) => all.find((one) => one.id === id))
    const moves = ({ gates, may }: Doubt): boolean =>
      gates.includes(id) && may !== (gate ? 'holds' : 'lifts')
    const why = !inStrict === !gate ? doubts.find(moves)?.why : lenient.why(id)
    if (why) unknown.push({ gate: id, why })
    else if (gate && inStrict) gates.push(inStrict.code === gate.code ? gate : inStrict)
  }
  return { ...about, held: gates.length > 0 ? true : unknown[0] ? null : false, gates, unknown }
}

const CHECK_GATES = gatesWhere(({ needs }) => needs.fail === 'passing-checks')

/**
 * The reading that most favours the merge: each resolved thread was resolved at once, and a check
 * that the branch rules require today and that never reported was not required then.
 */
function leniently(
  { snapshot, ledger }: PullRead,
  mergedAt: number,
): { snapshot: Snapshot; facts: Fact[]; why: (gate: GateId) => string } {
  const reported = new Set(snapshot.checks?.map(({ name }) => name))
  const absent = snapshot.required.filter(({ name }) => !reported.has(name))
  const names = list(absent.map(({ name }) => `"${name}"`))
  const openedAt = (id: number): number =>
    snapshot.posts.find(({ thread }) => thread === id)?.at ?? mergedAt
  return {
    snapshot: { ...snapshot, required: snapshot.required.filter((one) => !absent.includes(one)) },
    facts: ledger.facts.map((fact) =>
      fact.kind === 'resolution' ? { ...fact, at: openedAt(fact.thread) } : fact,
    ),
    why: (gate) =>
      CHECK_GATES.includes(gate)
        ? `Today's branch rules require ${names}, and GitHub does not show that day's.`
        : 'GitHub does not show when a thread was resolved, and that decides the matter.',
  }
}
