/** Lists the open and lately merged pull requests of several repositories in one query. */

import { and, between, eq, inArray } from 'drizzle-orm'
import type { GitHub } from '../../github/client/client.ts'
import type { Page } from '../../github/client/graphql.ts'
import {
  FINGERPRINT_CONNECTIONS,
  FINGERPRINT_FIELDS,
  fingerprintOf,
  type RawFingerprint,
} from '../../github/pull/fingerprint.ts'
import { policyFields, type RawPolicy } from '../../github/repo/policy-query.ts'
import { among, type Db } from '../../store/db.ts'
import { OPEN } from '../../store/pulls.ts'
import type { Repo } from '../../store/repos.ts'
import { pulls } from '../../store/schema.ts'

interface Wanted {
  owner: string
  name: string
  /** How many open pull requests to list. */
  size: number
  after: string | null
}

interface Listing extends RawPolicy {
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

// Compares listed pull requests with what is stored.

export interface ListedPage {
  repo: Repo
  listing: Listing
  /** The highest number on the earlier pages. */
  above: number
}

/** For each page, the pull requests that are new, changed, merged or closed. It takes one round trip. */
export async function findChanged(db: Db, pages: ListedPage[]): Promise<number[][]> {
  const { number, state, headSha, updatedAt, watched } = pulls
  const [first, ...rest] = pages.flatMap((page) => {
    const mine = eq(pulls.repoId, page.repo.id)
    const rows = () => db.select({ number, state, headSha, updatedAt, watched }).from(pulls)
    const landed = among(landedOn(page))
    const range = between(number, page.above + 1, upTo(page))
    return [
      rows().where(and(inArray(state, OPEN), mine, range)),
      rows().where(and(mine, inArray(number, landed))),
    ]
  })
  const results = first ? await db.batch([first, ...rest]) : []
  return pages.map((page, i) => {
    const open = new Map(results[2 * i]?.map((row) => [row.number, row]))
    const merged = results[2 * i + 1]?.flatMap((row) => (row.state === 'merged' ? row.number : []))
    const changed = page.listing.open.nodes.filter((listed) => {
      const row = open.get(listed.number)
      open.delete(listed.number)
      return (
        row?.headSha !== listed.headRefOid ||
        row.updatedAt !== Date.parse(listed.updatedAt) ||
        (row.watched && row.watched.fingerprint !== fingerprintOf(listed).digest)
      )
    })
    // What is left of `open` is stored as open, and GitHub no longer lists it.
    const unrecorded = landedOn(page).filter((one) => !merged?.includes(one))
    return [...new Set([...changed.map((one) => one.number), ...open.keys(), ...unrecorded])]
  })
}

/** The highest number that this page speaks for. */
export function upTo({ listing: { open }, above }: ListedPage): number {
  if (!open.pageInfo.hasNextPage) return 2 ** 31
  return Math.max(above, ...open.nodes.map(({ number }) => number))
}

function landedOn({ repo, listing }: ListedPage): number[] {
  return (listing.merged?.nodes ?? []).flatMap(({ number, mergedAt }) =>
    Date.parse(mergedAt) + 1000 > repo.knownSince ? number : [],
  )
}
