/**
 * Learns whether the base has taken up commits of this pull request that its later commits undo.
 * `hidden-work.ts` has an example. Only one that contains another pull request's head costs a request.
 */

import { Heads, hidesUndoing } from '../../core/heads/heads.ts'
import { undoesTakenWork } from '../../github/pull/hidden-work.ts'
import type { LivePull } from '../../github/pull/read.ts'
import type { Shown } from '../memory.ts'
import type { Pass, PullRead } from './pass.ts'

const MAX_HEADS = 100
const MAX_COMMITS = 200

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
  if (hidesUndoing(pass.facts, heads) || !pass.related.containsOther) return

  for (const { sha, on } of shown.heads) {
    if (on === baseTip || !heads.covers(sha)) continue
    if (!(await undoesTakenWork(pass, sha, on, baseTip))) continue
    const at = Math.max(pass.services.now(), heads.current.at)
    pass.addFacts({ kind: 'undoing', key: `undoing:${sha}:${at}`, at, sha })
    return
  }
}

/** A change of base ends the earlier reviews, so what they were shown is forgotten. */
function withCurrentHead(earlier: Shown | undefined, live: LivePull, since: number): Shown {
  const shown = earlier?.since === since ? earlier : { since, heads: [], commits: [] }
  const { head: sha } = live.pull
  if (live.commits.length < 2 || shown.heads.some((head) => head.sha === sha)) return shown
  return {
    since,
    heads: [...shown.heads, { sha, on: live.baseCommit }].slice(-MAX_HEADS),
    commits: [...new Set([...shown.commits, ...live.commits])].slice(-MAX_COMMITS),
  }
}
