/** Makes up for two ways in which GitHub may hold back whether a pull request can merge. */

import type { GitHub, RepoName } from '../../github/client/client.ts'
import { GitHubError } from '../../github/client/errors.ts'
import { askForMergeability, type LivePull } from '../../github/pull/read.ts'
import { DAY } from '../../util/time.ts'
import type { Memory, PendingWake } from '../memory.ts'

/** What these steps need of a pass. */
interface Pass {
  memory: Memory
  context: { pendingWake: PendingWake | undefined }
  github: GitHub
  name: RepoName
}

/**
 * GitHub may report BLOCKED in place of BEHIND, and Clearhead's own red check causes BLOCKED. If a
 * branch stopped being behind whenever the check turned red, the check would flip for ever. So a
 * head stays behind until GitHub says otherwise. In case the rule was lifted, a re-run of the check
 * or a day's time lets the check turn green once more.
 */
export function keepBehind({ memory, github, context }: Pass, live: LivePull): LivePull {
  const { pull, blocked } = live
  const subject = subjectOf(live)
  const now = github.connection.now()
  if (pull.mergeable === 'behind') memory.behind = { subject, until: now + DAY }
  if (pull.mergeable !== 'yes' || !memory.behind) return live
  const { behind } = memory
  if (blocked && behind.subject === subject && now < behind.until && !context.pendingWake?.retry)
    return { ...live, pull: { ...pull, mergeable: 'behind' } }
  memory.behind = undefined
  return live
}

/** Whether GitHub's last answer about this head was that it must be updated. */
export function wasBehind({ behind }: Memory, live: LivePull): boolean {
  return behind?.subject === subjectOf(live)
}

function subjectOf({ pull }: LivePull): string {
  return `${pull.head}:${pull.base}`
}

/** Costs a request only from the third pass in a row that finds mergeability unknown. */
export async function promptMergeability(pass: Pass, { live }: { live: LivePull }): Promise<void> {
  const { state, mergeable, queue } = live.pull
  if (state !== 'open' || mergeable !== 'unknown' || queue === 'entered') return
  if (pass.memory.lags < 2 || pass.github.budget.left < 1) return
  await askForMergeability(pass.github, pass.name, live.pull.number).catch((error: unknown) => {
    // The next pass asks again.
    if (!(error instanceof GitHubError) || error.retryAt) throw error
  })
}
