// Just enough Git. A commit has a tree and carries its own changes, and a diff is the sum of the
// changes that one side lacks.
import { createHash } from 'node:crypto'
import { nextId } from './hub.ts'
import { changesBetween, treeId } from './trees.ts'
import type { Account, Change, Commit, Hub, PullState, RepoState, Tree } from './types.ts'

export const NO_COMMIT = '0'.repeat(40)

export const sha1 = (text: string) => createHash('sha1').update(text).digest('hex')

export const blobOid = (text: string) => sha1(`blob ${Buffer.byteLength(text)}\0${text}`)

type NewCommit = Pick<Commit, 'parents' | 'message'> & { author: Account } & Partial<Commit>

function applied(before: Tree | undefined, changes: Change[] = []) {
  const tree = new Map(before)
  for (const change of changes) {
    if (change.previousPath) tree.delete(change.previousPath)
    if (change.status === 'removed') tree.delete(change.path)
    else tree.set(change.path, change.text)
  }
  return tree
}

/** Without a `tree`, the commit has its first parent's, with `changes` applied. */
export function addCommit(hub: Hub, fields: NewCommit): Commit {
  const tree = fields.tree ?? applied(fields.parents[0]?.tree, fields.changes)
  const commit: Commit = {
    sha: fields.sha ?? sha1(`commit ${nextId(hub)}`),
    parents: fields.parents,
    changes: fields.changes ?? [],
    tree,
    message: fields.message,
    author: fields.author,
    committer: fields.committer ?? fields.author,
    date: fields.date ?? hub.host.now(),
    verified: fields.verified ?? false,
  }
  hub.commits.set(commit.sha, commit)
  return commit
}

/** The commit and its ancestors, parents before children, leaving out `known`. */
function ancestry(commit: Commit, known = new Set<Commit>(), into = new Set<Commit>()) {
  if (known.has(commit) || into.has(commit)) return into
  for (const parent of commit.parents) ancestry(parent, known, into)
  return into.add(commit)
}

export const contains = (commit: Commit, ancestor: Commit) => ancestry(commit).has(ancestor)

/** `git log base..head`, oldest first. */
export const between = (base: Commit, head: Commit) => [...ancestry(head, ancestry(base))]

export function mergeBase(base: Commit, head: Commit) {
  const ofHead = ancestry(head)
  return [...ancestry(base)].findLast((commit) => ofHead.has(commit)) ?? base
}

/**
 * `git diff base...head`. With `byTrees`, the trees say which files changed, as in Git. That matters once
 * a squash has brought some of the branch's commits to the base under another id.
 */
export function diff(base: Commit, head: Commit, byTrees = false): Change[] {
  const summed = sumOfChanges(base, head)
  if (!byTrees) return summed
  const renamed = summed.flatMap(({ previousPath }) => previousPath ?? [])
  return changesBetween(mergeBase(base, head).tree, head.tree).flatMap((real) => {
    if (real.status === 'removed' && renamed.includes(real.path)) return []
    const same = ({ path, status }: Change) =>
      path === real.path && [real.status, 'renamed'].includes(status)
    return summed.find(same) ?? real
  })
}

function sumOfChanges(base: Commit, head: Commit): Change[] {
  const total = new Map<string, Change>()
  for (const change of between(base, head).flatMap((commit) => commit.changes)) {
    const earlier = total.get(change.previousPath ?? change.path)
    if (!earlier) {
      total.set(change.path, change)
      continue
    }
    total.delete(earlier.path)
    if (earlier.status === 'added' && change.status === 'removed') continue
    const keepsStatus = earlier.status === 'added' || change.status === 'modified'
    total.set(change.path, {
      ...change,
      status: keepsStatus && earlier.status !== 'removed' ? earlier.status : change.status,
      previousPath: keepsStatus ? earlier.previousPath : change.previousPath,
      additions: earlier.additions + change.additions,
      deletions: earlier.deletions + change.deletions,
    })
  }
  return [...total.values()].sort((a, b) => (a.path < b.path ? -1 : 1))
}

export function patch({ text, additions, deletions }: Change) {
  const added = text.split('\n').filter(Boolean)
  return [`@@ -1,${deletions} +1,${additions} @@`, ...added.map((line) => `+${line}`)].join('\n')
}

/** The `index` line moves when the base changed the same file, though the hunks do not. */
export function diffText(base: Commit, head: Commit, byTrees = false) {
  const before = mergeBase(base, head).tree
  const section = (change: Change) => {
    const from = change.previousPath ?? change.path
    const oids = [before.get(from) ?? '', change.text].map((text) => blobOid(text).slice(0, 7))
    const header = `diff --git a/${from} b/${change.path}\nindex ${oids.join('..')} 100644`
    return `${header}\n--- a/${from}\n+++ b/${change.path}\n${patch(change)}\n`
  }
  return diff(base, head, byTrees).map(section).join('')
}

export const findTree = (hub: Hub, id: string) =>
  [...hub.commits.values()].findLast(({ tree }) => treeId(tree) === id)?.tree

export function resolveRef(hub: Hub, repo: RepoState, ref: string): Commit | undefined {
  const branch = ref === 'HEAD' ? repo.defaultBranch : ref.replace(/^(refs\/)?heads\//, '')
  const number = Number(ref.match(/^(?:refs\/)?pull\/(\d+)\/head$/)?.[1])
  if (number) return repo.pulls.find((pull) => pull.number === number)?.head
  return repo.branches.get(branch) ?? hub.commits.get(ref)
}

export const baseTip = (pull: PullState) => pull.repo.branches.get(pull.base) ?? pull.baseCommit

export const pullDiff = (pull: PullState) =>
  diff(pull.baseCommit, pull.head, pull.repo.quirks.conflicts)

export const pullCommits = (pull: PullState) => between(pull.baseCommit, pull.head)

export const sum = (changes: Change[], key: 'additions' | 'deletions') =>
  changes.reduce((total, change) => total + change[key], 0)

/** `git log`: newest first, with the commits that merges brought in. */
export const log = (commit: Commit) =>
  [...ancestry(commit)].reverse().sort((a, b) => b.date - a.date)

/** `git log --first-parent`, newest first. */
export function firstParents(commit: Commit) {
  const line = []
  for (let at: Commit | undefined = commit; at; at = at.parents[0]) line.push(at)
  return line
}
