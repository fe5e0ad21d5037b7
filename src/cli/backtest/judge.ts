/** Judges a merged pull request on what existed when it merged. Pure. */
import { judgeMerge } from '../../clearance/after-merge.ts'
import type { Gate } from '../../clearance/decision.ts'
import { GATE_IDS, type GateId } from '../../clearance/gates/registry.ts'
import type { Fact } from '../../clearance/inputs/facts.ts'
import type { Snapshot } from '../../clearance/inputs/snapshot.ts'
import { iso, list } from '../../text/words.ts'
import type { PullRead } from '../explain/reader.ts'
import { type Doubt, doubtsOf } from './doubts.ts'

export interface Backtested {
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
  return { ...about, held: gates[0] ? true : unknown[0] ? null : false, gates, unknown }
}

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
      gate === 'ci'
        ? `Today's branch rules require ${names}, and GitHub does not show that day's.`
        : 'GitHub does not show when a thread was resolved, and that decides the matter.',
  }
}
