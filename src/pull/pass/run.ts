/**
 * One pass, from its wake to its last write. It has five stages, and each needs the one before:
 *
 * 1. `learn` settles what became of earlier writes, because those are facts that the decision needs.
 * 2. `judge` decides, runs the commands, and reads whatever more the decision asks for.
 * 3. `record` stores the decision and then shows it, so that no check is green without a receipt.
 * 4. `land` merges, after one last read.
 * 5. `followUp` makes the writes that can wait, so that none of them delays a merge.
 */

import { anyWaitsFor } from '../../core/gates/registry.ts'
import type { Budget } from '../../github/client/budget.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { isRoutine, mergeDemands } from '../../services/quota.ts'
import { type Address, addressOf, saveRepos } from '../../store/repos.ts'
import { loadStoredPull, type StoredPull } from '../../store/stored-pull.ts'
import { when } from '../../text/words.ts'
import { allFinished } from '../../util/lists.ts'
import { type Lease, takeLease } from '../lease.ts'
import { type PassEnd, Paused } from '../memory.ts'
import { settleIntent } from '../merge/intent.ts'
import { mergeCleared } from '../merge/merge.ts'
import { recordMergeOutcome } from '../merge/outcome.ts'
import { syncMergeQueue } from '../merge/queue.ts'
import { relaxRefusalIfBehind, retryRefusalIfApproved } from '../merge/refusal.ts'
import { followParent, learnOfRestack } from '../merge/restack.ts'
import { carryReviews, updateBranchInTurn, updateEarly } from '../merge/update-branch.ts'
import {
  afterError,
  afterFault,
  afterOvertaking,
  afterSuccess,
  atStart,
  type Changes,
} from '../schedule.ts'
import { askForReviews, askTheModel, callFixer } from './ask.ts'
import { decideWithGrants, runCommands } from './commands.ts'
import { compareHeads, decideWithComparisons } from './compare.ts'
import { consultBase, endLanding } from './consult-base.ts'
import { problemOf, reportFault } from './fault.ts'
import { rerunFlakyJobs, saveFlakes } from './flakes.ts'
import { promptMergeability } from './mergeability.ts'
import { type DecidedPull, Pass, type PassContext, type PullRead } from './pass.ts'
import { notifyOfTurn, publish } from './publish.ts'
import { resolveFixedThreads } from './resolve-fixed.ts'
import { saveDecision } from './save.ts'
import { learnOfTakenWork } from './taken-work.ts'

/** Never throws for GitHub or D1: a failed pass says why, and sets the time of the next. */
export async function runPass(context: PassContext): Promise<PassEnd> {
  const { services, storage, memory, pendingWake, pendingFacts } = context
  const began = services.now()
  const change = (changes: Changes): void => void Object.assign(memory, changes)
  const attempt: { pass?: Pass; lease?: Lease; keepsLane?: boolean } = {}
  const timed = !pendingWake || (memory.lookAt ?? Infinity) <= began
  const demand = mergeDemands(pendingWake?.demand, timed ? memory.demand : undefined)
  const routine = isRoutine(demand)
  change({ origin: services.settings.PUBLIC_URL ?? pendingWake?.origin ?? memory.origin })
  change(atStart(memory, pendingWake, began))

  try {
    const address = pendingWake?.address ?? memory.address
    const storedPull = await loadStoredPull(
      services.db,
      address,
      memory.number,
      [...pendingFacts.values()],
      began,
    )
    await Promise.all([...pendingFacts.keys()].map((key) => storage.delete(key)))
    // The facts go to D1 first, because other pull requests must find them however long this one waits.
    const lease = await takeLease(services, memory, {
      ...demand,
      lane: memory.seen?.landing && !pendingWake ? `${address.id}:${memory.seen.base}` : undefined,
      // During a rate limit, a pass that someone waits for goes on to say so.
      notBefore:
        routine || (demand.guests && !demand.own) ? storedPull.repo.pausedUntil : undefined,
    })
    if ('until' in lease) {
      if (!memory.seen) change({ demand })
      return lease
    }
    attempt.lease = lease
    // A pass that does not finish passes its demand on to the next.
    change({ demand: mergeDemands(demand, memory.lookAt === null ? undefined : memory.demand) })

    const { pass, pullRead } = await loadPull(context, storedPull, attempt, lease.budget)
    await learn(pass, pullRead)
    const judged = await judge(pass, pullRead)
    if (judged.decision.state === 'cleared' && context.overtaken()) {
      await pass.save()
      change(afterOvertaking(services.now()))
      return 'unfinished'
    }
    const { decision, live } = judged
    const merging = decision.plan.merge && !pass.mergeUnsettled && live.pull.queue !== 'entered'
    await record(pass, judged, merging)
    const decided = await followUp(pass, merging ? await land(pass, judged) : judged)

    change(afterSuccess(memory, pass, decided, routine, services.now()))
    attempt.keepsLane = memory.seen?.landing && decided.decision.plan.lagging
    return 'done'
  } catch (error) {
    const { pass } = attempt
    await pass?.save().catch(() => {})
    const { changes, end } = afterError(memory, error, began, services.now())
    change(changes)
    if (end) return end
    const unheardOf = pass && !pass.storedPull.row && pass.facts.length === 0
    if (unheardOf && isRefusal(error, 404) && /PullRequest/.test(error.apiMessage)) return 'missing'
    const problem = problemOf(error)
    change(afterFault(memory, error, problem, services.now()))
    await reportFault(context, pass, error, problem)
    return 'done'
  } finally {
    const writers = Object.entries(attempt.pass?.storedPull.row?.watched?.writers ?? {})
    await attempt.lease?.release(
      writers.flatMap(([login, writes]) => (writes ? login : [])),
      attempt.keepsLane,
    )
  }
}

async function learn(pass: Pass, read: PullRead): Promise<void> {
  pass.mergeUnsettled = await settleIntent(pass, read)
  relaxRefusalIfBehind(pass, read)
  retryRefusalIfApproved(pass, read)
  await carryReviews(pass, read)
  await learnOfRestack(pass, read)
  await compareHeads(pass, read)
  await learnOfTakenWork(pass, read)
}

async function judge(pass: Pass, read: PullRead): Promise<DecidedPull> {
  let decided = await decideWithComparisons(pass, pass.decide(read))
  decided = await decideWithGrants(pass, await runCommands(pass, decided))
  const { plan, state } = decided.decision
  // What was cached may say "not yet", but never lets a pull request in.
  if ((state === 'cleared' || plan.updateBranch || plan.candidate) && pass.lookups.reused) {
    pass.lookups.distrust()
    decided = pass.decide(await pass.complete(decided.live))
  }
  return consultBase(pass, await decideWithComparisons(pass, decided))
}

async function record(pass: Pass, decided: DecidedPull, merging: boolean): Promise<void> {
  // After a failed pass it is shown first. If that write keeps failing, no recovery is put on the record.
  const retrying = pass.memory.failures > 0
  if (retrying) await publish(pass, decided)
  await saveDecision(pass, decided)
  // Reactions and the base's parent are read again now, because the last request before a merge must be the snapshot.
  const { gatherer } = pass
  await allFinished([
    !retrying && publish(pass, decided),
    merging && decided.snapshot.reactions && gatherer.reactions({ again: true }),
    merging && gatherer.baseBranch(decided.live, decided.activePolicy.policy, { again: true }),
  ])
}

async function land(pass: Pass, cleared: DecidedPull): Promise<DecidedPull> {
  const decided = await mergeCleared(pass, cleared)
  await endLanding(pass, decided)
  return decided
}

async function followUp(pass: Pass, first: DecidedPull): Promise<DecidedPull> {
  await confirmBaseInputs(pass, first)
  await syncMergeQueue(pass, first)
  await followParent(pass, first)
  await updateBranchInTurn(pass, first)
  await updateEarly(pass, first)
  await resolveFixedThreads(pass, first)
  // A re-run, or asking a bot or the fixer, changes whose turn it is, so these come before anyone is notified.
  const decided = await callFixer(
    pass,
    await askForReviews(pass, await rerunFlakyJobs(pass, first)),
  )
  await askTheModel(pass, decided)
  await notifyOfTurn(pass, decided)
  await recordMergeOutcome(pass, decided)
  await promptMergeability(pass, decided)
  await saveFlakes(pass, decided)
  return decided
}

/**
 * A freeze wakes those whom D1 shows as green or as frozen. This pass may have stored that only after
 * the freeze began or ended, so it looks once more.
 */
async function confirmBaseInputs(pass: Pass, decided: DecidedPull): Promise<void> {
  const { state, gates } = decided.decision
  const concerned = state === 'cleared' || anyWaitsFor(gates, 'unfreeze', 'pull-below')
  if (concerned && (await pass.rereadBase(decided))) pass.nextPassTimes.push(pass.services.now())
}

interface LoadedPull {
  pass: Pass
  pullRead: PullRead
}

/** Reads at the stored address. If that is gone, the webhook's may be the newer one. */
async function loadPull(
  context: PassContext,
  storedPull: StoredPull,
  attempt: { pass?: Pass },
  budget: Budget,
): Promise<LoadedPull> {
  const { services, memory, pendingWake } = context
  const { repo } = storedPull
  const [stored, hinted] = [addressOf(repo), addressOf(pendingWake?.address ?? repo)]
  const moved = JSON.stringify(stored) !== JSON.stringify(hinted)
  const readAt = async (address: Address, ownedBy?: string): Promise<LoadedPull> => {
    const pass = new Pass(context, storedPull, address, budget)
    attempt.pass = pass
    if (pendingWake?.since) {
      // A webhook about new permissions reaches one isolate, and this may be another.
      services.app.forget(address.installationId, pendingWake.since)
      pass.lookups.distrustBefore(pendingWake.since)
    }
    // The pass that ends the time to settle reads the branch's rules, so an approval's need not.
    const { seen, passing, failures } = memory
    const spares = seen?.settles && !passing && failures === 0 && !pendingWake?.retry
    pass.lookups.spared = spares ? `rules:${seen.base}` : null
    const pullRead = await pass.read(needsFreshLookups(context))
    pass.lookups.spared = null
    const { owner, repo: name } = pullRead.live.repo
    if (ownedBy && owner !== ownedBy) throw new GitHubError('GraphQL', 404, `${owner} owns it`)
    memory.address = { ...address, owner, name }
    if (!repo.active || JSON.stringify(memory.address) !== JSON.stringify(stored)) {
      await pass.save(...saveRepos(services.db, [memory.address], services.now()))
    }
    return { pass, pullRead }
  }

  attempt.pass = new Pass(context, storedPull, stored, budget)
  const gone = new Paused('The App is suspended or no longer installed on this repository.', null)
  if (!repo.active) {
    if (!moved) throw gone
    return readAt(hinted).catch((error: unknown) => Promise.reject(isRefusal(error) ? gone : error))
  }
  if (services.now() < repo.pausedUntil) {
    throw new Paused(
      `GitHub's rate limit has paused work until ${when(repo.pausedUntil)}.`,
      repo.pausedUntil,
    )
  }
  const orAt =
    (address: Address) =>
    (error: unknown): Promise<LoadedPull> =>
      moved && isRefusal(error, 401, 403, 404) ? readAt(address) : Promise.reject(error)
  // After a transfer the old installation can still read a public repository, but not write to it.
  // So the one that a webhook came from is tried first, and believed if GitHub agrees on the owner.
  if (hinted.installationId === stored.installationId) return readAt(stored).catch(orAt(hinted))
  return readAt(hinted, hinted.owner).catch(orAt(stored))
}

/**
 * Reused lookups are read again before a pull request is cleared, whatever this says. A pass that
 * is likely to clear it reads them beside the snapshot, which saves a round trip.
 */
function needsFreshLookups({ memory, pendingWake }: PassContext): boolean {
  const settling = memory.passing && !pendingWake
  return !!(pendingWake?.fresh || settling) || memory.failures > 0
}
