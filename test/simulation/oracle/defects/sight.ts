// Whether what landed is what a reviewer was shown, and what its author meant. This goes by lines of
// code, each of which is unique in the world, and knows nothing of heads or of comparisons.
import { CODEX, type Pull } from '../../../github/index.ts'
import { baseTip, between, mergeBase } from '../../../github/state/git.ts'
import { changedPaths } from '../../../github/state/trees.ts'
import type { Commit, Tree } from '../../../github/state/types.ts'
import { LONG_LIVED } from '../../defects/history.ts'
import type { DefectsStage } from '../../defects/stage.ts'

/** What a pull request showed to a reviewer, and where it was going. */
export interface Sight {
  by: string
  pull: Pull
  edits: string[]
  trunk: string
}

const linesOf = (tree: Tree, path: string) => tree.get(path)?.split('\n').filter(Boolean) ?? []

function editsBetween(before: Tree, after: Tree) {
  return changedPaths(before, after).flatMap((path) => {
    const [old, now] = [linesOf(before, path), linesOf(after, path)]
    return [
      ...old.filter((line) => !now.includes(line)).map((line) => `${path} -${line}`),
      ...now.filter((line) => !old.includes(line)).map((line) => `${path} +${line}`),
    ]
  })
}

function trunkOf({ repo, state }: Pull) {
  let { base } = state
  for (const _ of repo.pulls) {
    if (LONG_LIVED.includes(base)) break
    base = repo.pulls.findLast(({ branch }) => branch === base)?.state.base ?? base
  }
  return base
}

export function sightOf(pull: Pull, by: string): Sight {
  const { head } = pull.state
  const edits = editsBetween(mergeBase(baseTip(pull.state), head).tree, head.tree)
  return { by, pull, edits, trunk: trunkOf(pull) }
}

/** Why no review was of what landed, or undefined if one was. An owner's button stands for a review. */
export function unseen(stage: DefectsStage, pull: Pull, before: Commit, after: Commit) {
  const { team, bot } = stage.history.setup.policy
  if (stage.pages.presses.some((press) => press.pull === pull && press.button === 'approve'))
    return undefined
  const { head } = pull.state
  // Without that quirk, a merge overwrites where Git would conflict, so only the head's own edits count.
  const landed = pull.repo.quirks.conflicts
    ? editsBetween(before.tree, after.tree)
    : editsBetween(mergeBase(before, head).tree, head.tree).filter(
        // Removing a line that the base has already lost changes nothing.
        (edit) => !editsBetween(mergeBase(before, head).tree, before.tree).includes(edit),
      )
  const sights = stage.reviews.sights.filter(
    (sight) => sight.pull === pull && sight.trunk === trunkOf(pull),
  )
  const sawAll = (codex: boolean) =>
    sights.some(
      ({ by, edits }) => (by === CODEX) === codex && landed.every((edit) => edits.includes(edit)),
    )
  if (team && !sawAll(false)) return `no person was shown ${landed.join(', ')} for ${trunkOf(pull)}`
  if ((bot || !team) && !sawAll(true))
    return `Codex was not shown ${landed.join(', ')} for ${trunkOf(pull)}`
  return undefined
}

/** A line that a stacked pull request removed when it opened, and that is there after its merge. */
export function restored({ state, heads, hub }: Pull, after: Commit) {
  if (LONG_LIVED.includes(heads[0].base) || !LONG_LIVED.includes(state.base)) return undefined
  const first = hub.commits.get(heads[0].sha)
  const removed = editsBetween(first.parents[0].tree, first.tree)
  const present = editsBetween(after.tree, new Map())
  return removed.find((edit) => present.includes(edit))
}

/** Whether a stacked pull request has no work of its own that it lacked at that head, on its parent's branch. */
export function onlyRestacked({ state, hub }: Pull, then: { sha: string; base: string }) {
  if (LONG_LIVED.includes(then.base)) return false
  const work = (head: Commit) =>
    between(state.baseCommit, head).flatMap(({ parents, changes }) =>
      parents.length > 1 ? [] : [changes],
    )
  // A rebased commit shares its original's `changes`.
  const had = work(hub.commits.get(then.sha))
  return work(state.head).every((changes) => had.includes(changes))
}
