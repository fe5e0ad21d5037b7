/** The base branch must be ready for it: not finished, its dependencies merged, no freeze, not red, and its turn. */

import { isPolicyPath, matchesLabel, type Policy } from '../../policy/index.ts'
import { isOutsideCi, namesOf } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import { type BaseView, type Candidate, passedOnThisBase, usesLine } from '../inputs/base.ts'
import { isOwnCheck } from '../inputs/checks.ts'
import { filesAreComplete, pathsOf } from '../lane.ts'
import type { Setback } from '../messages/gates/base.ts'
import type { Reason } from '../messages/gates/index.ts'
import {
  awaitingDependencies,
  awaitingRequest,
  awaitingStack,
  awaitingUnfreeze,
  finishedBase,
  hasDependencies,
} from './base-order.ts'
import { defineGate, fail, type GateResult, off, type Progress, pass, wait } from './gate.ts'
import { hasPerson } from './person.ts'

/** `/clearhead retry` ends each of these. */
const SETBACKS: Record<Setback['code'], 'retry'> = {
  'train-failed': 'retry',
  'train-base-fails': 'retry',
  'train-skipped': 'retry',
  'train-cancelled': 'retry',
  'train-silent': 'retry',
  'train-timeout': 'retry',
  'train-refused': 'retry',
  'train-branch-taken': 'retry',
  'train-conflict': 'retry',
  'train-not-landed': 'retry',
  'train-left': 'retry',
  'train-unproven': 'retry',
}

export const baseGate = defineGate({
  id: 'base',
  passesWhen:
    "The base is not frozen, paused or finished. The pull request's dependencies and its parent have merged, those below it in a stack are cleared, and its turn in the line or on the train has come.",
  order: 1100,
  override: 'ignores',
  needs: {
    wait: 'base',
    fail: 'base',
    frozen: 'unfreeze',
    'awaiting-merge-request': 'merge-request',
    'dependency-open': 'dependency',
    'dependency-cycle': 'no-cycle',
    'base-held': 'pull-below',
    'parent-open': 'pull-below',
    'stack-loop': 'no-cycle',
    'stack-not-cleared': 'pull-below',
    'in-line': 'line',
    'in-batch': 'line',
    'train-base-moves': 'line',
    'base-unread': 'base-read',
    'base-later': 'other-gates',
    'base-not-judged': 'deployment',
    ...SETBACKS,
  },
  overridePasses: ['frozen', 'base-red', 'base-runs-hidden', 'stack-unread'],
  judgesChange: false,
  present: (c) =>
    usesLine(c.policy) ||
    !!c.ledger.base?.freezes?.[0] ||
    hasDependencies(c) ||
    !!(finishedBase(c) ?? awaitingStack(c)),
  judge,
})

function judge(c: GateContext, progress: Progress): GateResult {
  const { base } = c.snapshot.pull
  const earlier = finishedBase(c) ?? awaitingDependencies(c) ?? awaitingStack(c)
  if (earlier) return earlier
  const frozen = awaitingUnfreeze(c)
  if (!usesLine(c.policy)) return frozen ?? pass({ code: 'base-clear', base })
  if (!onlyBaseHolds(c, progress)) {
    const strict = c.policy.merge.train.enabled && c.snapshot.pull.mergeable === 'behind'
    return frozen ?? off(strict ? { code: 'train-off-strict', base } : { code: 'base-later' })
  }
  const view = c.ledger.base?.view
  if (!view) return frozen ?? off({ code: 'base-not-judged', base })

  // It stands in line during a freeze too, so that the order holds when the freeze ends.
  const candidate = candidateOf(c, progress)
  const result =
    frozen ??
    unread(c, view) ??
    awaitingGreen(c, view, candidate) ??
    awaitingRequest(c, view, progress) ??
    inLine(c, view, candidate)
  return { ...result, candidate, notes: [...(result.notes ?? []), ...whyNoTrain(c, view)] }
}

function unread(
  { snapshot: { pull }, ledger }: GateContext,
  { train, problem }: BaseView,
): GateResult | null {
  if (problem) return wait('machine', { code: 'base-unreadable', base: pull.base, problem })
  if (train) return null
  // It has left the line until its next try.
  if (ledger.refusal) return wait('owner', { code: 'makes-way', message: ledger.refusal })
  return wait('machine', { code: 'base-unread', base: pull.base })
}

function awaitingGreen(c: GateContext, view: BaseView, candidate: Candidate): GateResult | null {
  const { base } = c.snapshot.pull
  // A green train may be the very fix.
  if (c.override || (view.train === 'on' && candidate.lands)) return null
  if (passedOnThisBase(candidate) && c.ledger.base?.containsTip) return null
  if (view.hidden) return wait('owner', { code: 'base-runs-hidden', base })
  if (!view.red) return null
  return { ...wait('owner', { code: 'base-red', base, ...view.red }), ownerKnows: true }
}

function inLine(c: GateContext, view: BaseView, { lands, mayRide }: Candidate): GateResult {
  const { base, head } = c.snapshot.pull
  const { train, setback, trouble, ownerKnows, permit, batch, place, dropped } = view
  if (!lands) return pass({ code: 'base-clear', base })
  if (train === 'on' && !mayRide) return wait('reviewer', { code: 'train-fork', head })
  if (permit?.head === head && permit.tip === c.ledger.base?.tip)
    return pass({ code: permit.tested ? 'train-passed' : 'may-land', base })
  if (setback) return { ...afterSetback(setback, base), ownerKnows }
  if (trouble && !permit) return { ...wait('owner', { ...trouble, base }), ownerKnows }
  const waits = batch
    ? wait('machine', { code: 'in-batch', base, ...batch })
    : wait('machine', place ? { code: 'in-line', base, ...place } : { code: 'base-unread', base })
  // One of the two reads of the base's tip is behind.
  return {
    ...waits,
    lagging: !!permit,
    notes: dropped ? [{ code: 'batch-dropped', ...dropped }] : [],
  }
}

export function afterSetback(setback: Setback, base: string): GateResult {
  const reason = { ...setback, base }
  if (setback.code === 'train-failed' || setback.code === 'train-conflict')
    return fail('author', reason)
  return wait(setback.code === 'train-left' ? 'machine' : 'owner', reason)
}

function whyNoTrain({ snapshot: { pull } }: GateContext, { train }: BaseView): Reason[] {
  return train === 'strict' || train === 'queue'
    ? [{ code: `train-off-${train}`, base: pull.base }]
    : []
}

// Describes a pull request to its base's object, once only the base still holds it.

const WORKFLOWS = '.github/workflows/'

function candidateOf(c: GateContext, { triesMerge, ciPassed, ci }: Progress): Candidate {
  const { policy, snapshot, trust, ledger, heads } = c
  const { pull, files, checks, app } = snapshot
  // A workflow decides how the others are tested, and the policy whether they may land.
  const governs = (path: string): boolean => path.startsWith(WORKFLOWS) || isPolicyPath(path)
  const retargeted = heads.all.some(
    ({ sha, base, baseRewritten }) => sha === pull.head && (baseRewritten || base !== pull.base),
  )
  const ran = (checks ?? []).filter(
    (check) => check.conclusion && check.conclusion !== 'skipped' && !isOwnCheck(check, app),
  )
  const names = namesOf(ran)
  const side = trust.authorsSide.filter(
    (account) => trust.isAuthor(account) || !trust.listed(policy.ci.reporters, account),
  )
  return {
    lands: triesMerge && pull.queue === 'none',
    priority: hasPriority(policy, snapshot.labels),
    overridden: !!c.override,
    green: ciPassed,
    ...(retargeted && { retargeted }),
    ...(trust.authorIsOutsider && { outsider: true }),
    alone:
      !ciPassed ||
      !!ledger.refusal ||
      !filesAreComplete(pull, files) ||
      files.flatMap(pathsOf).some(governs),
    mayRide: !pull.fork || hasPerson(c),
    side: side.map(({ login }) => login.toLowerCase()),
    scopeChecks: policy.scoped.checks,
    ran: names,
    passed: names.filter((name) =>
      ran.every((check) => check.name !== name || check.conclusion === 'success'),
    ),
    idle: ci?.idle ?? [],
    outside: namesOf(
      (ci?.counted ?? []).filter(
        (check) => isOutsideCi(policy, check) && trust.mayReportCi(check.by),
      ),
    ),
  }
}

export function hasPriority(policy: Policy, labels: string[]): boolean {
  return labels.some((label) => matchesLabel(policy.merge.priority_labels, label))
}

/** Whether every other gate passes, but for a mergeability that GitHub is working out anew. */
function onlyBaseHolds({ policy, now }: GateContext, { holding }: Progress): boolean {
  const settlesIn = policy.merge.settle_seconds * 1000
  return [...holding].every(([id, { pausesSettling, passingSince }]) =>
    id === 'settle' ? now >= (passingSince ?? Infinity) + settlesIn : pausesSettling,
  )
}
