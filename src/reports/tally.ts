/** Computes the metrics from receipts, with no I/O. Every list that it takes is oldest first. */

import { GATE_IDS, type GateId } from '../core/gates/registry.ts'
import type { State } from '../core/inputs/snapshot.ts'
import { withoutSettle } from '../core/status/status.ts'
import { type Decided, type Entry, isOpen, type MergeOutcome } from '../store/receipts/entries.ts'

/** The middle values are null when there is nothing to measure. */
export interface Spread {
  count: number
  median: number | null
  p90: number | null
  max: number | null
}

export interface Tally {
  pulls: number
  merges: Record<MergeOutcome, number>
  /** The pull requests that closed without merging, by their last decision while open. */
  closed: { cleared: number; held: number }
  /** `histogram[n]` is how many pull requests took n rounds. */
  rounds: Spread & { histogram: number[] }
  /** Each gate that held anything. The spread is of seconds per pull request. */
  held: (Spread & { gate: GateId; seconds: number })[]
  /** How often a gate began to fail, by the state that the pull request was then in. */
  stops: { gate: GateId; blocked: number; escalated: number }[]
  faults: number
  interventions: {
    /**
     * Counts accepted commands and merges by hand. A round under a grant needed no person, so it is
     * counted separately.
     */
    total: number
    commands: Record<string, number>
    merged_by_hand: number
    delegated_rounds: number
    refused: number
  }
}

/** How one signal compared with owners' calls. `too_lenient`: it would merge what they would not. */
export interface Agreement {
  judged: number
  disagreed: number
  too_lenient: number
  too_strict: number
}

export function spreadOf(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b)
  const rank = (share: number): number | null =>
    sorted[Math.ceil(share * sorted.length) - 1] ?? null
  const [lower, upper] = [rank(0.5), sorted[Math.floor(sorted.length / 2)] ?? 0]
  const median = lower === null ? null : (lower + upper) / 2
  return { count: sorted.length, median, p90: rank(0.9), max: rank(1) }
}

export function agreementOf(calls: { owner: boolean; signal: boolean; n: number }[]): Agreement {
  const among = (owner: boolean, signal: boolean): number =>
    sum(calls.filter((call) => call.owner === owner && call.signal === signal).map(({ n }) => n))
  const [too_lenient, too_strict] = [among(false, true), among(true, false)]
  const judged = sum(calls.map(({ n }) => n))
  return { judged, disagreed: too_lenient + too_strict, too_lenient, too_strict }
}

export function tally(entries: Entry[], now: number): Tally {
  const merges = { cleared: 0, overridden: 0, raced: 0, around: 0 }
  const commands: Record<string, number> = {}
  const people = { merged_by_hand: 0, delegated_rounds: 0, refused: 0 }
  const stories = new Map<number, Decided[]>()
  for (const entry of entries) {
    if (entry.kind === 'decision') {
      if (entry.carried && !isOpen(entry)) continue
      if (!stories.has(entry.number)) stories.set(entry.number, [])
      stories.get(entry.number)?.push(entry)
    } else if (entry.kind === 'outcome') {
      merges[entry.outcome]++
      if (!entry.by.endsWith('[bot]')) people.merged_by_hand++
    } else if (entry.kind === 'command') {
      if (!entry.accepted) people.refused++
      else if (entry.delegated) people.delegated_rounds++
      else commands[entry.name] = (commands[entry.name] ?? 0) + 1
    }
  }

  const all = [...stories.values()]
  const rounds = all.map((story) => story.reduce((most, step) => Math.max(most, step.rounds), 0))
  const spread = spreadOf(rounds)
  const histogram = Array.from(
    { length: (spread.max ?? -1) + 1 },
    (_, n) => rounds.filter((used) => used === n).length,
  )
  const dropped = all.flatMap((story) =>
    story.at(-1)?.state === 'closed' ? (story.findLast(isOpen) ?? []) : [],
  )
  const cleared = dropped.filter(({ state }) => state === 'cleared').length
  return {
    pulls: stories.size,
    merges,
    closed: { cleared, held: dropped.length - cleared },
    rounds: { ...spread, histogram },
    held: GATE_IDS.flatMap((gate) => {
      const times = all.map((story) => heldFor(story, gate, now)).filter((ms) => ms > 0)
      const seconds = sum(times) / 1000
      return times.length > 0 ? { gate, seconds, ...spreadOf(times.map((ms) => ms / 1000)) } : []
    }),
    stops: GATE_IDS.flatMap((gate) => {
      const states = all.flatMap((story) => stopsAt(story, gate))
      const escalated = states.filter((state) => state === 'escalated').length
      return states.length > 0 ? { gate, blocked: states.length - escalated, escalated } : []
    }),
    faults: entries.filter(({ kind }) => kind === 'fault').length,
    interventions: {
      total: sum(Object.values(commands)) + people.merged_by_hand,
      commands,
      ...people,
    },
  }
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0)

function heldFor(story: Decided[], gate: GateId, now: number): number {
  return sum(
    story.map((step, index) => {
      const holding = withoutSettle([...step.waiting, ...step.failing].map((id) => ({ id })))
      const holds = isOpen(step) && holding.some(({ id }) => id === gate)
      return holds ? (story[index + 1]?.at ?? now) - step.at : 0
    }),
  )
}

function stopsAt(story: Decided[], gate: GateId): State[] {
  const fails = (step?: Decided): boolean => !!step && isOpen(step) && step.failing.includes(gate)
  return story.flatMap((step, index) =>
    fails(step) && !step.carried && !fails(story[index - 1]) ? step.state : [],
  )
}
