/** Asks about many repositories as one person, at a hundred to the request. */

import type { Address } from '../../../db/repos.ts'
import type { GitHub } from '../../../github/client/client.ts'
import { GitHubError } from '../../../github/client/errors.ts'
import { chunks } from '../../../util/chunks.ts'

type Named = Pick<Address, 'id' | 'owner' | 'name'>

interface Answer<T> {
  data?: Record<string, (T & { databaseId: number }) | null>
  errors?: { type?: string; message: string; path?: unknown[] }[]
}

export async function readableAmong<T extends Named>(github: GitHub, all: T[]): Promise<T[]> {
  const asked = chunks(all, 100).map((some) => askAbout(github, 'Readable', some, ''))
  const answers = (await Promise.all(asked)).flat()
  return all.filter((_, i) => answers[i])
}

/** The GraphQL `fields` of each repository, or null where the person cannot read them. */
export async function askAbout<T>(
  github: GitHub,
  operation: string,
  some: Named[],
  fields: string,
): Promise<(T | null)[]> {
  if (some.length === 0) return []
  const aliases = some.map(
    ({ owner, name }, i) =>
      `r${i}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { databaseId ${fields} }`,
  )
  const url = `${github.connection.apiUrl.replace(/\/v3$/, '')}/graphql`
  const query = `query ${operation} { ${aliases.join('\n')} }`
  const { text } = await github.text(`POST ${url}`, { query }, 'GraphQL')
  const { data, errors = [] } = JSON.parse(text) as Answer<T>
  // Any other error would make a repository that needs attention look like one that is hidden.
  // GitHub's own words are left out, since they may name a repository that this person cannot see.
  if (!data || errors.some(({ type }) => type !== 'NOT_FOUND' && type !== 'FORBIDDEN'))
    throw new GitHubError('GraphQL', 502, 'it could not say which repositories you can read')
  const refused = new Set(errors.map(({ path }) => path?.[0]))
  return some.map(({ id }, i) => {
    const answer = data[`r${i}`]
    // By id: a name can pass to another repository.
    return answer?.databaseId === id && !refused.has(`r${i}`) ? answer : null
  })
}
