import { isRefusal, Moved, OutOfRequests } from '../github/errors.ts'
import { allFinished } from '../github/lookups.ts'
import { openDossier } from '../ledger/dossier.ts'
import { askForReviews, askTheModel } from './ask.ts'
import { reportFault } from './fault.ts'
import { settleIntent } from './intent.ts'
import { mergeCleared } from './merge.ts'
import { obeyCommands } from './obey.ts'
import type { Desk, Judged, Pass, Reading } from './pass.ts'
import { planNext } from './plan-next.ts'
import { publish } from './publish.ts'
import { tendQueue } from './queue.ts'
import { reach } from './reach.ts'
import { record, recordAftermath } from './record.ts'
import { reviewRefusal } from './refusal.ts'
import { restartDelay } from './schedule.ts'
import { carryReviews, takeTurn } from './update-branch.ts'

/** How long a check's webhook may run ahead of GitHub's API. */
const CHECK_LAG = 60_000

/** How long a pass may go on over several invocations. */
const RESUMED_FOR = 60_000
/** After this many reads in a row that the pull request changed under, that is a fault. */
const MAX_RESTARTS = 6

type Outcome = 'done' | 'unfinished' | 'missing'

/** Never throws for GitHub or D1: a failed pass says why, and sets the time of the next. */
export async function runPass(desk: Desk): Promise<Outcome> {
  const { services, storage, memory, mail, inbox } = desk
  const began = services.now()
  const attempt: { pass?: Pass } = {}
  memory.origin = services.settings.PUBLIC_URL ?? mail?.origin ?? memory.origin
  if (mail?.finished[0]) memory.expected = { checks: mail.finished, until: began + CHECK_LAG }
  if (mail?.fresh) memory.resumedFrom = undefined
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
    const judged = await work(pass, reading)
    if (!judged) return overtaken(desk)
    planNext(pass, judged)
    if (!pass.restarted) memory.restarts = undefined
    return 'done'
  } catch (error) {
    const { pass } = attempt
    await pass?.save().catch(() => {})
    if (error instanceof OutOfRequests) {
      // The next invocation has a new allowance, and what this one looked up is stored.
      memory.resumedFrom ??= began
      memory.lookAt = services.now()
      if (began - memory.resumedFrom < RESUMED_FOR) return 'unfinished'
    }
    if (error instanceof Moved) {
      memory.resumedFrom = undefined
      memory.restarts = (memory.restarts ?? 0) + 1
      memory.lookAt = services.now() + restartDelay(memory.restarts)
      if (memory.restarts < MAX_RESTARTS) return 'unfinished'
    }
    const unheardOf = pass && !pass.dossier.row && pass.facts.length === 0
    if (unheardOf && isRefusal(error, 404) && /PullRequest/.test(error.said)) return 'missing'
    await reportFault(desk, pass, error)
    return 'done'
  }
}

/** The news that overtook the pass has left mail, which brings the next one. */
function overtaken({ memory, services }: Desk): Outcome {
  // That mail may be slow, if it is from an author who is an outsider.
  Object.assign(memory, { resumedFrom: undefined, lookAt: services.now() + 30_000 })
  return 'unfinished'
}

/** Null if news has overtaken a pass that would have cleared the pull request. */
async function work(pass: Pass, first: Reading): Promise<Judged | null> {
  const undecided = await settleIntent(pass, first)
  reviewRefusal(pass, first)
  await carryReviews(pass, first)
  let judged = await obeyCommands(pass, pass.judge(first))
  const { plan, state } = judged.decision
  if ((state === 'cleared' || plan.updateBranch) && pass.lookups.reused) {
    pass.lookups.distrust()
    judged = pass.judge(await pass.complete(judged.live))
  }
  if (judged.decision.state === 'cleared' && pass.desk.outdated()) {
    await pass.save()
    return null
  }

  // If a write is what keeps failing, each retry would put a recovery on the record that never came.
  const retrying = pass.memory.failures > 0
  if (retrying) await publish(pass, judged)
  await record(pass, judged)
  const merging = judged.decision.plan.merge && !undecided && judged.live.pull.queue !== 'entered'
  // Reactions need a request of their own, and the last one before the merge must hold the labels.
  const reread = merging && judged.snapshot.reactions && pass.gatherer.reactions({ again: true })
  await allFinished([!retrying && publish(pass, judged), reread])
  if (merging) judged = await mergeCleared(pass, judged)

  await tendQueue(pass, judged)
  await takeTurn(pass, judged)
  judged = await askForReviews(pass, judged)
  await askTheModel(pass, judged)
  await recordAftermath(pass, judged)
  return judged
}
