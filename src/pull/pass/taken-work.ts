/**
 * Learns whether the base has taken up commits of this pull request that its later commits undo.
 * `hidden-work.ts` has an example. It costs a request only if the snapshot leaves that possible.
 */

import { Heads, hidesUndoing } from '../../core/heads/heads.ts'
import { undoesTakenWork } from '../../github/pull/hidden-work.ts'
import type { LivePull } from '../../github/pull/read.ts'
import { digest } from '../../util/digest.ts'
import type { Shown } from '../memory.ts'
import type { Pass, PullRead } from './pass.ts'

const MAX_HEADS = 100

export async function learnOfTakenWork(
  pass: Pass,
  { snapshot, live, activePolicy }: PullRead,
): Promise<void> {
  const { pull, baseTip } = live
  // A stack's member waits for those below it, and `learnOfRestack` looks at what they took.
  const stacked = snapshot.stack || pull.below?.length
  if (pull.state !== 'open' || stacked) return
  const sameFiles = activePolicy.policy.review.carry_over === 'same-files'
  const heads = new Heads(snapshot, pass.facts, pass.services.now(), sameFiles)
  const shown = withCurrentHead(pass.memory.shown, live, heads.retargetedAt)
  pass.memory.shown = shown
  if (hidesUndoing(pass.facts, heads)) return

  for (const { sha, on, commits } of shown.heads) {
    const untaken = live.baseHasNone && commits === commitsUpTo(sha, live)
    if (untaken || on === baseTip || !heads.covers(sha)) continue
    if (!(await undoesTakenWork(pass, sha, on, baseTip))) continue
    const at = Math.max(pass.services.now(), heads.current.at)
    pass.addFacts({ kind: 'undoing', key: `undoing:${sha}:${at}`, at, sha })
    return
  }
}

/** A digest of the commits that GitHub lists, up to that one. */
function commitsUpTo(sha: string, { commits }: LivePull): string {
  return digest([sha, ...commits.slice(0, commits.indexOf(sha) + 1)].join()).slice(0, 16)
}

/** A change of base ends the earlier reviews, so what they were shown is forgotten. */
function withCurrentHead(earlier: Shown | undefined, live: LivePull, since: number): Shown {
  const heads = earlier?.since === since ? earlier.heads : []
  const { head: sha } = live.pull
  if (live.commits.length < 2 || heads.some((head) => head.sha === sha)) return { since, heads }
  const current = { sha, on: live.baseCommit, commits: commitsUpTo(sha, live) }
  return { since, heads: [...heads, current].slice(-MAX_HEADS) }
}
