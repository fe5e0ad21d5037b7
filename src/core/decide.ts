/** Pure: the same inputs give the same decision, here, on the command line and in a replay. */

import { excerpt } from '../text/quote.ts'
import { iso } from '../text/words.ts'
import { earliest } from '../util/time.ts'
import { type AutoMerge, autoMerge } from './auto-merge.ts'
import { pendingCommands } from './commands/pending.ts'
import { contextOf, type GateContext } from './context.ts'
import type { Decision } from './decision.ts'
import { fixerTurn, handedOver } from './fixer.ts'
import { leftBehind, withInherited } from './follow-the-work.ts'
import { ciGate } from './gates/ci.ts'
import { type GateResult, type Plan, type Progress, pass, passes, wait } from './gates/gate.ts'
import { readyGate } from './gates/ready.ts'
import { GATES, type GateId } from './gates/registry.ts'
import { factsOf, type Ledger, policyOver } from './inputs/facts.ts'
import { writtenAt } from './inputs/records.ts'
import type { ActivePolicy, Snapshot, State } from './inputs/snapshot.ts'
import { sayMerging } from './messages/merging.ts'
import { othersHaveWork, ownerCall } from './owner-call.ts'
import { evidenceOf } from './status/evidence.ts'
import { actorOf, gateOf, holdingGates, leadingGate, scopesOf } from './status/status.ts'

/**
 * The version of the rules, which each receipt names. Raise it in any release that gives the same
 * inputs another status or code. A change of wording alone needs no new version.
 */
export const RULES_VERSION = 3

/** How long after its webhook a post may still be missing from GitHub's API. */
const POST_LAG = 120_000

type Results = Map<GateId, GateResult>

export function decide(
  policy: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
  now: number,
): Decision {
  const c = contextOf(policyOver(snapshot.pull, ledger.facts, policy), snapshot, ledger, now)
  const auto = autoMerge(c)
  const results = runGates(c, auto)
  const fixer = fixerTurn(c, [...results.values()])
  if (fixer.givesUp) {
    for (const [id, result] of results)
      results.set(id, handedOver(result, fixer.givesUp, snapshot.pull.head))
  }
  const gates = [...results].map(([id, result]) => gateOf(id, result))
  const state = stateOf(snapshot, [...results.values()])
  const escalating = gates.filter(({ id }) => results.get(id)?.escalates)
  const actor = fixer.givesUp ? 'owner' : actorOf(state, gates, auto.actor)
  const first =
    leadingGate(escalating, actor) ??
    escalating[0] ??
    leadingGate(gates, actor) ??
    holdingGates(gates)[0]
  const plan = planOf(c, state, [...results.values()], auto)
  plan.nextPassAt = earliest([plan.nextPassAt, fixer.nextPassAt])
  plan.fixer = fixer.plan
  // This comes last, because each step before it may ask for a comparison.
  plan.compare = c.comparisons.wanted
  const leading = first && results.get(first.id)
  if (actor === 'owner' && !leading?.ownerKnows && !othersHaveWork(state, gates))
    plan.ownerCall = ownerCall(c, leading, auto.reason.code)
  const { sha, at, source } = c.heads.current
  const scopes = scopesOf(c.policy)
  const guarded = c.policy.guard.enabled ? snapshot.guard?.changes : undefined
  return {
    state,
    lane: c.external ? 'external' : 'internal',
    head: { sha, arrived_at: iso(at), source },
    gates,
    ...(scopes && { scopes }),
    ...(guarded && { guard: guarded.map(({ kind, path, text }) => ({ kind, path, text })) }),
    auto_merge: {
      eligible: auto.eligible,
      code: auto.reason.code,
      reason: excerpt(sayMerging(auto.reason), 1000),
    },
    actor,
    next: snapshot.pull.state === 'open' ? (first?.next ?? null) : null,
    evidence: evidenceOf(c, gates, plan.obstacles, results.get(ciGate.id)?.ci),
    plan,
  }
}

function runGates(c: GateContext, auto: AutoMerge): Results {
  const results: Results = new Map()
  const holding: Results = new Map()
  let onCi: Pick<Progress, 'ci' | 'ciPassed'> = { ciPassed: false }
  for (const gate of GATES.filter(({ present }) => present?.(c) ?? true)) {
    // No gate is judged on part of a list, and `ready` says which list it is.
    if (c.snapshot.overflow && gate !== readyGate) {
      results.set(gate.id, wait('machine', { code: 'not-judged' }))
      continue
    }
    const progress = {
      holding,
      ...onCi,
      awaitsRequest: auto.awaitsRequest ? auto.reason : undefined,
      wouldMerge: auto.eligible,
      triesMerge: triesMerge(auto),
    }
    const own = pointingToButtons(c, withInherited(c, gate, gate.judge(c, progress)))
    if (gate === ciGate) onCi = { ci: own.ci, ciPassed: passes(own) }
    const result = gate.override === 'waives' ? afterOverride(c, own) : own
    results.set(gate.id, result)
    if (!passes(result)) holding.set(gate.id, result)
  }
  if ([...results.values()].some(({ awaitsNewHead }) => awaitsNewHead)) {
    for (const { id, judgesChange } of GATES)
      if (judgesChange && results.get(id)?.status === 'wait')
        results.set(id, wait('machine', { code: 'after-restack' }))
  }
  return results
}

function triesMerge({ eligible, retry }: AutoMerge): boolean {
  return eligible || !!retry
}

function afterOverride({ override }: GateContext, result: GateResult): GateResult {
  if (!override || passes(result) || result.unwaivable) return result
  return {
    ...pass({ code: 'waived', by: override.by.login }),
    notes: [result.reason, ...(result.notes ?? [])],
  }
}

function stateOf({ pull }: Snapshot, results: GateResult[]): State {
  if (pull.state !== 'open') return pull.state
  if (results.some((result) => result.escalates)) return 'escalated'
  if (results.some((result) => result.status === 'fail')) return 'blocked'
  return results.every(passes) ? 'cleared' : 'waiting'
}

function planOf(c: GateContext, state: State, results: GateResult[], auto: AutoMerge): Plan {
  const all = c.snapshot.pull.state === 'open' ? results : []
  const { scoped, merge } = c.policy
  // Once the push is a few minutes old, GitHub is not going to name its pusher.
  const awaitsPusher = scoped.pusherUnknown && c.now - c.heads.current.at < POST_LAG
  const unseen = [...c.records.values()].some(
    ({ live, deletion, post }) =>
      !live &&
      !deletion &&
      post.kind !== 'check' &&
      !c.trust.isOutsider(post.author) &&
      c.now - writtenAt(post) < POST_LAG,
  )
  return {
    nextPassAt: earliest([auto.nextPassAt, ...all.map((result) => result.nextPassAt)]),
    lagging: unseen || c.pusherUnknown || awaitsPusher || all.some((result) => result.lagging),
    pollSince: earliest(all.map((result) => result.pollSince)),
    passingSince: earliest(results.map((result) => result.passingSince)),
    ask: [...new Set(all.flatMap((result) => result.ask ?? []))],
    askInFull: all.flatMap((result) => result.askInFull ?? []),
    standIns: factsOf(c.ledger.facts, 'stand-in'),
    compare: [],
    leftBehind: leftBehind(c),
    question: all.find((result) => result.question)?.question ?? null,
    updateBranch: all.some((result) => result.updateBranch),
    updateEarly: all.some((result) => result.updateEarly),
    retarget: all.find((result) => result.retarget)?.retarget,
    restack: all.some((result) => result.restack),
    resolve: all.flatMap((result) => result.resolve ?? []),
    rerun: all.find((result) => result.rerun)?.rerun,
    candidate: all.find((result) => result.candidate)?.candidate,
    // A command that has not been answered yet may be a hold.
    merge: state === 'cleared' && triesMerge(auto) && !pendingCommands(c)[0],
    method: merge.method,
    checks: results.find((result) => result.checks)?.checks ?? { matter: null, awaited: [] },
    obstacles: [
      ...all.flatMap((result) => result.obstacles ?? []),
      ...(c.snapshot.pull.state === 'open' ? scoped.obstacles : []),
    ],
    notices: all.flatMap((result) => result.notices ?? []),
  }
}

// Where an owner's comment may be refused, advice points to the page's button.

function pointingToButtons(c: GateContext, result: GateResult): GateResult {
  if (passes(result) || !c.trust.ownersNeedButton()) return result
  const marked = <T extends object>(reason: T): T => ({ ...reason, button: true })
  const notices = result.notices?.map(({ key, reason: notice }) => ({
    key,
    reason: 'reason' in notice ? { ...notice, reason: marked(notice.reason) } : notice,
  }))
  return { ...result, reason: marked(result.reason), notices }
}
