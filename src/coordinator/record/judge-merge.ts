/** Gathers what is needed to judge a merge. Clearhead's own merges need almost nothing. */

import { judgeAsPartOf, judgeMerge, type MergeJudgement } from '../../clearance/after-merge.ts'
import type { Verdict } from '../../clearance/decision.ts'
import { anyWaitsFor } from '../../clearance/gates/registry.ts'
import type { BaseAtMerge } from '../../clearance/inputs/base.ts'
import { factsOf, policyOver } from '../../clearance/inputs/facts.ts'
import type { Pull } from '../../clearance/inputs/snapshot.ts'
import { freezesAt } from '../../db/base/freezes.ts'
import { readHistory, readVerdictBefore } from '../../db/receipts/of-pull.ts'
import { findCarrier } from '../../github/pull/carrier.ts'
import { compare } from '../../github/pull/trees.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import { allFinished } from '../../util/all-finished.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

type Merged = NonNullable<Pull['merged']>

/** How long a pull request may read as open after its merge commit is on the base. */
const MERGE_LAG = 60_000

/** Gives null if the judgement must wait for another pull request's. */
export async function judgeOutcome(
  pass: Pass,
  decided: DecidedPull,
  merged: Merged,
): Promise<MergeJudgement | null> {
  const { policy, snapshot, ledger } = decided.inputs
  if (factsOf(ledger.facts, 'merge').length === 0) {
    const own = await judgeAnothersMerge(pass, decided, merged)
    return own.outcome === 'around' ? unlessCarried(pass, decided, merged, own) : own
  }
  const judgement = judgeMerge(policy, snapshot, ledger)
  if (!anyWaitsFor(judgement.failing, 'checks', 'passing-checks')) return judgement
  const before = await readLastOpenVerdict(pass, merged.at)
  return judgeMerge(policy, snapshot, ledger, { before })
}

/** GitHub gives a merge's time in whole seconds, and the decision that says "merged" may fall in that second. */
function readLastOpenVerdict(
  { services, key, storedPull }: Pass,
  at: number,
): Promise<Verdict | null> {
  return readVerdictBefore(services.db, key, Math.min(at + 1000, storedPull.row?.since ?? Infinity))
}

async function judgeAnothersMerge(
  pass: Pass,
  { inputs: { policy, snapshot, ledger } }: DecidedPull,
  { at }: Merged,
): Promise<MergeJudgement> {
  const { services, key } = pass
  const { head, base: name } = snapshot.pull
  const { pause_on_red, train } = policyOver(snapshot.pull, ledger.facts, policy).policy.merge
  const [before, freezes, { red, setback }] = await allFinished([
    readLastOpenVerdict(pass, at),
    freezesAt(services.db, key.repoId, name, at),
    pause_on_red || train.enabled
      ? services.base({ repoId: key.repoId, name }).recall(head, at)
      : ({} as BaseAtMerge),
  ])
  const containsTip = !!red && (await compare(pass, red.tip, head))?.mergeBase === red.tip
  const recalled = { before, red, setback: train.enabled ? setback : undefined }
  return judgeMerge(policy, snapshot, { ...ledger, base: { freezes, containsTip } }, recalled)
}

async function unlessCarried(
  pass: Pass,
  { snapshot: { pull, app } }: DecidedPull,
  merged: Merged,
  own: MergeJudgement,
): Promise<MergeJudgement | null> {
  const { services, key, memory } = pass
  // GitHub's queue merges in the name of whoever queued the pull request.
  const byApp = merged.by.login === app?.login && pull.queue === 'none'
  const number = await findCarrier(pass, pull, byApp)
  if (number === null) {
    const shownBy = merged.at + MERGE_LAG
    if (pass.began >= shownBy || !(byApp || merged.sha === pull.head)) return own
    pass.nextPassTimes.push(shownBy)
    return null
  }
  const history = await readHistory(services.db, { repoId: key.repoId, number })
  for (const { receipt } of history)
    if (receipt.kind === 'outcome') return judgeAsPartOf(own, number, receipt)
  await wakeNumbers(services, memory.address, [number], { quiet: true })
  pass.lagging = true
  return null
}
