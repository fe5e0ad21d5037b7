/** Asks GitHub, as one caller, about many repositories, at a hundred to the request. */

import type { GitHub } from '../github/client/client.ts'
import { GitHubError, isRefusal } from '../github/client/errors.ts'
import type { Address } from '../store/repos.ts'
import { chunks } from '../util/lists.ts'
import type { RepoAccess } from './access.ts'
import { refuse } from './context.ts'

type Named = Pick<Address, 'id' | 'owner' | 'name'>

interface Answer<T> {
  data?: Record<string, (T & { databaseId: number }) | null>
  errors?: { type?: string; path?: unknown[] }[]
}

/** A fine-grained token can be allowed a repository's metadata and none of its pull requests. */
const SOME_PULL = 'pullRequests(first: 1) { nodes { number } }'

const ACCESS: Record<string, RepoAccess> = { ADMIN: 'admin', MAINTAIN: 'write', WRITE: 'write' }

/** GitHub is asked even about no repository, so that a rejected token never gets an empty list. */
export async function readableAmong<T extends Named>(
  github: GitHub,
  all: T[],
): Promise<(T & { access: RepoAccess })[]> {
  type Permitted = { viewerPermission: string | null }
  const asked = (all.length > 0 ? chunks(all, 100) : [all]).map((some) =>
    askAbout<Permitted>(github, 'Readable', some, `viewerPermission ${SOME_PULL}`),
  )
  const answers = (await Promise.all(asked)).flat()
  return all.flatMap((repo, i) => {
    const answer = answers[i]
    return answer ? { ...repo, access: ACCESS[answer.viewerPermission ?? ''] ?? 'read' } : []
  })
}

/** The GraphQL `fields` of each repository, or null where the caller cannot read them. */
export async function askAbout<T>(
  github: GitHub,
  operation: string,
  some: Named[],
  fields: string,
): Promise<(T | null)[]> {
  const aliases = some.map(
    ({ owner, name }, i) =>
      `r${i}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { databaseId ${fields} }`,
  )
  const url = `${github.connection.apiUrl.replace(/\/v3$/, '')}/graphql`
  const query = `query ${operation} { __typename ${aliases.join('\n')} }`
  const { text } = await github.text(`POST ${url}`, { query }, 'GraphQL').catch((error) => {
    if (isRefusal(error, 401)) refuse(401, 'The token is not API_TOKEN, and GitHub rejects it.')
    throw error
  })
  const { data, errors = [] } = JSON.parse(text) as Answer<T>
  // Any other error would make a repository that needs attention look like one that is hidden.
  // GitHub's own words are left out, since they may name a repository that the caller cannot see.
  if (!data || errors.some(({ type }) => type !== 'NOT_FOUND' && type !== 'FORBIDDEN'))
    throw new GitHubError('GraphQL', 502, 'it could not say which repositories you can read')
  const refused = new Set(errors.map(({ path }) => path?.[0]))
  return some.map(({ id }, i) => {
    const answer = data[`r${i}`]
    // By id: a name can pass to another repository.
    return answer?.databaseId === id && !refused.has(`r${i}`) ? answer : null
  })
}
