/** Which of many repositories a person can read, at a hundred to the request. */

import type { Address } from '../../../db/repos.ts'
import type { GitHub } from '../../../github/client/client.ts'
import { GitHubError } from '../../../github/client/errors.ts'
import { chunks } from '../../../util/chunks.ts'

type Named = Pick<Address, 'id' | 'owner' | 'name'>

interface Answer {
  data?: Record<string, { databaseId: number } | null>
  errors?: { type?: string; message: string }[]
}

export async function readableAmong<T extends Named>(github: GitHub, all: T[]): Promise<T[]> {
  return (await Promise.all(chunks(all, 100).map((some) => ask(github, some)))).flat()
}

async function ask<T extends Named>(github: GitHub, some: T[]): Promise<T[]> {
  const fields = some.map(
    ({ owner, name }, i) =>
      `r${i}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { databaseId }`,
  )
  const url = `${github.connection.apiUrl.replace(/\/v3$/, '')}/graphql`
  const query = `query Readable { ${fields.join('\n')} }`
  const { text } = await github.text(`POST ${url}`, { query }, 'GraphQL')
  const { data, errors = [] } = JSON.parse(text) as Answer
  // Any other error would make a repository that needs attention look like one that is hidden.
  // GitHub's own words are left out, since they may name a repository that this person cannot see.
  if (!data || errors.some(({ type }) => type !== 'NOT_FOUND' && type !== 'FORBIDDEN'))
    throw new GitHubError('GraphQL', 502, 'it could not say which repositories you can read')
  // By id: a name can pass to another repository.
  return some.filter(({ id }, i) => data[`r${i}`]?.databaseId === id)
}
