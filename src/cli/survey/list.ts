/** Lists the pull requests that a command goes through. */

import type { GitHub, RepoName } from '../../github/client/client.ts'
import { isRefusal } from '../../github/client/errors.ts'
import { eachPage, PAGE, type Page } from '../../github/client/graphql.ts'
import { MAX_PULLS } from '../terminal/arguments.ts'

const QUERY = `query PullNumbers($owner: String!, $repo: String!, $state: PullRequestState!, $order: IssueOrderField!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: [$state], first: 100, after: $after, orderBy: { field: $order, direction: DESC }) {
      totalCount ${PAGE} nodes { number updatedAt mergedAt }
    }
  }
}`

interface Listed {
  number: number
  updatedAt: string
  mergedAt: string | null
}

/** Newest first. */
export async function listOpen(github: GitHub, name: RepoName): Promise<number[]> {
  const numbers = new Set<number>()
  for await (const { nodes, totalCount = 0 } of pages(github, name, 'OPEN', 'CREATED_AT')) {
    if (totalCount > MAX_PULLS) {
      throw new Error(
        `${name.owner}/${name.repo} has ${totalCount} open pull requests, and at most ${MAX_PULLS} can be read in one run. Use "clearhead explain" for single ones.`,
      )
    }
    for (const { number } of nodes) numbers.add(number)
  }
  return [...numbers]
}

/** The latest merge first. GitHub cannot sort by merge, but no merge is later than its last update. */
export async function listMerged(github: GitHub, name: RepoName, last: number): Promise<number[]> {
  const mergedAt = new Map<number, number>()
  for await (const { nodes } of pages(github, name, 'MERGED', 'UPDATED_AT')) {
    for (const one of nodes) mergedAt.set(one.number, Date.parse(one.mergedAt ?? one.updatedAt))
    const reached = Date.parse(nodes.at(-1)?.updatedAt ?? '')
    if ([...mergedAt.values()].filter((at) => at >= reached).length >= last) break
  }
  return [...mergedAt]
    .sort(([a, aAt], [b, bAt]) => bAt - aAt || b - a)
    .slice(0, last)
    .map(([number]) => number)
}

function pages(
  github: GitHub,
  { owner, repo }: RepoName,
  state: 'OPEN' | 'MERGED',
  order: 'CREATED_AT' | 'UPDATED_AT',
): AsyncGenerator<Page<Listed>> {
  type Answer = { repository: { pullRequests: Page<Listed> } }
  return eachPage(async (after) => {
    const { repository } = await github
      .graphql<Answer>(QUERY, { owner, repo, state, order, after })
      .catch((error: unknown) => {
        if (!isRefusal(error, 404)) throw error
        throw new Error(
          `${owner}/${repo} is not a repository that this token can see. Check its spelling, and that the token may read it.`,
        )
      })
    return repository.pullRequests
  })
}
