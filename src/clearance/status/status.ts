/** A decision as the API serves it, and what becomes of it while Clearhead cannot work. */

import type { Policy } from '../../policy/index.ts'
import { iso } from '../../text/words.ts'
import { digest } from '../../util/digest.ts'
import { type Decision, type Gate, type Status, verdictOf } from '../decision.ts'
import { gatesWhere } from '../gates/registry.ts'
import { off, passes, wait } from '../gates/support/result.ts'
import type { Pull } from '../inputs/snapshot.ts'
import { sayMerging } from '../messages/merging.ts'
import { actorOf } from './actor.ts'
import { gateOf } from './gate.ts'

export function statusOf(decision: Decision, pull: Pull, policy: Policy, now: number): Status {
  const { number, title, url, author, base } = pull
  const { plan: _, ...shown } = decision
  const about = { number, title, url, author: author.login, base, mode: policy.mode }
  return stamped({ ...about, ...shown, problem: null }, now)
}

/** What passed is no longer known to, so it waits. What failed is still the best advice. */
export function stalled(status: Status, problem: string, now: number): Status {
  if (status.state === 'merged' || status.problem === problem) return status
  const waiting = wait('machine', { code: 'stalled', problem })
  const gates = status.gates.map((gate) =>
    passes(gate) || gate.code === 'stalled' ? gateOf(gate.id, waiting) : gate,
  )
  const state = status.state === 'cleared' ? 'waiting' : status.state
  const actor = actorOf(state, gates, 'machine')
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
