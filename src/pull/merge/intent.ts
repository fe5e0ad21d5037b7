import { factsOf } from '../../core/inputs/facts.ts'
import { onRefusal } from '../../github/client/errors.ts'
import { adviceOn, sayAdvice } from '../../github/setup/advice.ts'
import type { AsyncMerge } from '../../github/write/actions.ts'
import { findLanding, readAsyncMerge } from '../../github/write/landing.ts'
import type { Write } from '../../store/db.ts'
import { expandJson } from '../../store/packing/compress.ts'
import { addReceipt, keepBlobs } from '../../store/receipts/write.ts'
import { excerpt } from '../../text/quote.ts'
import { sentence, when } from '../../text/words.ts'
import { type Intent, Paused } from '../memory.ts'
import { type Pass, type PullRead, subjectOfMerge } from '../pass/pass.ts'
import { addDecisionReceipt } from '../pass/save.ts'
import { QUEUE_PLACE, rememberRefusal, rememberUnanswered } from './refusal.ts'

/** How long to wait for the pull request to read as merged when the base branch cannot tell. */
const OPEN_UNSURE = 10 * 60_000

/** A merge that is still undecided after this long is a fault. */
const OVERDUE = 15 * 60_000

const UNANSWERED = 'GitHub keeps failing to answer the merge call.'

/** Holds the last intent whose call got no answer and seemed to have done nothing. */
const GIVEN_UP = 'intent-given-up'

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
  const intent = (await context.storage.get<Intent>('intent')) ?? (await landedLate(pass, pullRead))
  if (!intent) return false
  const resultOf = intent.queue ? resultOfEnqueuing : resultOfIntent
  const outcome = intent.landed ?? (await resultOf(pass, pullRead, intent))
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

/** GitHub can finish a merge after Clearhead has stopped waiting for it, and that merge is still Clearhead's. */
async function landedLate(pass: Pass, { live, snapshot }: PullRead): Promise<Intent | undefined> {
  const { merged, head } = live.pull
  if (!merged || merged.by.login !== snapshot.app?.login) return undefined
  // A merge call makes a new commit, so this head reached the base inside another pull request.
  if (merged.sha === head || factsOf(pass.facts, 'merge').length > 0) return undefined
  const intent = await pass.context.storage.get<Intent>(GIVEN_UP)
  return intent?.sha === head ? intent : undefined
}

/** The queue merges later and by itself, so the call is over once the pull request is in it. */
async function resultOfEnqueuing(
  pass: Pass,
  pullRead: PullRead,
  { uuid, sha, openUntil }: Intent,
): Promise<'open' | 'none'> {
  const { db, now } = pass.services
  const result = uuid
    ? await readAsyncMerge(pass.github, pass.name, pass.key.number, uuid).catch(
        onRefusal(null, 404),
      )
    : null
  if (result?.status === 'pending') return 'open'
  const { queue, merged } = pullRead.live.pull
  if (result?.status === 'failed') {
    rememberRefusal(pass, pullRead, lateRefusal(QUEUE_PLACE, result))
  } else if (result || queue === 'entered' || merged) {
    // This pass's read may be older than the entry, so another follows before anything is sent.
    const retryAt = now() + 1000
    pass.memory.refusal = { subject: subjectOfMerge(pullRead), message: null, count: 0, retryAt }
    pass.nextPassTimes.push(retryAt)
    await pass.save(addReceipt(db, pass.key, now(), { kind: 'action', action: 'enqueue', sha }))
  } else if (now() < openUntil) {
    return 'open'
  } else {
    rememberUnanswered(pass, pullRead, UNANSWERED)
  }
  return 'none'
}

function lateRefusal(what: string, { details }: AsyncMerge): string {
  const message = details?.message ?? 'no reason given'
  return `GitHub refused the ${what}: ${sentence(excerpt(message, 300))}${sayAdvice(adviceOn(message))}`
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
      rememberRefusal(pass, pullRead, lateRefusal('merge', result))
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
  await pass.context.storage.put(GIVEN_UP, intent)
  rememberUnanswered(pass, pullRead, UNANSWERED)
  return 'none'
}
