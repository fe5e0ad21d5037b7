import { factsOf } from '../../clearance/inputs/facts.ts'
import type { Write } from '../../db/db.ts'
import { expandJson } from '../../db/packing/compress.ts'
import { addReceipt, keepBlobs } from '../../db/receipt-writes.ts'
import { onRefusal } from '../../github/client/errors.ts'
import { findLanding, readAsyncMerge } from '../../github/write/landing.ts'
import { when } from '../../text/words.ts'
import type { Pass, PullRead } from '../pass/pass.ts'
import { addDecisionReceipt } from '../record/basis.ts'
import type { Intent } from '../state/memory.ts'
import { Paused } from '../state/paused.ts'
import { isPersistent, rememberRefusal } from './refusal.ts'

/** How long to wait for the pull request to read as merged when the base branch cannot tell. */
const OPEN_UNSURE = 10 * 60_000

/** A merge that is still undecided after this long is a fault. */
const OVERDUE = 15 * 60_000

export function recordMerge(
  pass: Pass,
  { sha, base, method, at, landed, basis, inputs }: Intent,
): Write[] {
  const { db, log, now } = pass.services
  const { repoId, number } = pass.key
  const commit = landed?.commit ?? null
  pass.addFacts({ kind: 'merge', key: 'merge', at, sha, base, commit })
  pass.memory.refusal = undefined
  log('merged', { repo: repoId, number, head: sha, commit })
  const receipt = { kind: 'merge' as const, sha, commit, method, ...basis }
  const key = `merge:${number}`
  if (inputs) return addDecisionReceipt(pass, now(), receipt, expandJson(inputs), key)
  return [
    addReceipt(db, pass.key, now(), receipt, key),
    ...(basis ? keepBlobs(db, repoId, basis.inputs) : []),
  ]
}

/** Finds out what became of an earlier merge call. True while it may yet take effect. */
export async function settleIntent(pass: Pass, pullRead: PullRead): Promise<boolean> {
  const { context, services } = pass
  const intent = await context.storage.get<Intent>('intent')
  if (!intent) return false
  const outcome = intent.landed ?? (await resultOfIntent(pass, pullRead, intent))
  if (outcome === 'open') {
    const now = services.now()
    if (now > intent.at + OVERDUE) {
      throw new Paused(
        `GitHub has not finished the merge that Clearhead asked for at ${when(intent.at)}.`,
        now + OVERDUE / 3,
      )
    }
    pass.nextPassTimes.push(now + Math.min(Math.max(now - intent.at, 1000) / 2, 30_000))
    return true
  }
  if (outcome !== 'none' && factsOf(pass.facts, 'merge').length === 0) {
    await pass.save(...recordMerge(pass, { ...intent, landed: outcome }))
  }
  await context.storage.delete('intent')
  return false
}

async function resultOfIntent(
  pass: Pass,
  pullRead: PullRead,
  intent: Intent,
): Promise<{ commit: string | null } | 'open' | 'none'> {
  const { merged } = pullRead.live.pull
  if (merged)
    return merged.by.login === pullRead.snapshot.app?.login ? { commit: merged.sha } : 'none'
  if (intent.uuid) {
    const result = await readAsyncMerge(pass.github, pass.name, pass.key.number, intent.uuid).catch(
      onRefusal(null, 404),
    )
    if (result?.status === 'pending') return 'open'
    if (result?.status === 'merged') return { commit: result.details?.sha ?? null }
    if (result?.status === 'failed') {
      rememberRefusal(
        pass,
        pullRead,
        `GitHub refused the merge: ${result.details?.message ?? 'no reason given'}`,
      )
      return 'none'
    }
  }
  // The time is taken first: a merge can land between the look at the base and its answer.
  const now = pass.services.now()
  const unmoved = pullRead.live.baseTip === intent.baseTip && now < intent.openUntil
  const landing = unmoved
    ? 'no'
    : await findLanding(pass.github, pass.name, pass.key.number, intent).catch(
        onRefusal('unsure' as const, 404),
      )
  if (typeof landing === 'object') return landing
  // If the base changed during the call, the merge went to a branch whose tip we did not note.
  const unsure = landing === 'unsure' || pullRead.live.pull.base !== intent.base
  if (now < intent.openUntil + (unsure ? OPEN_UNSURE : 0)) return 'open'
  rememberRefusal(
    pass,
    pullRead,
    isPersistent(pass, pullRead) ? 'GitHub keeps failing to answer the merge call.' : null,
  )
  return 'none'
}
