/** `merge.update_early`: updates a branch that awaits review, if reviews are sure to carry over. */
import { takeClaim } from '../../db/claims.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { isRefusal } from '../../github/client/errors.ts'
import { compare } from '../../github/pull/trees.ts'
import { DAY } from '../../util/durations.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { execute } from '../writes/executor.ts'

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
