// Which commits make the same change, going by the bytes of every file.
import type { Pull } from '../../github/index.ts'
import { baseTip, mergeBase } from '../../github/state/git.ts'

export const policySays = ({ repo }: Pull, words: string) =>
  !!repo.state.branches.get('main')?.tree.get('.github/clearhead.yml')?.includes(words)

function changeOf({ state, hub }: Pull, sha: string) {
  const commit = hub.commits.get(sha) as typeof state.head
  const [before, after] = [mergeBase(baseTip(state), commit).tree, commit.tree]
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort()
  const changed = paths.filter((path) => before.get(path) !== after.get(path))
  return changed.map((path) => JSON.stringify([path, before.get(path), after.get(path)])).join()
}

/** The heads that `same-files` may take for this commit. */
export function sameFilesAs(pull: Pull, sha: string) {
  const change = policySays(pull, 'same-files') && changeOf(pull, sha)
  const shas = change ? pull.heads.map((head) => head.sha) : []
  return shas.filter((other) => changeOf(pull, other) === change).reverse()
}

/** The commit, and those from which Clearhead's own updates made it. */
export function updatedFrom({ hub }: Pull, sha: string) {
  const shas = [sha]
  for (let at = hub.commits.get(sha); at?.author === hub.app.bot && at.parents[1]; ) {
    at = at.parents[0] as typeof at
    shas.push(at.sha)
  }
  return shas
}
