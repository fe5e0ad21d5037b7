/**
 * Finds out whether a base took up commits of the pull request that stands on it, which changes the diff
 * with no new head. Suppose that a child's first commit mends its parent, and its second undoes that. Its
 * reviewer sees neither. If the parent then takes the first, the child undoes a fix that nobody saw it undo.
 */

import { onRefusal } from '../client/errors.ts'
import { mergeBaseOf } from './comparisons.ts'
import type { Activity } from './history.ts'
import type { BranchReader } from './parents.ts'

/** With more pushes to the base than this, the answer is not worked out. */
const MAX_PUSHES = 30

export interface Period {
  branch: string
  from: number
  until: number
  /** Commits that the branch is known to have reached by the end. GitHub's list of pushes can lag. */
  reached: string[]
  /** The pull request's head at a moment of the period. */
  headAt: (at: number) => string
}

interface Tip {
  sha: string
  at: number
}

/** True too if it cannot be told. */
export async function mayHaveTakenWork(reader: BranchReader, period: Period): Promise<boolean> {
  const tips = await tipsDuring(reader, period)
  if (!tips) return true
  for (const [index, { sha, at }] of tips.entries()) {
    const before = tips[index - 1]?.sha
    if (!before || before === sha) continue
    const shared = await mergeBaseOf(reader, sha, period.headAt(at))
    if (!shared) return true
    if (shared !== before && (await mergeBaseOf(reader, shared, before)) !== shared) return true
  }
  return false
}

/** The branch's tip when the period began, and each later one. */
async function tipsDuring(
  { github, name }: BranchReader,
  { branch, from, until, reached }: Period,
): Promise<Tip[] | null> {
  const params = { ...name, ref: `refs/heads/${branch}`, per_page: 100 }
  const newestFirst = await github
    .rest<Activity[]>('GET /repos/{owner}/{repo}/activity', params)
    .catch(onRefusal([], 403, 404))
  const pushes = newestFirst
    .map(({ after, timestamp }) => ({ sha: after, at: Date.parse(timestamp) }))
    .filter(({ sha, at }) => at <= until && !/^0+$/.test(sha))
  const first = pushes.findIndex(({ at }) => at <= from)
  if (first < 0 || first > MAX_PUSHES) return null
  const tips = pushes.slice(0, first + 1).reverse()
  const unlisted = reached.filter((sha) => !tips.some((tip) => tip.sha === sha))
  return [...tips, ...unlisted.map((sha) => ({ sha, at: until }))]
}
