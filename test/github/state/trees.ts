// A tree is every file of a commit, as a map from path to text.
import { createHash } from 'node:crypto'
import { mergeLines } from './lines.ts'
import type { Change, Tree } from './types.ts'

const ids = new WeakMap<Tree, string>()

/** Two trees have the same id exactly when they have the same contents. */
export function treeId(tree: Tree) {
  let id = ids.get(tree)
  if (!id) {
    const entries = [...tree].sort(([a], [b]) => (a < b ? -1 : 1))
    id = createHash('sha1').update(JSON.stringify(entries)).digest('hex')
    ids.set(tree, id)
  }
  return id
}

export const changedPaths = (before: Tree, after: Tree) =>
  [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()

export const lineCount = (text = '') => text.split('\n').filter(Boolean).length

export const changesBetween = (before: Tree, after: Tree): Change[] =>
  changedPaths(before, after).map((path) => {
    const kept = before.has(path) ? 'modified' : 'added'
    return {
      path,
      status: after.has(path) ? kept : 'removed',
      additions: lineCount(after.get(path)),
      deletions: lineCount(before.get(path)),
      text: after.get(path) ?? '',
    }
  })

/** A three-way merge. Where the two sides conflict, `tree` has their file and `conflicts` its path. */
export function mergeTrees(ancestor: Tree, ours: Tree, theirs: Tree, byLine: boolean) {
  const tree = new Map(ours)
  const conflicts: string[] = []
  for (const path of changedPaths(ancestor, theirs)) {
    const [old, our, their] = [ancestor.get(path), ours.get(path), theirs.get(path)]
    let text = their
    if (our !== old && our !== their) {
      const edited = byLine && old !== undefined && our !== undefined && their !== undefined
      const merged = edited ? mergeLines(old, our, their) : undefined
      if (merged === undefined) conflicts.push(path)
      text = merged ?? their
    }
    if (text === undefined) tree.delete(path)
    else tree.set(path, text)
  }
  return { tree, conflicts }
}

/** What a folder holds: each file's text, and each folder's own tree. */
export function listFolder(tree: Tree, folder: string) {
  const prefix = folder && `${folder.replace(/\/$/, '')}/`
  const entries = new Map<string, string | Tree>()
  for (const [path, text] of tree) {
    if (!path.startsWith(prefix)) continue
    const [name = '', ...rest] = path.slice(prefix.length).split('/')
    const inner = (entries.get(name) as Tree | undefined) ?? new Map()
    entries.set(name, rest.length > 0 ? inner.set(rest.join('/'), text) : text)
  }
  return [...entries]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, content]) => ({ name, path: prefix + name, content }))
}
