/**
 * The merge protocol.
 *
 * Invariants:
 * - The last request before the merge call holds the labels, head and base, and is decided on afresh.
 * - The intent is stored first. While it stands, no second merge call is made.
 * - No I/O comes between the check for newer events and the call, which is pinned to the SHA.
 */
import type { Notice } from '../clearance/decision.ts'
import { factsOf } from '../clearance/facts.ts'
import { sentence } from '../clearance/words.ts'
import { digest } from '../digest.ts'
import { GitHubError, isRefusal, OutOfRequests, onRefusal } from '../github/errors.ts'
import { findLanding } from '../github/landing.ts'
import type { Write } from '../ledger/db.ts'
import type { Basis } from '../ledger/receipt.ts'
import { addReceipt, keepBlobs } from '../ledger/receipt-writes.ts'
import type { Intent } from './memory.ts'
import { type Judged, type Pass, type Reading, subjectOfMerge } from './pass.ts'
import { postNotices, publish } from './publish.ts'
import { basisOf, record } from './record.ts'
import { refusalDelay } from './schedule.ts'

/** How long a merge call may still take effect: after no answer, and after an error for an answer. */
const OPEN_UNANSWERED = 60_000
const OPEN_FAILED = 15_000
/** How long to wait for the pull request to read as merged when the base branch cannot tell. */
const OPEN_UNSURE = 10 * 60_000

export async function mergeCleared(pass: Pass, first: Judged): Promise<Judged> {
  const { memory, services, desk, github } = pass
  if (
    memory.refusal?.subject === subjectOfMerge(first) &&
    services.now() < memory.refusal.retryAt
  ) {
    pass.again.push(memory.refusal.retryAt)
    return first
  }

  const events = desk.events()
  const live = await pass.readLive()
  const requestsLeft = github.budget.left
  const last = pass.judge(await pass.complete(live))
  const startOver = async (): Promise<Judged> => {
    pass.again.push(services.now())
    await record(pass, last)
    if (last.decision.state !== 'cleared') await publish(pass, last)
    return last
  }
  const lookedUpMore = github.budget.left !== requestsLeft || pass.lookups.reused
  const same = subjectOfMerge(last) === subjectOfMerge(first) && live.pull.queue !== 'entered'
  if (!last.decision.plan.merge || lookedUpMore || !same) return startOver()
  if (github.budget.left < 1) throw new OutOfRequests()

  if (live.pull.queue === 'required')
    return desk.events() === events ? enqueue(pass, last) : startOver()
  const { head: sha, base } = live.pull
  const [at, { method }] = [services.now(), last.governing.policy.merge]
  const basis = pass.dossier.row?.basis ?? null
  const intent: Intent = {
    sha,
    base,
    baseTip: live.baseTip,
    method,
    at,
    openUntil: at + OPEN_UNANSWERED,
    basis,
  }
  await desk.storage.put('intent', intent)
  if (desk.events() !== events) {
    await desk.storage.delete('intent')
    return startOver()
  }
  return attempt(pass, last, intent)
}

async function attempt(pass: Pass, last: Judged, intent: Intent): Promise<Judged> {
  const { actions, services, desk } = pass
  const { sha, method } = intent
  const stacked = last.live.pull.below !== null
  try {
    if (stacked) {
      const { status, details } = await actions.mergeAsync(sha, method)
      if (status === 'merged') intent.landed = { commit: details?.sha ?? null }
      intent.uuid = details?.uuid
    } else {
      const { merged, sha: commit } = await actions.merge(sha, method)
      if (merged) intent.landed = { commit }
    }
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    // For a stack, 409 means that an earlier request is still pending.
    if (error.retryAt || (isRefusal(error) && !(stacked && error.status === 409))) {
      await desk.storage.delete('intent')
      if (error.retryAt || error.status === 401) throw error
      return refused(pass, last, 'merge', error)
    }
    if (error.status >= 500) intent.openUntil = services.now() + OPEN_FAILED
    services.log('merge-unanswered', {
      repo: pass.key.repoId,
      number: pass.key.number,
      problem: error.message,
    })
  }

  await desk.storage.put('intent', intent)
  if (!intent.landed) {
    pass.again.push(services.now() + 1000)
    return last
  }
  const { basis, writes } = basisOf(pass, last)
  const receipts = landed(pass, intent, basis)
  const merged = pass.judge(last)
  await record(pass, merged, [...writes, ...receipts])
  await desk.storage.delete('intent')
  return merged
}

function landed(
  pass: Pass,
  { sha, base, method, at, landed }: Intent,
  basis: Basis | null,
): Write[] {
  const { db, log, now } = pass.services
  const { repoId, number } = pass.key
  const commit = landed?.commit ?? null
  pass.note({ kind: 'merge', key: 'merge', at, sha, base, commit })
  pass.memory.refusal = undefined
  log('merged', { repo: repoId, number, head: sha, commit })
  return [
    addReceipt(
      db,
      pass.key,
      now(),
      { kind: 'merge', sha, commit, method, ...basis },
      `merge:${number}`,
    ),
    ...(basis ? keepBlobs(db, repoId, basis.inputs) : []),
  ]
}

/** Finds out what became of an earlier merge call. True while it may yet take effect. */
export async function settleIntent(pass: Pass, reading: Reading): Promise<boolean> {
  const { desk, services } = pass
  const intent = await desk.storage.get<Intent>('intent')
  if (!intent) return false
  const fate = intent.landed ?? (await fateOf(pass, reading, intent))
  if (fate === 'open') {
    const now = services.now()
    pass.again.push(now + Math.min(Math.max(now - intent.at, 1000) / 2, 30_000))
    return true
  }
  if (fate !== 'none' && factsOf(pass.facts, 'merge').length === 0) {
    await pass.save(...landed(pass, { ...intent, landed: fate }, intent.basis))
  }
  await desk.storage.delete('intent')
  return false
}

async function fateOf(
  pass: Pass,
  reading: Reading,
  intent: Intent,
): Promise<{ commit: string | null } | 'open' | 'none'> {
  const { merged } = reading.live.pull
  if (merged)
    return merged.by.login === reading.snapshot.app?.login ? { commit: merged.sha } : 'none'
  if (intent.uuid) {
    const result = await pass.actions.asyncMergeResult(intent.uuid).catch(onRefusal(null, 404))
    if (result?.status === 'pending') return 'open'
    if (result?.status === 'merged') return { commit: result.details?.sha ?? null }
    if (result?.status === 'failed') {
      noteRefusal(
        pass,
        reading,
        `GitHub refused the merge: ${result.details?.message ?? 'no reason given'}`,
      )
      return 'none'
    }
  }
  // The time is taken first: a merge can land between the look at the base and its answer.
  const now = pass.services.now()
  const unmoved = reading.live.baseTip === intent.baseTip && now < intent.openUntil
  const landing = unmoved
    ? 'no'
    : await findLanding(pass.github, pass.name, pass.key.number, intent).catch(
        onRefusal('unsure' as const, 404),
      )
  if (typeof landing === 'object') return landing
  if (now < intent.openUntil + (landing === 'unsure' ? OPEN_UNSURE : 0)) return 'open'
  noteRefusal(pass, reading, null)
  return 'none'
}

async function enqueue(pass: Pass, last: Judged): Promise<Judged> {
  const { nodeId, pull } = last.live
  try {
    await pass.actions.enqueue(nodeId, pull.head)
  } catch (error) {
    if (!isRefusal(error, 403, 404, 422)) throw error
    return refused(pass, last, 'place in the merge queue', error)
  }
  const { db, now } = pass.services
  pass.memory.refusal = undefined
  pass.again.push(now() + 5000)
  await pass.save(
    addReceipt(db, pass.key, now(), { kind: 'action', action: 'enqueue', sha: pull.head }),
  )
  return last
}

/** The first retry of what passes by itself is immediate; every other is slower than the last. */
function noteRefusal(
  { memory, services, again }: Pass,
  reading: Reading,
  message: string | null,
): number {
  const subject = subjectOfMerge(reading)
  const count = (memory.refusal?.subject === subject ? memory.refusal.count : 0) + 1
  const delay = message
    ? refusalDelay(count)
    : Math.min((count - 1) * 1000 * 1.3 ** count, refusalDelay(count))
  memory.refusal = { subject, message, count, retryAt: services.now() + delay }
  again.push(memory.refusal.retryAt)
  return count
}

export async function refused(
  pass: Pass,
  judged: Judged,
  what: string,
  error: GitHubError,
): Promise<Judged> {
  const { db, now, log } = pass.services
  log('refused', { repo: pass.key.repoId, number: pass.key.number, what, problem: error.message })
  if (error.status === 409 || /(base|head) branch was modified|expected head/i.test(error.said)) {
    noteRefusal(pass, judged, null)
    return judged
  }
  const permission =
    error.status === 403 || error.status === 404
      ? ' The App may lack a permission: Contents or Workflows.'
      : ''
  const reason = `GitHub refused the ${what}: ${sentence(error.said)}${permission}`
  const news = pass.memory.refusal?.message !== reason
  const count = noteRefusal(pass, judged, reason)
  const receipt = { kind: 'action', action: 'refused', sha: judged.live.pull.head, reason } as const
  const after = pass.judge(judged)
  await record(pass, after, news ? [addReceipt(db, pass.key, now(), receipt)] : [])
  await publish(pass, after)
  // A rule is sometimes only slow to see our green check, so a person is called after the second try.
  const notice: Notice = {
    key: `refused:${subjectOfMerge(judged)}:${digest(reason)}`,
    lines: [
      reason,
      'Clearhead keeps trying, up to 15 minutes apart. A person can fix the cause, or merge by hand.',
    ],
  }
  if (count > 1) await postNotices(pass, after, [notice])
  return after
}
