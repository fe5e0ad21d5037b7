/**
 * Finds the pushes that reached the default branch without a pull request. Only GitHub's activity
 * list shows them.
 */

import type { Address } from '../db/repos.ts'
import type { GitHub } from '../github/client/client.ts'
import { GitHubError } from '../github/client/errors.ts'
import { type Activity, slim } from '../github/pull/history.ts'
import { iso } from '../text/words.ts'

export interface DirectPush {
  branch: string
  sha: string
  before: string
  by: string
  at: string
  forced: boolean
}

/** The most pages that are read for each kind of push. */
const MAX_PAGES = 3

/** Newest first. `whole` is false if there are more than it reads. */
export async function readDirectPushes(
  github: GitHub,
  { id, owner, name: repo }: Address,
  since: number,
): Promise<{ pushes: DirectPush[]; whole: boolean }> {
  const route = 'GET /repos/{owner}/{repo}'
  const shown = await github.rest<{ id: number; default_branch: string }>(route, { owner, repo })
  if (shown.id !== id) throw new GitHubError(route, 404, `${owner}/${repo} is another repository`)
  const branch = shown.default_branch
  // GitHub's times have whole seconds.
  const recent = ({ timestamp }: Activity): boolean => Date.parse(timestamp) + 1000 > since

  const entries: Activity[] = []
  let whole = true
  // Asked for by kind, so that a busy branch's merges do not fill the pages.
  for (const activity_type of ['push', 'force_push']) {
    const params = { owner, repo, ref: `refs/heads/${branch}`, activity_type }
    const found = await github.pages<Activity>(`${route}/activity`, params, {
      most: MAX_PAGES,
      enough: (entry) => !recent(entry),
    })
    entries.push(...found.items.filter(recent))
    whole &&= found.whole
  }
  const pushes = entries
    .sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp) || b.id - a.id)
    .map(({ after, before, actor, timestamp, activity_type }) => ({
      branch,
      sha: after,
      before,
      by: slim(actor).login,
      at: iso(Date.parse(timestamp)),
      forced: activity_type === 'force_push',
    }))
  return { pushes, whole }
}
