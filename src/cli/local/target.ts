import type { RepoName } from '../../github/client/client.ts'
import type { Schema } from '../../github/client/schema.ts'
import type { Place } from '../terminal/io.ts'
import { currentBranch, type GitConfig, gitConfig, pushBranch, pushRemote } from './git.ts'

export interface Pull extends Repo {
  number: number
}

const PULL_URL = /^https?:\/\/[^/]+\/([\w-]+)\/([\w.-]+)\/pull\/(\d+)(?:[/?#]|$)/
const SHORTHAND = /^([\w-]+)\/([\w.-]+)#(\d+)$/

/** `selector` is a number, a URL, `owner/repo#number` or `[owner:]branch`; else the current branch. */
export async function resolvePull(place: Place, selector?: string, flag?: string): Promise<Pull> {
  if (!selector) return pullOfCurrentBranch(place, await resolveRepo(place, flag))

  const [, owner, repo, number] = PULL_URL.exec(selector) ?? SHORTHAND.exec(selector) ?? []
  if (owner && repo) return { owner, repo, number: Number(number) }
  if (selector.includes('://')) throw new Error(`${selector} is not a pull request's URL.`)

  const base = await resolveRepo(place, flag)
  if (/^#?\d+$/.test(selector)) return { ...base, number: Number(selector.replace('#', '')) }
  return pullOfHead(place, base, selector.includes(':') ? selector : `${base.owner}:${selector}`)
}

async function pullOfCurrentBranch(place: Place, base: Repo): Promise<Pull> {
  const [branch, config] = await Promise.all([currentBranch(place), gitConfig(place)])
  if (!branch) throw new Error('No branch is checked out here. Name the pull request.')

  // `gh pr checkout` leaves this behind for a fork that we cannot push to.
  const number = /^refs\/pull\/(\d+)\/head$/.exec(config.get(`branch.${branch}.merge`) ?? '')?.[1]
  if (number) return { ...base, number: Number(number) }

  const { owner } = repoOfRemote(config, pushRemote(config, branch)) ?? base
  return pullOfHead(place, base, `${owner}:${pushBranch(config, branch)}`)
}

async function pullOfHead(place: Place, base: Repo, head: string): Promise<Pull> {
  const { connectGitHub } = await import('./github.ts')
  const github = await connectGitHub(place)
  const data = await github.rest<Schema<'pull-request-simple'>[]>(
    'GET /repos/{owner}/{repo}/pulls',
    {
      ...base,
      head,
      state: 'all',
      per_page: 100,
    },
  )
  const open = data.filter((pull) => pull.state === 'open')
  if (open.length > 1) {
    const numbers = open.map((pull) => `#${pull.number}`).join(', ')
    throw new Error(`${head} has several open pull requests (${numbers}). Name one.`)
  }
  const pull = open[0] ?? data[0]
  if (!pull) throw new Error(`${base.owner}/${base.repo} has no pull request from ${head}.`)
  return { ...base, number: pull.number }
}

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
