/** `merge.update_branch`: updates a branch in the turn that the base's object gives, and carries reviews over that update. */

import { UPDATE_LAG } from '../../core/gates/stack.ts'
import { Heads } from '../../core/heads/heads.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { readDiff, readParents, sameDiff } from '../../github/pull/changes.ts'
import { compare } from '../../github/pull/comparisons.ts'
import { takeClaim } from '../../store/claims.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import { type DecidedPull, type Pass, type PullRead, subjectOfMerge } from '../pass/pass.ts'
import { execute } from '../writes/executor.ts'
import { handleRefusal, MAX_UPDATES, rememberUnanswered, UPDATE } from './refusal.ts'

const UNANSWERED = 'GitHub keeps failing to answer the request to update the branch.'

export async function updateBranchInTurn(pass: Pass, decided: DecidedPull): Promise<void> {
  const { memory, services, key } = pass
  const { db, now } = services
  const { head: sha } = decided.snapshot.pull
  const { refusal } = memory
  const resting = refusal?.subject === subjectOfMerge(decided) && now() < refusal.retryAt

  if (resting) pass.nextPassTimes.push(refusal.retryAt)
  if (!decided.decision.plan.updateBranch || resting) return

  const requests = factsOf(pass.facts, 'update').filter((fact) => fact.from === sha)
  const asked = requests.at(-1)
  if (asked && now() < asked.at + UPDATE_LAG) {
    pass.lagging = true
    return
  }
  const failed = refusal?.subject === subjectOfMerge(decided) ? (refusal.transient ?? 0) : 0
  const accepted = requests.filter(({ early }) => !early).length - failed
  if (accepted >= MAX_UPDATES && refusal?.retryAt !== 0) {
    const said = `it accepted ${accepted} requests, and the branch has not moved`
    await handleRefusal(pass, decided, UPDATE, new GitHubError('the update', 422, said))
    return
  }
  if (pass.baseView?.updater !== key.number) return
  // The pass ends here, because the new head has no checks yet.
  pass.lagging = true
  await execute(pass, decided.activePolicy.policy.mode, {
    kind: 'update-branch',
    sha,
    marker: { kind: 'update', key: `update:${sha}:${now()}`, at: now(), from: sha },
    alongside: [addReceipt(db, key, now(), { kind: 'action', action: 'update-branch', sha })],
  }).catch(async (error: unknown) => {
    if (isRefusal(error, 403, 404, 422)) return handleRefusal(pass, decided, UPDATE, error)
    if (error instanceof GitHubError) rememberUnanswered(pass, decided, UNANSWERED, true)
    throw error
  })
}

/** Settles, once, whether the head that followed our update is that update and nothing more. */
export async function carryReviews(pass: Pass, { snapshot }: PullRead): Promise<void> {
  // The update that follows a stack's parent must pass the stricter comparison of whole files.
  const updates = factsOf(pass.facts, 'update').filter(({ restack }) => !restack)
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

// `merge.update_early`: updates a branch that awaits review, if reviews are sure to carry over.

/** The least time between two early updates of pull requests into one base. */
const SPACING = 2 * 60_000

export async function updateEarly(pass: Pass, decided: DecidedPull): Promise<void> {
  if (!decided.decision.plan.updateEarly || !(await leavesDiffAlone(pass, decided))) return
  const { key, services } = pass
  const { db, now, log } = services
  const { head: sha, base } = decided.snapshot.pull
  // A branch's name cannot hold a colon, so this is never the key of a base's ordinary turn.
  const turn = { repoId: key.repoId, scope: 'turn', key: `early:${base}` } as const
  const holder = String(key.number)
  const claim = await takeClaim(db, { ...turn, holder, expiresAt: now() + SPACING }, now())
  if (claim.holder !== holder) {
    // Those that wait come back at different times, so that each turn costs few passes.
    pass.nextPassTimes.push(claim.expiresAt + (key.number % 10) * SPACING)
    return
  }
  // The event may say that a review has just begun.
  if (pass.context.overtaken()) return
  pass.lagging = true
  await execute(pass, decided.activePolicy.policy.mode, {
    kind: 'update-branch',
    sha,
    marker: { kind: 'update', key: `update:${sha}:early`, at: now(), from: sha, early: true },
    alongside: [addReceipt(db, key, now(), { kind: 'action', action: 'update-branch', sha })],
  }).catch((error: unknown) => {
    // Nothing waits for this update. The one before the merge reports a refusal that lasts.
    if (!isRefusal(error, 403, 404, 422)) throw error
    const { repoId: repo, number } = key
    log('write-refused', { repo, number, what: 'update-branch', problem: error.message })
  })
}

/**
 * Someone may be reading the head right now. Their review will cover the updated head only if the
 * diff stays the same, which is certain when the base has touched none of the changed files.
 */
function leavesDiffAlone(pass: Pass, { snapshot, live }: DecidedPull): Promise<boolean> {
  const { pull, files } = snapshot
  return pass.lookups.get({ key: `apart:${pull.head}:${live.baseTip}`, keep: DAY }, async () => {
    if (files.length !== pull.changedFiles) return false
    const moved = (await compare(pass, pull.head, live.baseTip))?.files
    const ours = new Set(files.flatMap(({ path, from }) => [path, from ?? path]))
    return !!moved?.every((f) => !ours.has(f.filename) && !ours.has(f.previous_filename ?? ''))
  })
}
