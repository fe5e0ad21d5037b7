/** Judges a merge by what was known when it happened. */

import { contextOf } from './context.ts'
import { decide } from './decide.ts'
import type { Gate, Verdict } from './decision.ts'
import type { Finding } from './findings/raised.ts'
import { afterSetback, baseGate } from './gates/base.ts'
import { ciGate } from './gates/ci.ts'
import { fail, passes, wait } from './gates/gate.ts'
import { gatesWhere, waitsFor } from './gates/registry.ts'
import type { BaseAtMerge } from './inputs/base.ts'
import type { Check } from './inputs/checks.ts'
import { type Fact, factsOf, type Ledger } from './inputs/facts.ts'
import type { ActivePolicy, Snapshot } from './inputs/snapshot.ts'
import { gateOf } from './status/status.ts'

export interface MergeJudgement {
  outcome: 'cleared' | 'overridden' | 'raced' | 'around'
  /** The gates that did not pass at that moment. */
  failing: Gate[]
  open_threads: number
  /** The owner's override that it merged under. */
  override?: { by: string; reason: string }
  /** The pull request whose merge brought this one's head into the base. */
  merged_with?: number
}

/** What Clearhead recorded before a merge, and GitHub does not show afterwards. */
interface Recollection extends BaseAtMerge {
  /** The last decision. */
  before?: Verdict | null
}

const MOOT = gatesWhere(({ afterMerge }) => afterMerge === 'moot')
const RACES = gatesWhere(({ afterMerge }) => afterMerge === 'races')

/** The facts that were true before Clearhead learnt them. */
const TIMELESS: Fact['kind'][] = ['head', 'base', 'comparison']

/** The `base` gate's codes that a decision after the merge cannot give, and that last until the next decision. */
const BASE_WAITS: Gate['code'][] = [
  'in-line',
  'in-batch',
  'train-base-moves',
  'train-fork',
  'makes-way',
  'base-held',
  'awaiting-merge-request',
]

/** The ledger's freezes are those that stood at the merge, and `containsTip` is about the red base's tip. */
export function judgeMerge(
  policy: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
  recalled: Recollection = {},
): MergeJudgement {
  const { before = null } = recalled
  const mergedAt = snapshot.pull.merged?.at ?? 0
  const then = rewind(snapshot, ledger.facts, mergedAt)
  const ours = factsOf(ledger.facts, 'merge')[0]
  // The timeline orders a label and a merge within one second, where it still has the label.
  const listed = new Set(
    snapshot.events.flatMap((event) => ('label' in event ? event.labelId : [])),
  )
  const earlier = new Set(then.events.flatMap((event) => ('label' in event ? event.labelId : [])))
  const facts = ledger.facts
    .filter(({ kind, at }) => at < mergedAt + 1000 || TIMELESS.includes(kind))
    .filter((fact) => fact.kind !== 'label' || earlier.has(fact.id) || !listed.has(fact.id))
  const base = { freezes: ledger.base?.freezes?.filter(({ at }) => at < mergedAt) }
  const { gates, evidence, plan } = decide(policy, then, { ...ledger, facts, base }, mergedAt + 999)
  const { open_threads, override } = evidence
  const ci = gates.find(({ id }) => id === ciGate.id)
  const rerun = ci?.code !== 'ci-failed' && passedUntilRerun(snapshot, plan.checks.awaited, before)
  const unmet = gates.filter(
    (gate) => !passes(gate) && !MOOT.includes(gate.id) && !(rerun && gate === ci),
  )
  const about = {
    open_threads,
    ...(override && { override: { by: override.by, reason: override.reason } }),
  }
  const success = override ? 'overridden' : 'cleared'
  if (!ours) {
    const mayLandOnRed = !!override || !!ledger.base?.containsTip
    const red = mayLandOnRed ? undefined : recalled.red
    const held = unmet.some(({ id }) => id === baseGate.id)
    const failing = [...unmet, ...(held ? [] : heldByBase(snapshot, { ...recalled, red }))]
    return { outcome: failing.length > 0 ? 'around' : success, failing, ...about }
  }

  const failing = unmet.filter((gate) => gate.status === 'fail' && RACES.includes(gate.id))
  if (snapshot.pull.base !== ours.base) {
    const reason = { code: 'base-changed', from: ours.base, to: snapshot.pull.base } as const
    failing.push(gateOf('approval', fail('owner', reason)))
  }
  return { outcome: failing.length > 0 ? 'raced' : success, failing, ...about }
}

/** The `base` gate, if the base was red or the pull request's turn had not come. */
function heldByBase({ pull }: Snapshot, { red, setback, before }: Recollection): Gate[] {
  const { base } = pull
  if (setback) return [gateOf(baseGate.id, afterSetback(setback, base))]
  if (red) {
    const reason = { code: 'base-red', base, names: red.names, merges: red.merges } as const
    return [gateOf(baseGate.id, wait('owner', reason))]
  }
  if (before?.head.sha !== pull.head) return []
  return before.gates.filter((gate) => BASE_WAITS.includes(gate.code) || waitsFor(gate, 'retry'))
}

/** A pull request that arrived inside another was judged as a part of that one. */
export function judgeAsPartOf(
  own: MergeJudgement,
  number: number,
  { outcome, failing, override }: MergeJudgement,
): MergeJudgement {
  const shared = outcome === 'around' ? {} : { outcome, failing, override }
  return { ...own, ...shared, merged_with: number }
}

/**
 * A re-run replaces a check's result, so GitHub no longer shows the one that stood at the merge.
 * Clearhead's last decision on the same head stands in for it, unless a re-run began before the merge.
 */
function passedUntilRerun(
  { pull, checks, suites }: Snapshot,
  awaited: string[],
  before: Verdict | null,
): boolean {
  const mergedAt = pull.merged?.at ?? 0
  const passed = before?.gates.some((gate) => gate.id === ciGate.id && passes(gate))
  if (!passed || before?.head.sha !== pull.head || !checks) return false
  const late = (check: Check): boolean => (check.startedAt ?? Infinity) >= mergedAt
  const running = checks.some(
    (check) =>
      !late(check) &&
      awaited.includes(check.name) &&
      (!check.conclusion || (check.completedAt ?? 0) > mergedAt),
  )
  // A re-run puts its suite back in the queue before any job starts.
  return !running && (checks.some(late) || !!suites?.some(({ status }) => status === 'queued'))
}

/** What an owner may want to look at, although the merge was allowed. */
export interface Remarks {
  /** Blocking findings that ended although their file did not change. */
  rebuttals: number
  /** Findings that do not block, and were still open. */
  warnings: number
  /** Changes to what judges the pull request. */
  guarded: number
}

export function remarksOn(
  policy: ActivePolicy,
  snapshot: Snapshot,
  ledger: Ledger,
): Remarks | undefined {
  const mergedAt = snapshot.pull.merged?.at ?? Infinity
  const { raised, open, comparisons } = contextOf(policy, snapshot, ledger, mergedAt)
  const before = ({ counts, at }: Finding): boolean => counts && at <= mergedAt
  const stood = new Set(open.map(({ record }) => record.key))
  const rebutted = raised.filter(
    (one) =>
      before(one) &&
      one.severe &&
      one.graded &&
      !stood.has(one.record.key) &&
      comparisons.between(one.head.sha, snapshot.pull.head, one.path) === false,
  )
  const remarks = {
    rebuttals: rebutted.length,
    guarded: snapshot.guard?.total ?? 0,
    warnings: open.filter((one) => before(one) && !one.severe).length,
  }
  return Object.values(remarks).some((n) => n > 0) ? remarks : undefined
}

/** One in the merge's own second counts too, since GitHub's API may not have shown it when the merge was judged. */
export function lateFindings(policy: ActivePolicy, snapshot: Snapshot, ledger: Ledger): Finding[] {
  const mergedAt = snapshot.pull.merged?.at ?? Infinity
  const { raised } = contextOf(policy, snapshot, ledger, mergedAt)
  return raised.filter((finding) => finding.counts && finding.at >= mergedAt)
}

/** Takes back what GitHub dates after the merge. A tie counts as before, unless the order tells. */
function rewind(snapshot: Snapshot, facts: Fact[], at: number): Snapshot {
  const merge = snapshot.events.findIndex((event) => event.kind === 'merged')
  const before = snapshot.events.filter((e, index) => e.at <= at && (merge < 0 || index < merge))
  const labels = new Set(snapshot.labels)
  for (const event of snapshot.events.slice(before.length).reverse()) {
    if (event.kind === 'labeled') labels.delete(event.label)
    if (event.kind === 'unlabeled') labels.add(event.label)
  }
  const posts = snapshot.posts.filter((post) => post.at <= at)
  const opened = new Set(posts.map((post) => post.thread))
  const resolved = new Set(
    factsOf(facts, 'resolution').flatMap((r) => (r.at <= at ? r.thread : [])),
  )
  return {
    ...snapshot,
    pull: { ...snapshot.pull, state: 'open' },
    labels: [...labels],
    events: before,
    posts,
    threads: snapshot.threads
      .filter(({ id }) => opened.has(id))
      .map((thread) => ({ ...thread, resolved: thread.resolved && resolved.has(thread.id) })),
    dependencies: snapshot.dependencies?.map((one) =>
      (one.mergedAt ?? 0) > at ? { number: one.number, state: 'open' } : one,
    ),
    reactions: snapshot.reactions?.filter((reaction) => reaction.at <= at) ?? null,
    checks:
      snapshot.checks
        ?.filter((check) => (check.startedAt ?? 0) <= at)
        .map((check) => ((check.completedAt ?? 0) > at ? { ...check, conclusion: null } : check)) ??
      null,
  }
}
