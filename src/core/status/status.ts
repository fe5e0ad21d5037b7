/** A decision as the API serves it: its gates in words, whose turn it is, and what becomes of it while Clearhead cannot work. */

import type { Policy } from '../../policy/index.ts'
import { excerpt } from '../../text/quote.ts'
import { iso, list } from '../../text/words.ts'
import { digest } from '../../util/digest.ts'
import { type Decision, type Gate, type ShownScope, type Status, verdictOf } from '../decision.ts'
import { type Actor, type GateResult, type GateStatus, off, passes, wait } from '../gates/gate.ts'
import { type GateId, gatesWhere, waitsFor } from '../gates/registry.ts'
import type { Pull, State } from '../inputs/snapshot.ts'
import { sayReason } from '../messages/gates/index.ts'
import { sayMerging } from '../messages/merging.ts'
import { sayScopeEffect, sayScopeMatch } from '../messages/scopes.ts'
import type { EffectivePolicy } from '../scopes/effective.ts'

export function statusOf(decision: Decision, pull: Pull, policy: Policy, now: number): Status {
  const { number, title, url, author, base } = pull
  const { plan: _, ...shown } = decision
  const about = { number, title, url, author: author.login, base, mode: policy.mode }
  return stamped({ ...about, ...shown, problem: null }, now)
}

/**
 * The status after a failed pass. A gate that passed can no longer be confirmed, so it waits. One that failed keeps its advice.
 * With unread `news`, the author or reviewer may have done their part, so it is no longer their turn.
 */
export function stalled(status: Status, problem: string, now: number, news = false): Status {
  const known = status.problem === problem && (!news || status.actor === 'machine')
  if (status.state === 'merged' || known) return status
  const waiting = wait('machine', { code: 'stalled', problem })
  const gates = status.gates.map((gate) =>
    passes(gate) || gate.code === 'stalled' ? gateOf(gate.id, waiting) : gate,
  )
  const state = status.state === 'cleared' ? 'waiting' : status.state
  const mayHaveActed =
    (news || (!!status.problem && status.actor === 'machine')) && state !== 'escalated'
  const actor = actorOf(state, mayHaveActed ? [] : gates, 'machine')
  return stamped({ ...status, state, gates, actor, next: problem, problem }, now)
}

/** Stands in for a pull request that Clearhead has heard of and never managed to read. */
export function unread(number: number, sha: string, now: number): Status {
  const reason = { code: 'not-read' } as const
  return stamped(
    {
      number,
      title: '',
      url: '',
      author: '',
      base: '',
      mode: 'observe',
      state: 'waiting',
      lane: 'external',
      head: { sha, arrived_at: iso(now), source: 'first-sight' },
      gates: gatesWhere(({ present }) => !present).map((id) => gateOf(id, off(reason))),
      auto_merge: { eligible: false, ...reason, reason: sayMerging(reason) },
      actor: 'machine',
      next: null,
      evidence: {
        heads: [],
        signals: [],
        findings: [],
        open_threads: 0,
        obstacles: [],
        rounds: { used: 0, allowed: 0 },
        second_read: null,
        override: null,
      },
      problem: null,
    },
    now,
  )
}

/** Whether the gate says anything of its own, and does not only stand in for one. */
export function isJudged({ code }: Gate): boolean {
  return code !== 'stalled' && code !== 'not-read'
}

function stamped(status: Omit<Status, 'revision' | 'decided_at'>, now: number): Status {
  const revision = digest(JSON.stringify([verdictOf(status), status.problem])).slice(0, 16)
  return { ...status, revision, decided_at: iso(now) }
}

const MAX_REASON = 1000
const MAX_NEXT = 500

/** A gate's result as the API serves it: the code and its parameters, with their sentences. */
export function gateOf(id: GateId, { status, reason, notes = [], actor }: GateResult): Gate {
  const { code, ...params } = reason
  const sentences = [reason, ...notes].map((one) => sayReason(one).reason)
  const { next } = sayReason(reason)
  return {
    id,
    status,
    code,
    params: notes.length > 0 ? { ...params, notes } : params,
    actor,
    reason: excerpt(sentences.join(' '), MAX_REASON),
    next: next ? excerpt(next, MAX_NEXT) : null,
  }
}

/** The first gate that holds the pull request and that this actor can move. */
export function leadingGate(gates: Gate[], actor: Actor | null): Gate | undefined {
  return holdingGates(gates).find((gate) => gate.actor === actor)
}

/** The gates that hold a pull request, the failing ones first. */
export function holdingGates<G extends { id: string; status: GateStatus }>(gates: G[]): G[] {
  const unmet = (status: GateStatus): G[] => gates.filter((gate) => gate.status === status)
  return withoutSettle([...unmet('fail'), ...unmet('wait')])
}

/** `settle` waits whenever another gate does, so it is worth naming only when it stands alone. */
export function withoutSettle<G extends { id: string }>(gates: G[]): G[] {
  return gates.filter(({ id }) => id !== 'settle' || gates.length === 1)
}

/** Whether nothing holds a pull request but its turn to land, of which the base's object will tell it. */
export function onlyWaitsInLine(status: { gates: Gate[] } | null): boolean {
  const holding = holdingGates(status?.gates ?? [])
  return !!holding[0] && holding.every((gate) => waitsFor(gate, 'line', 'base-read'))
}

/** Who can move a pull request now. `merger` is who would bring about the merge of a cleared one. */
export function actorOf(state: State, gates: Gate[], merger: Actor): Actor | null {
  if (state === 'merged' || state === 'closed') return null
  if (state === 'escalated') {
    // An author who holds a grant can end that escalation, unless something else needs an owner.
    const holding = holdingGates(gates)
    const granted = holding.some(({ id, actor }) => id === 'rounds' && actor === 'author')
    return granted && !holding.some(({ actor }) => actor === 'owner') ? 'author' : 'owner'
  }
  if (state === 'cleared') return merger
  // Anyone comes before a machine, and the author before a reviewer, since a push undoes a review.
  const actors = holdingGates(gates).map(({ actor }) => actor)
  const first = actors.find((actor) => actor !== 'machine') ?? 'machine'
  return first === 'reviewer' && actors.includes('author') ? 'author' : first
}

// The scopes that matched, as the API serves them.

const MAX_TEXT = 400

/** Undefined where the policy has no scopes. */
export function scopesOf({ scopes, scoped, merge }: EffectivePolicy): ShownScope[] | undefined {
  if (scopes.length === 0) return undefined
  return scoped.matched.map(({ name, matches, effects }) => {
    const phrases = (matches[0] ? matches : [{ code: 'always' } as const]).map(sayScopeMatch)
    return {
      name,
      reason: excerpt(`Applies because ${list([...new Set(phrases)])}.`, MAX_TEXT),
      effect: excerpt(effects.map(sayScopeEffect).join(' '), MAX_TEXT),
      ...(effects.some(({ code }) => code === 'method') && { method: merge.method }),
    }
  })
}

const ABOUT_THE_CHANGE = gatesWhere(({ judgesChange }) => judgesChange)

/** Whether the rules alone would have merged, which is what an owner's `judge` is compared with. */
export function rulesWouldMerge({
  gates,
  evidence,
}: Pick<Decision, 'gates' | 'evidence'>): boolean {
  // A gate that an override waived reads as passing, but the rules did hold it.
  const waived = evidence.override?.waived ?? []
  return gates.every(
    (gate) => !ABOUT_THE_CHANGE.includes(gate.id) || (passes(gate) && !waived.includes(gate.id)),
  )
}
