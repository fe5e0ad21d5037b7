/**
 * Works out what a proposed policy would have decided, from the stored inputs of past decisions.
 */

import { decide } from '../core/decide.ts'
import type { Decision, Gate, Lane, Verdict } from '../core/decision.ts'
import { needsCommits } from '../core/dependabot.ts'
import { passes } from '../core/gates/gate.ts'
import { type GateId, waitsFor } from '../core/gates/registry.ts'
import type { Snapshot, State } from '../core/inputs/snapshot.ts'
import { pathsOf } from '../core/lane.ts'
import { teamsInPlay } from '../core/scopes/conditions.ts'
import { accountsToCheck, teamsOf } from '../core/trust/accounts.ts'
import { usesReactions } from '../github/gather/gather.ts'
import { reviewOfCheck } from '../policy/bots.ts'
import type { Policy } from '../policy/index.ts'
import { matchesPath } from '../policy/matching/globs.ts'
import type { ReceiptLine } from '../receipts/chain.ts'
import { FORMAT, type Inputs, type ReceiptKind, unpack } from '../receipts/format.ts'
import { withAssumptionsOf } from '../receipts/older-rules.ts'
import { basisIn } from '../receipts/replay.ts'

interface Gist {
  state: State
  lane: Lane
  eligible: boolean
  /** Why it is eligible to merge by itself, or not. */
  reason: string
  /** Set where a scope chooses the merge method. */
  method?: string
}

interface Change {
  seq: number
  kind: ReceiptKind
  number: number
  at: string
  was: Gist
  would: Gist
  gates: { id: GateId; was: Gate['status']; would: Gate['status']; reason: string }[]
}

interface Simulation {
  /** How many decisions were made again. Those that lack something were not. */
  checked: number
  changed: Change[]
  lacking: { seq: number; number: number; needs: string[] }[]
}

/** `lines` are decisions and merges, with their parts. */
export function simulate(lines: ReceiptLine[], policy: Policy): Simulation {
  const parts = new Map(lines.flatMap((line) => Object.entries(line.parts ?? {})))
  const result: Simulation = { checked: 0, changed: [], lacking: [] }
  for (const { seq, kind, number, at, receipt } of lines) {
    const basis = receipt?.format === FORMAT ? basisIn(receipt) : null
    // A merged or closed pull request stays so under any policy.
    if (basis?.decision.state === 'merged' || basis?.decision.state === 'closed') continue
    const inputs = basis && unpack(basis.inputs, parts)
    if (!basis || !inputs) {
      result.lacking.push({
        seq,
        number,
        needs: ['its inputs, which have expired or are unreadable'],
      })
      continue
    }
    const decision = decideUnder(policy, withAssumptionsOf(basis.rules, inputs))
    const needs = needsOf(policy, inputs, decision)
    if (needs.length > 0) {
      result.lacking.push({ seq, number, needs })
      continue
    }
    result.checked++
    const [was, would] = [gistOf(basis.decision), gistOf(decision)]
    if (upshotOf(basis.decision) === upshotOf(decision)) continue
    const gates = decision.gates.flatMap(({ id, status, reason }) => {
      const before = basis.decision.gates.find((gate) => gate.id === id)?.status ?? 'off'
      return before === status ? [] : { id, was: before, would: status, reason }
    })
    result.changed.push({ seq, kind, number, at, was, would, gates })
  }
  return result
}

function decideUnder(policy: Policy, { policy: old, snapshot, ledger, now }: Inputs): Decision {
  // If the proposed policy turns the second read on, assume that a model would have been set up
  // too.
  const model = ledger.settings.model || !old.policy.second_read.enabled
  const settings = { ...ledger.settings, model }
  // Stored standings (who had the right to object) came from the old policy, so they are dropped if
  // the proposed one names other reviewers.
  const reviewers = ({ review, bots }: Policy): string => JSON.stringify([review.reviewers, bots])
  const same = reviewers(policy) === reviewers(old.policy)
  const facts = ledger.facts.filter(({ kind }) => same || kind !== 'standing')
  return decide({ policy, problem: null }, snapshot, { ...ledger, facts, settings }, now)
}

/**
 * Sums up a decision for comparison. One that waits only for `settle` is about to be cleared, so it
 * is told apart from one that waits for anything else.
 */
function upshotOf({ state, lane, auto_merge, gates, scopes }: Verdict): string {
  const through = gates.every((gate) => passes(gate) || waitsFor(gate, 'time'))
  return [state, lane, auto_merge.eligible, through, methodOf(scopes)].join()
}

function methodOf(scopes: Verdict['scopes']): string | undefined {
  return scopes?.find(({ method }) => method)?.method
}

function gistOf({ state, lane, auto_merge, scopes }: Verdict): Gist {
  return { state, lane, ...auto_merge, method: methodOf(scopes) }
}

/** What a pass under `policy` would have read or asked, and the pass on record had no reason to. */
function needsOf(policy: Policy, inputs: Inputs, { plan }: Decision): string[] {
  const { snapshot, ledger } = inputs
  const { pull, reactions, commits, teams, access, checks, posts, overflow } = snapshot
  if (overflow) return []
  const old = inputs.policy.policy
  const unread = (checks ?? []).filter(({ id, name, by }) => {
    const matters = reviewOfCheck(policy, { name, by })
    return matters && !posts.some((post) => post.kind === 'check' && post.id === id)
  })
  const known = new Set([
    ...Object.keys(access),
    ...accountsToCheck(old, snapshot, ledger.facts).keys(),
  ])
  return [
    ...(guardsOtherFiles(policy, old, snapshot) ? ['the diff, for the guard'] : []),
    ...(usesReactions(policy) && !reactions ? ['the reactions'] : []),
    ...(needsCommits(policy, pull) && !commits ? ['the commits'] : []),
    ...[...new Set([...teamsOf(policy), ...teamsInPlay(policy.scopes, snapshot)])].flatMap(
      (team) => (team in teams ? [] : `the members of ${team}`),
    ),
    ...[...accountsToCheck(policy, snapshot, ledger.facts).keys()].flatMap((login) =>
      known.has(login) ? [] : `the access of ${login}`,
    ),
    ...new Set(unread.map(({ name }) => `the text of the check "${name}"`)),
    ...(plan.question && !old.second_read.enabled ? ["the model's opinion"] : []),
  ]
}

/** A receipt holds what the guard found under the old policy, and not the diff. */
function guardsOtherFiles({ guard }: Policy, { guard: old }: Policy, snapshot: Snapshot): boolean {
  if (!guard.enabled || snapshot.guard === undefined) return false
  const differs = (key: 'paths' | 'ignore', path: string): boolean =>
    matchesPath(guard[key], path) !== matchesPath(old[key], path)
  const paths = snapshot.files.flatMap(pathsOf)
  return !old.enabled || paths.some((path) => differs('paths', path) || differs('ignore', path))
}
