/** Merges a cleared pull request: one last read, and then the call. */

import { GitHubError, isRefusal, OutOfRequests } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import { mayFinish } from '../../github/pull/parents.ts'
import type { CommitMessage } from '../../github/write/actions.ts'
import type { Policy } from '../../policy/index.ts'
import { compressJson } from '../../store/packing/compress.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { isLanding } from '../../store/related.ts'
import { bodyOf, coauthorsOf, fillMessage, skipDirectiveIn } from '../../text/commit-message.ts'
import { excerpt } from '../../text/quote.ts'
import { allFinished } from '../../util/lists.ts'
import { pauseAfter } from '../../util/retry.ts'
import { DAY } from '../../util/time.ts'
import { pageUrl } from '../check-text.ts'
import type { Intent } from '../memory.ts'
import { runCommands } from '../pass/commands.ts'
import { beginLanding } from '../pass/consult-base.ts'
import { type DecidedPull, type Pass, subjectOfMerge } from '../pass/pass.ts'
import { publish } from '../pass/publish.ts'
import { basisOf, saveDecision } from '../pass/save.ts'
import { learnOfTakenWork } from '../pass/taken-work.ts'
import { execute } from '../writes/executor.ts'
import { recordMerge } from './intent.ts'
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
  await learnOfTakenWork(pass, completed)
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

// Writes the message of the commit that a merge makes, from `merge.message`.

const MAX_TITLE = 1000

type Template = NonNullable<Policy['merge']['message']>

/**
 * GitHub fills a part that is left out from the title, the description or the commits, as the repository's
 * settings say. If that could bring in a directive such as "[skip ci]", Clearhead writes the part itself.
 */
function templateOf({ activePolicy, snapshot, decision, live }: DecidedPull): Template {
  const { method } = decision.plan
  const inTitle = skipDirectiveIn(snapshot.pull.title)
  // By default a merge commit's body is the pull request's title, and a squash's lists the commits.
  const inBody =
    skipDirectiveIn(snapshot.description.text) ||
    (method === 'merge' && inTitle) ||
    (method === 'squash' && live.commitsMaySkipCi)
  return {
    ...((inTitle || inBody) && { title: '{title} (#{number})' }),
    ...(inBody && { body: '{body}\n\n{coauthors}' }),
    ...activePolicy.policy.merge.message,
  }
}

/** This takes a request, so it must come before the last read. It asks only if the template needs it. */
async function readCoauthors(pass: Pass, decided: DecidedPull): Promise<string> {
  if (!templateOf(decided).body?.includes('{coauthors}')) return ''
  const { number, head, base, author } = decided.live.pull
  return pass.lookups.get({ key: `coauthors:${head}:${base}`, keep: DAY }, async () => {
    const route = 'GET /repos/{owner}/{repo}/pulls/{number}/commits'
    const commits = await pass.github.list<Schema<'commit'>>(route, { ...pass.name, number })
    // Whoever merged the base into the branch wrote none of the change.
    const written = commits.filter(({ parents }) => parents.length < 2)
    return coauthorsOf(
      written.map(({ commit, author: account }) => ({
        name: commit.author?.name ?? '',
        email: commit.author?.email ?? '',
        message: commit.message,
        byAuthor: account?.login === author.login,
      })),
    )
  })
}

/** A part that is left out is GitHub's to write. */
function commitMessage(pass: Pass, decided: DecidedPull, coauthors: string): CommitMessage {
  const { title, body, body_marker } = templateOf(decided)
  if (title === undefined && body === undefined) return {}
  const { pull, description } = decided.snapshot
  const approvers = decided.decision.evidence.signals
    .filter(({ kind, status }) => kind === 'approval' && status === 'counted')
    .map(({ by }) => by)
  const values = {
    title: excerpt(pull.title, MAX_TITLE),
    number: String(pull.number),
    body: bodyOf(description.text, body_marker),
    coauthors,
    approvers: [...new Set(approvers)].join(', '),
    details_url: pageUrl(pass.memory) ?? pull.url,
  }
  return {
    commit_title: (title && fillMessage(title, values)) || undefined,
    commit_message: body && fillMessage(body, values),
  }
}
