import { compressJson } from '../../db/packing/compress.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { isLanding } from '../../db/work.ts'
import { GitHubError, isRefusal, OutOfRequests } from '../../github/client/errors.ts'
import { mayFinish } from '../../github/pull/finished.ts'
import type { CommitMessage } from '../../github/write/actions.ts'
import { allFinished } from '../../util/all-finished.ts'
import { pauseAfter } from '../../util/retry.ts'
import { beginLanding } from '../base/consult.ts'
import { runCommands } from '../commands/run-commands.ts'
import { type DecidedPull, type Pass, subjectOfMerge } from '../pass/pass.ts'
import { publish } from '../publish/publish.ts'
import { basisOf } from '../record/basis.ts'
import { saveDecision } from '../record/save-decision.ts'
import type { Intent } from '../state/memory.ts'
import { execute } from '../writes/executor.ts'
import { recordMerge } from './intent.ts'
import { commitMessage, readCoauthors } from './message.ts'
import { handleRefusal, isUnderWay, QUEUE_PLACE } from './refusal.ts'

/** How long a merge call may still take effect: after no answer, and after an error for an answer. */
const OPEN_UNANSWERED = 60_000
const OPEN_FAILED = 15_000
/** How old the last read may be when the merge call is sent. */
const LAST_READ_FOR = 5000
const PARENT_LANDS_WITHIN = 30_000
const PARENT_RECHECK = 10_000

export async function mergeCleared(pass: Pass, first: DecidedPull): Promise<DecidedPull> {
  const { memory, services, context, github } = pass
  if (
    memory.refusal?.subject === subjectOfMerge(first) &&
    services.now() < memory.refusal.retryAt
  ) {
    pass.nextPassTimes.push(memory.refusal.retryAt)
    return first
  }

  const coauthors = await readCoauthors(pass, first)
  if (context.overtaken()) return first
  const { live, requestsLeft, completed, goodUntil, yields } = await readLast(pass, first)
  if (yields) {
    pass.nextPassTimes.push(services.now() + PARENT_RECHECK)
    return first
  }
  const read = pass.decide(completed)
  // A hold counts only once it has been run, and this read may be the first to show one.
  const last = await runCommands(pass, read)
  const startOver = async (): Promise<DecidedPull> => {
    pass.restarted = true
    memory.restarts = (memory.restarts ?? 0) + 1
    pass.nextPassTimes.push(
      services.now() + (memory.restarts > 2 ? pauseAfter('restart', memory.restarts - 2) : 0),
    )
    await saveDecision(pass, last)
    if (last.decision.state !== 'cleared') await publish(pass, last)
    return last
  }
  const lookedUpMore = github.budget.left !== requestsLeft || pass.lookups.reused
  const same = subjectOfMerge(last) === subjectOfMerge(first) && live.pull.queue !== 'entered'
  // The permit to land was asked for under the first read's policy and tip.
  const permitted =
    !last.decision.plan.candidate?.lands ||
    (!!first.decision.plan.candidate?.lands &&
      last.activePolicy.digest === first.activePolicy.digest &&
      live.baseTip === first.live.baseTip)
  if (!last.decision.plan.merge || lookedUpMore || !same || !permitted || last !== read)
    return startOver()
  if (github.budget.left < 1) throw new OutOfRequests()

  // A stack's member can join the queue only through the asynchronous merge call.
  const queued = live.pull.queue === 'required'
  if (queued && live.pull.below === null)
    return (await enqueue(pass, last, goodUntil)) ?? startOver()
  const { head: sha, base } = live.pull
  const [at, { method }] = [services.now(), last.decision.plan]
  const { basis, inputs } = basisOf(last)
  const message = method === 'rebase' ? {} : commitMessage(pass, last, coauthors)
  const intent: Intent = {
    title: message.commit_title,
    sha,
    base,
    baseTip: live.baseTip,
    method,
    at,
    openUntil: at + OPEN_UNANSWERED,
    basis,
    ...(queued && { queue: true }),
    inputs: compressJson(inputs),
  }
  return (await callMerge(pass, last, { intent, message, goodUntil })) ?? startOver()
}

/** The last read of GitHub, and the time until which a merge may follow it. */
async function readLast(pass: Pass, first: DecidedPull) {
  const { services, github } = pass
  const timed = async () => {
    const live = await pass.readLive()
    return { live, requestsLeft: github.budget.left, goodUntil: services.now() + LAST_READ_FOR }
  }
  let [last] = await allFinished([timed(), beginLanding(pass, first)])
  const [yields] = await allFinished([
    parentIsLanding(pass, first),
    pass.rereadBase({ ...first, live: last.live }),
    pass.rereadContained(last.live),
  ])
  // D1 or the base's object was slow. What they said is kept, or the read could never catch up.
  if (services.now() > last.goodUntil - 1000) last = await timed()
  return { ...last, yields, completed: await pass.complete(last.live) }
}

/**
 * If the base's own pull request merged just before this one, this work would stay behind on a finished
 * branch. That one stores its clearing before it merges, so of two that are cleared together, this one waits.
 */
async function parentIsLanding(
  { services, key }: Pass,
  { live, activePolicy }: DecidedPull,
): Promise<boolean> {
  if (!mayFinish(live, activePolicy.policy)) return false
  const branch = `${live.repo.owner}/${live.repo.repo}:${live.pull.base}`
  return isLanding(services.db, key.repoId, branch, services.now() - PARENT_LANDS_WITHIN)
}

/** Gives null if the executor did not send the merge. */
async function callMerge(
  pass: Pass,
  last: DecidedPull,
  { intent, message, goodUntil }: { intent: Intent; message: CommitMessage; goodUntil: number },
): Promise<DecidedPull | null> {
  const { services, context } = pass
  const stacked = last.live.pull.below !== null
  try {
    const call = await execute(pass, last.activePolicy.policy.mode, {
      kind: 'merge',
      intent,
      stacked,
      message,
      goodUntil,
    })
    if (!call.done) return null
    const { status, details } = call.result
    if (status === 'merged' && !intent.queue) intent.landed = { commit: details?.sha ?? null }
    if (stacked) intent.uuid = details?.uuid
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    if (error.retryAt || (isRefusal(error) && !isUnderWay(error, stacked))) {
      await context.storage.delete('intent')
      if (error.retryAt || error.status === 401) throw error
      return handleRefusal(pass, last, intent.queue ? QUEUE_PLACE : 'merge', error)
    }
    if (error.status >= 500) intent.openUntil = services.now() + OPEN_FAILED
    services.log('merge-unanswered', {
      repo: pass.key.repoId,
      number: pass.key.number,
      problem: error.message,
    })
  }

  await context.storage.put('intent', intent)
  if (!intent.landed) {
    pass.nextPassTimes.push(services.now() + 1000)
    return last
  }
  const receipts = recordMerge(pass, intent)
  const merged = pass.decide(last)
  await saveDecision(pass, merged, receipts)
  await context.storage.delete('intent')
  return merged
}

/** Gives null if the executor did not send the request. */
async function enqueue(
  pass: Pass,
  last: DecidedPull,
  goodUntil: number,
): Promise<DecidedPull | null> {
  const { nodeId, pull } = last.live
  try {
    const { done } = await execute(pass, last.activePolicy.policy.mode, {
      kind: 'enqueue',
      nodeId,
      sha: pull.head,
      goodUntil,
    })
    if (!done) return null
  } catch (error) {
    if (!isRefusal(error, 403, 404, 422)) throw error
    return handleRefusal(pass, last, QUEUE_PLACE, error)
  }
  const { db, now } = pass.services
  pass.memory.refusal = undefined
  pass.nextPassTimes.push(now() + 5000)
  await pass.save(
    addReceipt(db, pass.key, now(), { kind: 'action', action: 'enqueue', sha: pull.head }),
  )
  return last
}
