/** Judges a merge after it has happened, and puts that on the record. */

import {
  judgeAsPartOf,
  judgeMerge,
  lateFindings,
  type MergeJudgement,
  remarksOn,
} from '../../core/after-merge.ts'
import type { Verdict } from '../../core/decision.ts'
import { anyWaitsFor } from '../../core/gates/registry.ts'
import type { BaseAtMerge } from '../../core/inputs/base.ts'
import { type Fact, factsOf, policyOver } from '../../core/inputs/facts.ts'
import type { Pull } from '../../core/inputs/snapshot.ts'
import { PRESS_REVERT, sayLateFinding, sayOtherTree } from '../../core/messages/notices.ts'
import { compare } from '../../github/pull/comparisons.ts'
import { findCarrier } from '../../github/pull/related.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import type { Write } from '../../store/db.ts'
import { freezesAt } from '../../store/freezes.ts'
import { readHistory, readVerdictBefore } from '../../store/receipts/of-pull.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { compactMerged, dropLookups } from '../../store/stored-pull.ts'
import { iso } from '../../text/words.ts'
import { allFinished } from '../../util/lists.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { notify, postNotices } from '../pass/publish.ts'

/** Judges a merge once GitHub shows it, whoever made it, and notes the findings that came too late. */
export async function recordMergeOutcome(pass: Pass, decided: DecidedPull): Promise<void> {
  const { services, key, storedPull } = pass
  const { policy, snapshot, ledger, now } = decided.inputs
  const { merged, head, title, createdAt } = decided.live.pull
  if (!merged || merged.at + 1000 < storedPull.repo.knownSince) return
  const noted = new Set(factsOf(pass.facts, 'notice').map((fact) => fact.notice))
  const writes: Write[] = []
  const receipted: Fact[] = []
  const once = (name: string, receipt?: Parameters<typeof addReceipt>[3]): void => {
    if (noted.has(name)) return
    receipted.push({ kind: 'notice', key: `notice:${name}`, at: now, notice: name })
    if (receipt) writes.push(addReceipt(services.db, key, now, receipt, `${name}:${key.number}`))
  }

  const judgement = noted.has('outcome') ? null : await judgeOutcome(pass, decided, merged)
  if (judgement) {
    const byPerson = !merged.by.login.endsWith('[bot]') && merged.by.id !== 0
    const admin =
      byPerson && (await pass.gatherer.access(merged.by.login.toLowerCase())) === 'admin'
    if (judgement.outcome === 'raced' && !judgement.merged_with) {
      const lines = [
        'This merge was raced: something that blocks it landed while the merge call was under way.',
        ...judgement.failing.map((gate) => gate.reason),
        PRESS_REVERT,
      ]
      await notify(pass, decided, { event: 'raced', key: '', lines, announced: true })
      await postNotices(pass, decided, [{ key: 'raced', lines, mentions: true }])
    }
    if (judgement.outcome === 'around') {
      const lines = [
        `${merged.by.login} merged it around the gate.`,
        ...judgement.failing.map((gate) => gate.reason),
      ]
      await notify(pass, decided, { event: 'around', key: '', lines })
    }
    const { mode } = policyOver(snapshot.pull, ledger.facts, policy).policy
    const about = { sha: head, merged_by: merged.by.login, merged_at: iso(merged.at), admin, title }
    // A gate's `params` only repeat what its sentence says, and this receipt never expires.
    const failing = judgement.failing.map(({ params: _, ...gate }) => gate)
    once('outcome', {
      kind: 'outcome',
      ...judgement,
      failing,
      ...about,
      mode,
      commit: merged.sha,
      opened_at: iso(createdAt),
      remarks: remarksOn(policy, snapshot, ledger),
    })
    writes.push(dropLookups(services.db, key), ...compactMerged(services.db, key, pass.facts))
  }
  for (const { batch, expected, found } of factsOf(pass.facts, 'other-tree')) {
    const lines = sayOtherTree(batch, expected, found)
    await notify(pass, decided, { event: 'raced', key: 'tree', lines, announced: true })
    await postNotices(pass, decided, [{ key: 'other-tree', lines, mentions: true }])
  }
  for (const finding of lateFindings(policy, snapshot, ledger).slice(0, 20)) {
    const { record, by, severity, title, at } = finding
    // One from the merge's own second is late only if the outcome was judged without it.
    if (at === merged.at && !noted.has('outcome')) {
      once(`late:${record.key}`)
      continue
    }
    const url = record.post.url ?? null
    if (!noted.has(`late:${record.key}`)) {
      const lines = sayLateFinding(by.login, severity, title)
      // One review may hold many findings, and is told once.
      const { review } = record.post
      const batch = review ? `review:${review}` : record.key
      await notify(pass, decided, { event: 'late-finding', key: batch, lines })
    }
    once(`late:${record.key}`, { kind: 'late-finding', by: by.login, severity, title, url })
  }
  // Posting a comment saves the facts so far, and these must be saved with their receipts.
  pass.addFacts(...receipted)
  await pass.save(...writes)
}

// Gathers what is needed to judge a merge. Clearhead's own merges need almost nothing.

type Merged = NonNullable<Pull['merged']>

/** How long a pull request may read as open after its merge commit is on the base. */
const MERGE_LAG = 60_000

/** Gives null if the judgement must wait for another pull request's. */
async function judgeOutcome(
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
