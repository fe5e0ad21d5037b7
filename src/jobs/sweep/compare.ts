/** Compares listed pull requests with what is stored. */
import { and, between, eq, inArray, sql } from 'drizzle-orm'
import type { Db } from '../../db/db.ts'
import { OPEN } from '../../db/pulls.ts'
import type { Repo } from '../../db/repos.ts'
import { pulls } from '../../db/schema.ts'
import { fingerprintOf } from '../../github/pull/fingerprint.ts'
import type { Listing } from './listing.ts'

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
    const landed = sql`(select value from json_each(${JSON.stringify(landedOn(page))}))`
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
