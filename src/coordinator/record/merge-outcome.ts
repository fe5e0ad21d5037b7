import { lateFindings } from '../../clearance/after-merge.ts'
import { type Fact, factsOf, policyOver } from '../../clearance/inputs/facts.ts'
import { sayLateFinding, sayOtherTree } from '../../clearance/messages/notices.ts'
import type { Write } from '../../db/db.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { compactMerged, dropLookups } from '../../db/stored-pull.ts'
import { iso } from '../../text/words.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { notify } from '../publish/notify.ts'
import { postNotices } from '../publish/publish.ts'
import { judgeOutcome } from './judge-merge.ts'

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
        'An owner can undo it with "/clearhead revert REASON".',
      ]
      await notify(pass, decided, { event: 'raced', key: '', lines, announced: true })
      await postNotices(pass, decided, [{ key: 'raced', lines, mentions: true }])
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
