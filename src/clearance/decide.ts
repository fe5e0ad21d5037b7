/** Pure: the same inputs give the same decision, here, on the command line and in a replay. */
import { excerpt } from '../text/quote.ts'
import { iso, list } from '../text/words.ts'
import { type AutoMerge, autoMerge } from './auto-merge.ts'
import { pendingCommands } from './commands/pending.ts'
import { contextOf, type GateContext } from './context.ts'
import {
  type ActivePolicy,
  type Decision,
  GATE_IDS,
  type Gate,
  type GateId,
  type Plan,
  type State,
} from './decision.ts'
import { approvalGate } from './gates/approval.ts'
import { bodyGate } from './gates/body.ts'
import { ciGate } from './gates/ci.ts'
import { externalReviewGate } from './gates/external-review.ts'
import { findingsGate } from './gates/findings.ts'
import { holdGate } from './gates/hold.ts'
import { labelsGate } from './gates/labels.ts'
import { mergeableGate } from './gates/mergeable.ts'
import { policyGate } from './gates/policy.ts'
import { readyGate } from './gates/ready.ts'
import { roundsGate } from './gates/rounds.ts'
import { secondReadGate } from './gates/second-read.ts'
import { settleGate } from './gates/settle.ts'
import { awaitingPerson } from './gates/support/person.ts'
import { earliest, type GateResult, pass, passes, wait } from './gates/support/result.ts'
import { type Ledger, policyOver } from './inputs/facts.ts'
import { writtenAt } from './inputs/records.ts'
import type { Snapshot } from './inputs/snapshot.ts'
import { evidenceOf } from './status/evidence.ts'

type Outcomes = Record<GateId, GateResult>

export const WAIVABLE: readonly GateId[] = [
  'body',
  'ci',
  'approval',
  'external-review',
  'rounds',
  'second-read',
]
/** How long after its webhook a post may still be missing from GitHub's API. */
const POST_LAG = 120_000

export function decide(
  policy: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
  now: number,
): Decision {
  const c = contextOf(policyOver(snapshot.pull, ledger.facts, policy), snapshot, ledger, now)
  const auto = autoMerge(c)
  const { outcomes, waived } = snapshot.overflow ? refusal(c) : runGates(c, auto)
  const gates = GATE_IDS.map((id): Gate => {
    const { status, reason, next } = outcomes[id]
    return { id, status, reason: excerpt(reason, 1000), next: next && excerpt(next, 500) }
  })
  const all = GATE_IDS.map((id) => outcomes[id])
  const state = stateOf(snapshot, all)
  const first =
    gates.find(({ id }) => outcomes[id].escalates) ??
    gates.find(({ status }) => status === 'fail') ??
    gates.find(({ status }) => status === 'wait')
  const plan = planOf(c, state, outcomes, auto)
  const { sha, at, source } = c.heads.current
  return {
    state,
    lane: c.external ? 'external' : 'internal',
    head: { sha, arrived_at: iso(at), source },
    gates,
    auto_merge: { eligible: auto.eligible, reason: excerpt(auto.reason, 1000) },
    next: snapshot.pull.state === 'open' ? (first?.next ?? null) : null,
    evidence: evidenceOf(c, gates, waived, plan.obstacles),
    plan,
  }
}

function runGates(c: GateContext, auto: AutoMerge): { outcomes: Outcomes; waived: GateId[] } {
  const waived: GateId[] = []
  const waive = (id: GateId, outcome: GateResult): GateResult => {
    if (!c.override || passes(outcome)) return outcome
    waived.push(id)
    return pass(`Waived by ${c.override.by.login}'s override. ${outcome.reason}`)
  }
  const ci = ciGate(c)
  // An override by comment from the author's side waives approvals, but does not supply a person.
  const person = c.override && awaitingPerson(c)
  const rules = {
    policy: policyGate(c),
    ready: readyGate(c),
    labels: labelsGate(c),
    hold: holdGate(c),
    body: waive('body', bodyGate(c)),
    ci: waive('ci', ci),
    approval: person ?? waive('approval', approvalGate(c)),
    'external-review': waive('external-review', externalReviewGate(c, passes(ci))),
    findings: findingsGate(c, passes(ci)),
    rounds: waive('rounds', roundsGate(c)),
  }
  const held = Object.entries(rules).flatMap(([id, outcome]) => (passes(outcome) ? [] : [id]))
  const view = held.length > 0 ? `The rules hold it at ${list(held)}.` : 'The rules would merge it.'
  const secondRead = waive('second-read', secondReadGate(c, passes(ci), view))
  const mergeable = mergeableGate(c, auto.eligible)

  const reviewed = held.length === 0 && passes(secondRead)
  const merging = passes(mergeable) ? 'pass' : mergeable.lagging ? 'unknown' : 'held'
  const outcomes = {
    ...rules,
    'second-read': secondRead,
    mergeable: { ...mergeable, updateBranch: reviewed && mergeable.updateBranch },
    settle: settleGate(c, reviewed ? merging : 'held'),
  }
  return { outcomes, waived }
}

/** No gate is judged on part of a list. */
function refusal(c: GateContext): { outcomes: Outcomes; waived: GateId[] } {
  const unjudged = wait('Not judged: the pull request is too large to read whole.', 'See "ready".')
  const outcomes = Object.fromEntries(GATE_IDS.map((id) => [id, unjudged])) as Outcomes
  return { outcomes: { ...outcomes, ready: readyGate(c) }, waived: [] }
}

function stateOf({ pull }: Snapshot, outcomes: GateResult[]): State {
  if (pull.state !== 'open') return pull.state
  if (outcomes.some((outcome) => outcome.escalates)) return 'escalated'
  if (outcomes.some((outcome) => outcome.status === 'fail')) return 'blocked'
  return outcomes.every(passes) ? 'cleared' : 'waiting'
}

function planOf(c: GateContext, state: State, outcomes: Outcomes, auto: AutoMerge): Plan {
  const all = c.snapshot.pull.state === 'open' ? Object.values(outcomes) : []
  const unseen = [...c.records.values()].some(
    ({ live, deletion, post }) =>
      !live &&
      !deletion &&
      post.kind !== 'check' &&
      !c.trust.isOutsider(post.author) &&
      c.now - writtenAt(post) < POST_LAG,
  )
  return {
    nextPassAt: earliest([auto.nextPassAt, ...all.map((outcome) => outcome.nextPassAt)]),
    lagging: unseen || c.pusherUnknown || all.some((outcome) => outcome.lagging),
    pollSince: earliest(all.map((outcome) => outcome.pollSince)),
    passingSince: outcomes.settle.passingSince ?? null,
    ask: [...new Set(all.flatMap((outcome) => outcome.ask ?? []))],
    question: all.find((outcome) => outcome.question)?.question ?? null,
    updateBranch: all.some((outcome) => outcome.updateBranch),
    // A command that has not been answered yet may be a hold.
    merge: state === 'cleared' && (auto.eligible || !!auto.retry) && !pendingCommands(c)[0],
    checks: outcomes.ci.checks ?? { matter: null, awaited: [] },
    obstacles: all.flatMap((outcome) => outcome.obstacles ?? []),
    notices: all.flatMap((outcome) => outcome.notices ?? []),
  }
}
