/** One page of the open pull requests of many repositories, by whose turn it is. */

import { and, asc, count, desc, eq, inArray, isNotNull, type SQL, sql } from 'drizzle-orm'
import type { Status } from '../../../core/decision.ts'
import type { Actor } from '../../../core/gates/gate.ts'
import type { State } from '../../../core/inputs/snapshot.ts'
import type { Db } from '../../../store/db.ts'
import { ACTOR, ACTOR_SINCE } from '../../../store/decode.ts'
import { OPEN } from '../../../store/pulls.ts'
import { pulls, repos } from '../../../store/schema.ts'
import { excerpt } from '../../../text/quote.ts'
import { list } from '../../../text/words.ts'

export interface InboxRow {
  owner: string
  name: string
  actor: Actor
  /** When this turn began. */
  since: number
  status: Status
}

export interface Inbox {
  rows: InboxRow[]
  /** How many match in each turn, whichever turn is chosen. */
  counts: Record<Actor, number>
  /** How many match in the chosen turn, or in all. */
  total: number
  page: number
}

export const PAGE_SIZE = 25
const MAX_WORDS = 8

/** `#12` is a number and `@rita` an author. Any other word may be in the title, author or number. */
function matching(word: string): SQL {
  if (/^#\d{1,10}$/.test(word)) return eq(pulls.number, Number(word.slice(1)))
  if (/^@./.test(word)) return sql`lower(status ->> 'author') = lower(${word.slice(1)})`
  return sql`instr(lower((status ->> 'title') || ' ' || (status ->> 'author') || ' ' || ${pulls.number}),
    lower(${word})) > 0`
}

export async function readInbox(
  db: Db,
  repoIds: number[],
  filters: Filters,
  size = PAGE_SIZE,
): Promise<Inbox> {
  const { actor, state, q, sort } = filters
  const where = and(
    inArray(pulls.state, state ? [state] : OPEN),
    isNotNull(pulls.status),
    // D1 binds at most 100 parameters.
    sql`${pulls.repoId} in (select value from json_each(${JSON.stringify(repoIds)}))`,
    ...(q?.split(/\s+/, MAX_WORDS).map(matching) ?? []),
  )
  const counts = { owner: 0, author: 0, reviewer: 0, machine: 0 }
  const tally = await db
    .select({ actor: ACTOR, n: count() })
    .from(pulls)
    .where(where)
    .groupBy(ACTOR)
  for (const row of tally) counts[row.actor] = row.n
  const total = actor ? counts[actor] : tally.reduce((sum, { n }) => sum + n, 0)
  // The list may have shrunk since the link to this page was made.
  const page = Math.max(1, Math.min(filters.page ?? 1, Math.ceil(total / size)))
  const found = await db
    .select({
      owner: repos.owner,
      name: repos.name,
      actor: ACTOR,
      since: ACTOR_SINCE,
      status: pulls.status,
    })
    .from(pulls)
    .innerJoin(repos, eq(repos.id, pulls.repoId))
    .where(and(where, actor && eq(ACTOR, actor)))
    .orderBy(
      sql`instr(${TURNS.join()}, ${ACTOR})`,
      sort === 'newest' ? desc(ACTOR_SINCE) : asc(ACTOR_SINCE),
      asc(pulls.repoId),
      asc(pulls.number),
    )
    .limit(size)
    .offset((page - 1) * size)
  const rows = found.flatMap(({ status, ...row }) => (status ? { ...row, status } : []))
  return { rows, counts, total, page }
}

// The inbox's search, filters and page number, as they appear in its address.

/** In the order in which the inbox lists them. */
export const TURNS: Actor[] = ['owner', 'author', 'reviewer', 'machine']

export interface Filters {
  actor?: Actor
  state?: State
  /** An account, or one repository as `owner/name`. */
  repo?: string
  q?: string
  sort?: 'newest'
  page?: number
}

/** A value that cannot be used is left out, and `ignored` says why. */
export function readFilters(query: Record<string, string>): {
  filters: Filters
  ignored: string[]
} {
  const ignored: string[] = []
  const oneOf = <T extends string>(key: string, noun: string, values: T[]): T | undefined => {
    const value = values.find((one) => one === query[key])
    if (query[key] && !value)
      ignored.push(`"${excerpt(query[key], 40)}" is not ${noun}. Choose ${list(values, 'or')}.`)
    return value
  }
  const filters = {
    actor: oneOf('actor', 'a turn', TURNS),
    state: oneOf('state', 'a state of an open pull request', OPEN),
    repo: query.repo?.trim().slice(0, 200) || undefined,
    q: query.q?.trim().slice(0, 200) || undefined,
    sort: query.sort === 'newest' ? ('newest' as const) : undefined,
    page: pageNumber(query.page),
  }
  return { filters, ignored }
}

export function pageNumber(text = ''): number {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : 1
}

export function inboxPath({ page = 1, ...filters }: Filters): string {
  const given = Object.entries(filters).filter((entry): entry is [string, string] => !!entry[1])
  const query = new URLSearchParams(page > 1 ? [...given, ['page', `${page}`]] : given)
  return query.size > 0 ? `/?${query}` : '/'
}
