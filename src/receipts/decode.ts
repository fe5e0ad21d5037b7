/**
 * Brings what an earlier version stored into today's shape, as it is read. Nothing is written back.
 */

import type { Gate, Status } from '../core/decision.ts'
import { passes } from '../core/gates/gate.ts'
import { awaitsApproval } from '../core/gates/registry.ts'
import { type Fact, rankOf } from '../core/inputs/facts.ts'
import { actorOf } from '../core/status/status.ts'
import { isMap } from '../policy/parsing/fields.ts'
import { type Policy, policySchema } from '../policy/schema.ts'

const MAX_FINDINGS = 30
const POLICY_DEFAULTS = policySchema.parse({})
const BOT_DEFAULTS = policySchema.parse({ bots: { codex: {} } }).bots.codex

/** Receipts and facts hold a policy as it was parsed at the time, so it lacks the keys that were added since. */
export function decodePolicy(stored: Policy): Policy {
  const bots = Object.entries(stored.bots).map(([name, bot]) => [name, fill(BOT_DEFAULTS, bot)])
  return { ...(fill(POLICY_DEFAULTS, stored) as Policy), bots: Object.fromEntries(bots) }
}

function fill(defaults: unknown, stored: unknown): unknown {
  if (stored === undefined) return defaults
  if (!isMap(defaults) || !isMap(stored)) return stored
  const filled = Object.keys(defaults).map((key) => [key, fill(defaults[key], stored[key])])
  return { ...stored, ...Object.fromEntries(filled) }
}

export function decodeFact(fact: Fact): Fact {
  return fact.kind === 'policy' ? { ...fact, policy: decodePolicy(fact.policy) } : fact
}

/** Format 1 stored any number of findings for one post. The most severe are kept. */
export function boundFact(fact: Fact): Fact {
  if (fact.kind !== 'post' || fact.post.reading.type !== 'finding') return fact
  const { reading } = fact.post
  if (reading.findings.length <= MAX_FINDINGS) return fact
  const findings = reading.findings.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MAX_FINDINGS)
  return { ...fact, post: { ...fact.post, reading: { ...reading, findings } } }
}

/** Format 1 stored gates without `code` and `actor`. */
export function decodeGate(gate: Gate): Gate {
  if (gate.code) return gate
  const actor = passes(gate) ? null : gate.status === 'fail' ? 'author' : 'machine'
  return { ...gate, code: 'unknown', actor }
}

/** Format 1 stored no actor. It is guessed from the state, until the next pass gives the real one. */
export function decodeStatus(status: Status): Status {
  if (status.actor !== undefined) return status
  const gates = status.gates.map((gate) =>
    awaitsApproval(gate) ? { ...decodeGate(gate), actor: 'reviewer' as const } : decodeGate(gate),
  )
  const actor = actorOf(status.state, gates, status.auto_merge.eligible ? 'machine' : 'owner')
  return { ...status, gates, auto_merge: { ...status.auto_merge, code: 'unknown' }, actor }
}
