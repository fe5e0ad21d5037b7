/** One pass: read GitHub, update the ledger, decide, act, and say when to look again. */
import { earliest } from '../clearance/gates/outcome.ts'
import { when } from '../clearance/words.ts'
import { isRefusal, Moved, OutOfRequests } from '../github/errors.ts'
import { usesReactions } from '../github/gather.ts'
import { allFinished } from '../github/lookups.ts'
import { type Dossier, openDossier } from '../ledger/dossier.ts'
import { addressOf, saveRepos } from '../ledger/repos.ts'
import type { Policy } from '../policy/index.ts'
import { BOT_NAMES, REVIEWERS } from '../reviewers/index.ts'
import { REQUESTS_PER_INVOCATION } from '../services.ts'
import { askForReviews, askTheModel } from './ask.ts'
import { reportFault, Stopped } from './fault.ts'
import { mergeCleared, settleIntent } from './merge.ts'
import { obeyCommands } from './obey.ts'
import { type Desk, type Judged, Pass, type Reading } from './pass.ts'
import { digestOfReactions } from './poll.ts'
import { publish } from './publish.ts'
import { tendQueue } from './queue.ts'
import { record, recordAftermath } from './record.ts'
import { heartbeatDelay, lagDelay, pollDelay } from './schedule.ts'
import { carryReviews, takeTurn } from './update-branch.ts'

/** How long a check's webhook may run ahead of GitHub's API. */
const CHECK_LAG = 60_000

type Outcome = 'done' | 'unfinished' | 'missing'

/** Never throws for GitHub or D1: a failed pass says why, and sets the time of the next. */
export async function runPass(desk: Desk): Promise<Outcome> {
  const { services, storage, memory, mail, inbox } = desk
  const began = services.now()
  const attempt: { pass?: Pass } = {}
  memory.origin = services.settings.PUBLIC_URL ?? mail?.origin ?? memory.origin
  if (mail?.finished[0]) memory.expected = { checks: mail.finished, until: began + CHECK_LAG }
  if (mail?.retry && memory.refusal) memory.refusal.retryAt = 0
  try {
    const address = mail?.address ?? memory.address
    const dossier = await openDossier(
      services.db,
      address,
      memory.number,
      [...inbox.values()],
      began,
    )
    await Promise.all([...inbox.keys()].map((key) => storage.delete(key)))
    const { pass, reading } = await reach(desk, dossier, attempt)
    planNext(pass, await work(pass, reading))
    return 'done'
  } catch (error) {
    const { pass } = attempt
    await pass?.save().catch(() => {})
    if (error instanceof OutOfRequests || error instanceof Moved) {
      const out = error instanceof OutOfRequests
      memory.resumedFrom = out ? (memory.resumedFrom ?? began) : undefined
      // The next invocation has a new allowance, and what this one looked up is stored.
      const progress = !out || began - (memory.resumedFrom ?? began) < 60_000
      if (progress) {
        memory.lookAt = services.now() + (out ? 0 : 1000)
        return 'unfinished'
      }
    }
    const unheardOf = pass && !pass.dossier.row && pass.facts.length === 0
    if (unheardOf && isRefusal(error, 404) && /PullRequest/.test(error.said)) return 'missing'
    await reportFault(desk, pass, error)
    return 'done'
  }
}

/** Reads at the stored address. If that is gone, the webhook's may be the newer one. */
async function reach(
  desk: Desk,
  dossier: Dossier,
  attempt: { pass?: Pass },
): Promise<{ pass: Pass; reading: Reading }> {
  const { services, memory, mail } = desk
  const { repo } = dossier
  const budget = { left: REQUESTS_PER_INVOCATION }
  const [stored, hinted] = [addressOf(repo), addressOf(mail?.address ?? repo)]
  const moved = JSON.stringify(stored) !== JSON.stringify(hinted)
  const readAt = async (address: typeof stored): Promise<{ pass: Pass; reading: Reading }> => {
    const pass = new Pass(desk, dossier, address, budget)
    attempt.pass = pass
    const reading = await pass.read(!!mail?.fresh || memory.failures > 0)
    const { owner, repo: name } = reading.live.repo
    memory.address = { ...address, owner, name }
    if (!repo.active || JSON.stringify(memory.address) !== JSON.stringify(stored)) {
      await pass.save(...saveRepos(services.db, [memory.address], services.now()))
    }
    return { pass, reading }
  }

  attempt.pass = new Pass(desk, dossier, stored, budget)
  const gone = new Stopped('The App is suspended or no longer installed on this repository.', null)
  if (!repo.active) {
    if (!moved) throw gone
    return readAt(hinted).catch((error: unknown) => Promise.reject(isRefusal(error) ? gone : error))
  }
  if (services.now() < repo.pausedUntil) {
    throw new Stopped(
      `GitHub's rate limit has paused work until ${when(repo.pausedUntil)}.`,
      repo.pausedUntil,
    )
  }
  return readAt(stored).catch((error: unknown) =>
    moved && isRefusal(error, 401, 403, 404) ? readAt(hinted) : Promise.reject(error),
  )
}

async function work(pass: Pass, first: Reading): Promise<Judged> {
  const undecided = await settleIntent(pass, first)
  await carryReviews(pass, first)
  let judged = await obeyCommands(pass, pass.judge(first))
  const { plan, state } = judged.decision
  if ((state === 'cleared' || plan.updateBranch) && pass.lookups.reused) {
    pass.lookups.distrust()
    judged = pass.judge(await pass.complete(judged.live))
  }

  await record(pass, judged)
  const merging = judged.decision.plan.merge && !undecided && judged.live.pull.queue !== 'entered'
  // Reactions need a request of their own, and the last one before the merge must hold the labels.
  const reread = merging && judged.snapshot.reactions && pass.gatherer.reactions({ again: true })
  await allFinished([publish(pass, judged), reread])
  if (merging) judged = await mergeCleared(pass, judged)

  await tendQueue(pass, judged)
  await takeTurn(pass, judged)
  judged = await askForReviews(pass, judged)
  await askTheModel(pass, judged)
  await recordAftermath(pass, judged)
  return judged
}

function planNext(pass: Pass, { live, decision, snapshot, governing: { policy } }: Judged): void {
  const { memory, services } = pass
  const { plan, state } = decision
  const { pull, checks, reactions } = snapshot
  const now = services.now()
  const open = pull.state === 'open'

  const unshown = (memory.expected?.checks ?? []).filter(
    ({ sha, name, conclusion }) =>
      sha === pull.head &&
      !checks?.some((check) => check.name === name && check.conclusion === conclusion),
  )
  if (!open || unshown.length === 0 || now > (memory.expected?.until ?? 0))
    memory.expected = undefined
  const lagging =
    pass.lagging || (open && plan.lagging) || (state === 'merged' && !live.pull.merged)
  const lag =
    (lagging || memory.expected) && lagDelay(memory.lags, !!(plan.passingSince || memory.expected))
  memory.lags = lag ? memory.lags + 1 : 0

  const { pollSince } = plan
  memory.poll =
    pollSince === null
      ? undefined
      : {
          since: pollSince,
          at: now + pollDelay(now - pollSince),
          digest: digestOfReactions(reactions),
        }
  memory.lookAt = earliest([
    ...pass.again,
    open ? plan.lookAt : null,
    lag ? now + lag : null,
    open ? now + heartbeatDelay(now - memory.changedAt) : null,
  ])
  // A review bot's own check is a signal, required or not.
  const matter = plan.checks.matter && [...plan.checks.matter, ...botChecks(policy)]
  memory.seen = {
    sha: pull.head,
    base: pull.base,
    mode: policy.mode,
    reactions: usesReactions(policy),
    checks: open ? { ...plan.checks, matter } : { matter: [], awaited: [] },
  }
  Object.assign(memory, { failures: 0, problem: undefined, resumedFrom: undefined })
}

function botChecks({ bots }: Policy): string[] {
  return BOT_NAMES.flatMap((name) => (bots[name] ? REVIEWERS[name].checks : []))
}
