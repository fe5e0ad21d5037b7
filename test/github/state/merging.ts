// Merges and rebases of commits. They conflict only in a repository with the quirk `conflicts`.
// Elsewhere, a file that both sides changed takes the text of the side that is merged in.
import { addCommit, baseTip, between, mergeBase } from './git.ts'
import { mergeTrees } from './trees.ts'
import type { Account, Commit, Hub, PullState, RepoState } from './types.ts'

/** The tree of a merge of `theirs` into `ours`, or undefined if they conflict. */
export function mergedTree({ quirks }: RepoState, ours: Commit, theirs: Commit) {
  const ancestor = mergeBase(ours, theirs).tree
  const { tree, conflicts } = mergeTrees(ancestor, ours.tree, theirs.tree, quirks.conflicts)
  return quirks.conflicts && conflicts.length > 0 ? undefined : tree
}

export const treesConflict = (pull: PullState) =>
  pull.repo.quirks.conflicts && !mergedTree(pull.repo, baseTip(pull), pull.head)

export const hasConflict = (pull: PullState) => pull.conflict || treesConflict(pull)

/**
 * Copies the commits of `base..head` onto `onto`, as a rebase does. `tip` resolves each conflict in
 * favour of the copied commit.
 */
export function replay(
  hub: Hub,
  { quirks }: RepoState,
  { base, head, onto }: Record<'base' | 'head' | 'onto', Commit>,
  committer: Account,
) {
  // Git leaves out a commit whose patch is already there. A copy shares its original's `changes`.
  const applied = new Set(quirks.conflicts ? between(base, onto).map((c) => c.changes) : [])
  let tip = onto
  let conflicted = false
  for (const { changes, message, author, parents, tree: theirs } of between(base, head)) {
    if (parents.length > 1 || applied.has(changes)) continue
    const ancestor = parents[0]?.tree ?? new Map()
    const { tree, conflicts } = mergeTrees(ancestor, tip.tree, theirs, quirks.conflicts)
    conflicted ||= quirks.conflicts && conflicts.length > 0
    tip = addCommit(hub, { parents: [tip], changes, tree, message, author, committer })
  }
  return { tip, conflicted }
}
