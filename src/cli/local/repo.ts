import type { RepoName } from '../../github/client/client.ts'
import type { Place } from '../terminal/io.ts'
import { type GitConfig, gitConfig } from './git.ts'

export type Repo = RepoName

const REPO =
  /^(?:[a-z+]+:\/\/[^/]+\/|[^/:]+:\/?|\w[\w.-]*\/)?([\w-]+)\/(?!\.\.?\/?$)([\w.-]+?)(?:\.git)?\/?$/

/** Reads `[host/]owner/repo` or a clone URL. The host is dropped: settings alone choose servers. */
export function parseRepo(written: string): Repo | null {
  const [, owner, repo] = REPO.exec(written) ?? []
  return owner && repo ? { owner, repo } : null
}

/** `remote` is a remote's name, or a URL in place of one. */
export const repoOfRemote = (config: GitConfig, remote: string) =>
  parseRepo(config.get(`remote.${remote}.url`) ?? remote)

/** Chooses as gh does: -R, GH_REPO, `gh repo set-default`, then upstream, github and origin. */
export async function resolveRepo(place: Place, flag?: string): Promise<Repo> {
  const named = flag || place.env.GH_REPO
  if (named) {
    const repo = parseRepo(named)
    if (!repo) throw new Error(`"${named}" is not a repository. Write it as owner/repo.`)
    return repo
  }

  const config = await gitConfig(place)
  const preferred = ['upstream', 'github', 'origin'].filter((name) => config.remotes.includes(name))
  const remotes = [...preferred, ...config.remotes]
  const chosen = remotes.map((remote) => {
    const resolved = config.get(`remote.${remote}.gh-resolved`) ?? ''
    return resolved === 'base' ? repoOfRemote(config, remote) : parseRepo(resolved)
  })
  const repo = [...chosen, ...remotes.map((remote) => repoOfRemote(config, remote))].find(Boolean)
  if (!repo) throw new Error('There is no GitHub remote here. Name the repository: -R owner/repo.')
  return repo
}
