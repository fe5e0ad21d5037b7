/** Lists the open and lately merged pull requests of several repositories in one query. */
import type { GitHub } from '../../github/client/client.ts'
import type { Page } from '../../github/client/graphql.ts'
import {
  FINGERPRINT_CONNECTIONS,
  FINGERPRINT_FIELDS,
  type RawFingerprint,
} from '../../github/pull/fingerprint.ts'
import { policyFields, type RawPolicy } from '../../github/repo/policy-query.ts'

export interface Wanted {
  owner: string
  name: string
  /** How many open pull requests to list. */
  size: number
  after: string | null
}

export interface Listing extends RawPolicy {
  databaseId: number
  open: Page<RawFingerprint & { number: number; updatedAt: string; headRefOid: string }>
  /** Only beside the first page. */
  merged?: { nodes: { number: number; mergedAt: string }[] }
}

/** A repository that the App can no longer read gives null, and spoils no other. */
export async function readListings(github: GitHub, wanted: Wanted[]): Promise<(Listing | null)[]> {
  const tags = wanted.map((_, i) => (i === 0 ? '' : String(i)))
  const variables = wanted.flatMap(({ owner, name: repo, size, after }, i) =>
    Object.entries({ owner, repo, size, after, first: !after }).map(([key, value]) => [
      `${key}${tags[i]}`,
      value,
    ]),
  )
  const answer = await github.graphql<Record<string, Listing | null>>(
    queryFor(tags),
    Object.fromEntries(variables),
    wanted[1]
      ? tags.flatMap((tag) =>
          ['NOT_FOUND', 'FORBIDDEN'].map((type) => ({ field: `r${tag}`, type })),
        )
      : [],
  )
  return tags.map((tag) => answer[`r${tag}`] ?? null)
}

/** GitHub charges a point for every hundred lists that a query may have to fetch. */
export function pointsOf(wanted: Wanted[]): number {
  const lists = wanted.reduce((sum, { size }) => sum + 2 + size * FINGERPRINT_CONNECTIONS, 0)
  return Math.max(1, Math.round(lists / 100))
}

function queryFor(tags: string[]): string {
  const variables = tags.map(
    (t) =>
      `$owner${t}: String!, $repo${t}: String!, $size${t}: Int!, $after${t}: String, $first${t}: Boolean!`,
  )
  const repositories = tags.map(
    (t) => `r${t}: repository(owner: $owner${t}, name: $repo${t}) {
      databaseId ...start @include(if: $first${t})
      open: pullRequests(states: OPEN, first: $size${t}, after: $after${t},
        orderBy: { field: CREATED_AT, direction: ASC }) { ...page }
    }`,
  )
  return `query Sweep(${variables.join(', ')}) { ${repositories.join(' ')} }
    fragment page on PullRequestConnection {
      pageInfo { hasNextPage endCursor } nodes { number updatedAt headRefOid ${FINGERPRINT_FIELDS} }
    }
    fragment start on Repository {
      ${policyFields('HEAD')}
      merged: pullRequests(states: MERGED, first: 50, orderBy: { field: UPDATED_AT, direction: DESC }) {
        nodes { number mergedAt }
      }
    }`.replace(/\s+/g, ' ')
}
