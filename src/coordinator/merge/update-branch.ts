/** `merge.update_branch`: one pull request per base at a time, and reviews carried only over our own update. */

import { awaitsApproval } from '../../clearance/gates/registry.ts'
import { Heads } from '../../clearance/heads/heads.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { dropClaim, takeClaim } from '../../db/claims.ts'
import { openInLine } from '../../db/pulls.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { readDiff, readParents, sameDiff } from '../../github/pull/changes.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import { allFinished } from '../../util/all-finished.ts'
import { type DecidedPull, type Pass, type PullRead, subjectOfMerge } from '../pass/pass.ts'
import { execute } from '../writes/executor.ts'
import { handleRefusal, MAX_UPDATES, UPDATE } from './refusal.ts'

/** A turn ends after this long even if CI never reports. */
const TURN = 3_600_000
/** GitHub updates a branch after answering. */
const UPDATE_LAG = 60_000

export async function updateBranchInTurn(pass: Pass, decided: DecidedPull): Promise<void> {
  const { memory, services, key, context } = pass
  const { db, now } = services
  const { head: sha, base } = decided.snapshot.pull
  const turn = { repoId: key.repoId, scope: 'turn', holder: String(key.number) } as const
  const { refusal } = memory
  const resting = refusal?.subject === subjectOfMerge(decided) && now() < refusal.retryAt

  const held = await context.storage.get<string>('turn')
  if (held && (held !== base || !stillNeedsTurn(pass, decided))) {
    await dropClaim(db, { ...turn, key: held }, now())
    const waiting = await openInLine(db, key.repoId, `update:${held}`)
    const others = waiting.map(({ number }) => number).filter((number) => number !== key.number)
    await wakeNumbers(services, memory.address, others.slice(0, 3))
    await context.storage.delete('turn')
  }
  if (resting) pass.nextPassTimes.push(refusal.retryAt)
  if (!decided.decision.plan.updateBranch || resting) return

  const requests = factsOf(pass.facts, 'update').filter((fact) => fact.from === sha)
  const asked = requests.at(-1)
  if (asked && now() < asked.at + UPDATE_LAG) {
    pass.lagging = true
    return
  }
  if (requests.filter(({ early }) => !early).length >= MAX_UPDATES && refusal?.retryAt !== 0) {
    const said = `it accepted ${requests.length} requests, and the branch has not moved`
    await handleRefusal(pass, decided, UPDATE, new GitHubError('the update', 422, said))
    return
  }
  // Stored before it is taken, so that a restart cannot leave a turn that nobody gives back.
  await context.storage.put('turn', base)
  const claim = await takeClaim(db, { ...turn, key: base, expiresAt: now() + TURN }, now())
  if (claim.holder !== turn.holder) {
    await context.storage.delete('turn')
    pass.nextPassTimes.push(claim.expiresAt)
    return
  }
  // The pass ends here, because the new head has no checks yet.
  pass.lagging = true
  await execute(pass, decided.activePolicy.policy.mode, {
    kind: 'update-branch',
    sha,
    marker: { kind: 'update', key: `update:${sha}:${now()}`, at: now(), from: sha },
    alongside: [addReceipt(db, key, now(), { kind: 'action', action: 'update-branch', sha })],
  }).catch(async (error: unknown) => {
    if (!isRefusal(error, 403, 404, 422)) throw error
    await handleRefusal(pass, decided, UPDATE, error)
  })
}

/** A pull request keeps its turn to update while it waits only for machines, such as CI. */
function stillNeedsTurn({ facts }: Pass, { decision, snapshot }: DecidedPull): boolean {
  const { state, gates, auto_merge, evidence } = decision
  if (!auto_merge.eligible || (state !== 'waiting' && state !== 'cleared')) return false
  const previous = evidence.heads.at(-2)?.sha
  const undecided =
    factsOf(facts, 'update').some(({ from }) => from === previous) &&
    !evidence.heads.at(-1)?.pushed_by &&
    !snapshot.pull.draft
  return undecided || !(snapshot.pull.draft || gates.some(awaitsApproval))
}

/** Settles, once, whether the head that followed our update is that update and nothing more. */
export async function carryReviews(pass: Pass, { snapshot }: PullRead): Promise<void> {
  const updates = factsOf(pass.facts, 'update')
  if (updates.length === 0 || snapshot.pull.state !== 'open') return
  const now = pass.services.now()
  const { all, current } = new Heads(snapshot, pass.facts, now)
  const [from, to] = [all[current.index - 1]?.sha, current.sha]
  const key = `carry:${from}:${to}`
  if (
    !from ||
    !updates.some((fact) => fact.from === from) ||
    pass.facts.some((fact) => fact.key === key)
  )
    return
  if (!current.by) {
    pass.lagging = true
    return
  }

  const { github, name } = pass
  const ours = current.by.login === snapshot.app?.login
  const [first, base, ...more] = ours ? await readParents(github, name, to) : []
  const identical =
    first === from &&
    !!base &&
    more.length === 0 &&
    sameDiff(
      ...(await allFinished([
        readDiff(github, name, base, from),
        readDiff(github, name, base, to),
      ])),
    )
  pass.addFacts({ kind: 'carry', key, at: now, from, to, identical })
}
