/**
 * Finds out whether a base took up commits of the pull request that stands on it, which changes the diff
 * with no new head. Suppose that a child's first commit mends its parent, and its second undoes that. Its
 * reviewer sees neither. If the parent then takes the first, the child undoes a fix that nobody saw it undo.
 */

import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import { onRefusal } from '../client/errors.ts'
import type { Schema } from '../client/schema.ts'
import { compare, mergeBaseOf, type Reader } from './comparisons.ts'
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

/**
 * Whether the base, in going from `before` to `tip`, took up commits of `head` that the rest undo in part.
 * True too if it cannot be told.
 */
export async function undoesTakenWork(
  reader: Reader,
  head: string,
  before: string,
  tip: string,
): Promise<boolean> {
  const [old, now] = await allFinished([
    mergeBaseOf(reader, before, head),
    mergeBaseOf(reader, tip, head),
  ])
  if (!old || !now) return true
  if (old === now || now === head) return false
  return reader.lookups.get({ key: `undoes:${old}:${now}:${head}`, keep: DAY }, async () => {
    const filesOf = async (from: string, to: string) => (await compare(reader, from, to))?.files
    const [shown, taken, rest] = await allFinished([
      filesOf(old, head),
      filesOf(old, now),
      filesOf(now, head),
    ])
    return !shown || !taken || !rest || rest.some((file) => cancelsOut(file, taken, shown))
  })
}

type File = Schema<'diff-entry'>

/** Two edits of a file cancel out in part if together they change fewer lines than they do apart. */
function cancelsOut(later: File, taken: File[], shown: File[]): boolean {
  const names = [later.filename, later.previous_filename ?? later.filename]
  const earlier = taken.find(({ filename, previous_filename }) =>
    names.some((name) => name === filename || name === previous_filename),
  )
  if (!earlier) return false
  const both = shown.find(({ filename }) => filename === later.filename)
  if (!both?.patch || !earlier.patch || !later.patch || later.status !== 'modified') return true
  const count = (patch: string): number => patch.match(/^[+-]/gm)?.length ?? 0
  return count(both.patch) < count(earlier.patch) + count(later.patch)
}
