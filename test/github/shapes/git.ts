import { blobOid } from '../state/git.ts'
import { treeId } from '../state/trees.ts'
import type { Commit, RepoState, Tree } from '../state/types.ts'
import { apiUrl, commitJson } from './repos.ts'

export const refJson = (repo: RepoState, branch: string, { sha }: Commit) => ({
  ref: `refs/heads/${branch}`,
  node_id: `REF_${branch}`,
  url: `${apiUrl(repo)}/git/refs/heads/${branch}`,
  object: { type: 'commit', sha, url: `${apiUrl(repo)}/git/commits/${sha}` },
})

export function gitCommitJson(repo: RepoState, commit: Commit) {
  const { sha, node_id, html_url, parents, commit: inner } = commitJson(repo, commit)
  const { comment_count: _, ...rest } = inner
  return { sha, node_id, html_url, parents, ...rest }
}

/** A file or a folder, as `GET contents` lists it. */
export function entryJson(repo: RepoState, path: string, content: string | Tree) {
  const url = `${apiUrl(repo)}/contents/${encodeURI(path)}`
  const isFile = typeof content === 'string'
  return {
    type: isFile ? 'file' : 'dir',
    name: path.split('/').at(-1),
    path,
    sha: isFile ? blobOid(content) : treeId(content),
    size: isFile ? Buffer.byteLength(content) : 0,
    url,
    git_url: null,
    html_url: null,
    download_url: null,
    _links: { self: url, git: null, html: null },
  }
}
