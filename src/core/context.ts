/** Works out once what several gates need: the heads, who is who, and what each signal counts for. */

import type { Basics } from './basics.ts'
import { judgeUpdate } from './dependabot.ts'
import { type OpenFinding, openFindings } from './findings/open.ts'
import { type Finding, raisedFindings } from './findings/raised.ts'
import { Threads } from './findings/threads.ts'
import { Comparisons } from './heads/comparisons.ts'
import { Heads } from './heads/heads.ts'
import { type Inheritance, inheritanceOf } from './inheritance.ts'
import { type Earlier, type FactOf, factsOf, type Ledger } from './inputs/facts.ts'
import { recordsOf } from './inputs/records.ts'
import type { ActivePolicy, Snapshot } from './inputs/snapshot.ts'
import { type LaneCause, laneCause } from './lane.ts'
import { isIndependent, type Reviews, reviewsOf } from './reviews/approvals.ts'
import { type BotStanding, botStandings } from './reviews/bots.ts'
import { otherAppSignals } from './reviews/configured.ts'
import { type StandIn, standInFor } from './reviews/stand-ins.ts'
import { type EffectivePolicy, effectivePolicy } from './scopes/effective.ts'
import { Trust } from './trust/trust.ts'

export interface GateContext extends Basics, Reviews {
  /** The policy with every matching scope applied. */
  policy: EffectivePolicy
  policyProblem: string | null
  brokenFile?: string
  inherited: Inheritance
  /** Every finding that was ever raised, and those of them that are still open. */
  raised: Finding[]
  open: OpenFinding[]
  threads: Threads
  openThreads: number
  bots: BotStanding[]
  /** By the name of each needed bot that is unavailable, the stand-in that the policy names for it. */
  standIns: Map<string, StandIn>
  /** Why it needs a review from outside the author's side. Null in the internal lane. */
  external: LaneCause | null
  /** A Dependabot update that needs no description and no review. */
  routine: boolean
  /** It would be such an update, but GitHub has not said who made one of its pushes. */
  pusherUnknown: boolean
  /** An owner's override of this head. */
  override: FactOf<'command'> | null
}

export function contextOf(
  policy: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
  now: number,
): GateContext {
  const c = contextFromLedger(policy, snapshot, ledger, now)
  // A new stand-in changes whose findings count, so everything is worked out again with its fact.
  const known = new Set(factsOf(ledger.facts, 'stand-in').map(({ bot }) => bot))
  const called = [...c.standIns.values()].flatMap(({ bot, bar }) => (bar ? [] : bot.name))
  const facts = [...new Set(called)]
    .filter((bot) => !known.has(bot))
    .map((bot) => ({ kind: 'stand-in', key: `stand-in:${bot}`, at: now, bot }) as const)
  if (facts.length === 0) return c
  return contextFromLedger(policy, snapshot, { ...ledger, facts: [...ledger.facts, ...facts] }, now)
}

function contextFromLedger(
  { policy, problem, brokenFile }: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
  now: number,
): GateContext {
  const { facts } = ledger
  const heads = new Heads(snapshot, facts, now, policy.review.carry_over === 'same-files')
  const records = recordsOf(snapshot, facts)
  const commands = factsOf(facts, 'command').filter((fact) => fact.accepted)
  const override = commands.findLast(
    ({ command, sha, at }) =>
      command.name === 'override' && sha === heads.current.sha && at > heads.retargetedAt,
  )
  const earlierPushers = (ledger.earlier ?? []).flatMap(({ left }) => left?.pushers ?? [])
  const trustIf = (vouched?: () => boolean): Trust =>
    new Trust(policy, snapshot, facts, heads, records.values(), earlierPushers, vouched)
  const trust = trustIf(() => {
    const strict = { snapshot, heads, records, commands, trust: trustIf() }
    const { approvals, approvalsByPerson } = reviewsOf({ ...strict, released: new Set() })
    if (approvalsByPerson.length > 0) return true
    // While a required approval is missing, nothing can merge, and the approver may be a person.
    const waived = policy.scopes.some(({ waive }) => waive?.includes('approval'))
    const routine = judgeUpdate(policy.dependabot.auto, snapshot, facts, heads, strict.trust)
    return (
      approvals.length < policy.review.approvals && !override && !waived && routine !== 'routine'
    )
  })
  const released = releasedKeys(commands, trust, ledger.earlier)
  const comparisons = new Comparisons(facts, heads)
  const basics: Basics = {
    policy,
    snapshot,
    ledger,
    now,
    heads,
    trust,
    records,
    commands,
    released,
    comparisons,
  }

  const raised = raisedFindings(basics)
  const reviews = reviewsOf(basics)
  const bots = botStandings(policy, { ...basics, raised })
  const signals = [
    ...reviews.signals,
    ...bots.flatMap((bot) => bot.signals),
    ...otherAppSignals(policy, basics),
  ]
  const threads = new Threads(snapshot.threads, facts, records, trust)
  const update = judgeUpdate(policy.dependabot.auto, snapshot, facts, heads, trust)
  const inherited = inheritanceOf({ ...basics, ...reviews, signals })
  const external = laneCause(policy, snapshot, facts, trust)
  const awaitsClearance = !!external && !reviews.approvals.some((one) => isIndependent(one, trust))
  const isNeeded = ({ name, policy: { role } }: BotStanding): boolean =>
    role === 'blocks' || (role === 'clears' && awaitsClearance && trust.mayClear(name))
  const standIns = (override || update === 'routine' ? [] : bots.filter(isNeeded)).flatMap(
    (bot) => {
      const standIn = standInFor(bot, bots, basics)
      return standIn ? [[bot.name, standIn] as const] : []
    },
  )
  return {
    ...basics,
    ...reviews,
    policyProblem: problem,
    brokenFile,
    policy: effectivePolicy({ ...basics, inherited }),
    inherited,
    raised,
    signals,
    open: openFindings({ ...basics, ...reviews, raised, signals }, threads),
    threads,
    openThreads: threads.open,
    bots,
    standIns: new Map(standIns),
    external,
    routine: update === 'routine',
    pusherUnknown: update === 'pusher-unknown',
    override: override ?? null,
  }
}

/** The keys of the obstacles that were released. A comment from the author's side may be an agent's. */
function releasedKeys(
  commands: FactOf<'command'>[],
  trust: Trust,
  earlier: Earlier[] = [],
): Set<string> {
  const holders = new Map(commands.map(({ key, by }) => [key, by]))
  for (const { kind, key, source } of earlier.flatMap(({ left }) => left?.obstacles ?? []))
    if (kind === 'hold') holders.set(key, source)
  const counts = ({ via, by }: FactOf<'command'>, key: string): boolean =>
    via === 'page' || !trust.isSelfLift(by, holders.get(key))
  return new Set(commands.flatMap((fact) => fact.lifted?.filter((key) => counts(fact, key)) ?? []))
}
