/** One page of the open pull requests of many repositories, by whose turn it is. */

import { and, asc, count, desc, eq, inArray, isNotNull, type SQL, sql } from 'drizzle-orm'
import type { Status } from '../../../core/decision.ts'
import type { Actor } from '../../../core/gates/gate.ts'
import type { State } from '../../../core/inputs/snapshot.ts'
import { CAPACITIES, type Capacity } from '../../../core/status/people.ts'
import { among, type Db } from '../../../store/db.ts'
import { ACTOR, ACTOR_SINCE } from '../../../store/decode.ts'
import { OPEN } from '../../../store/pulls.ts'
import { pulls, repos } from '../../../store/schema.ts'
import { excerpt } from '../../../text/quote.ts'
import { list } from '../../../text/words.ts'
import { type Person, waitingFor } from '../../waiting.ts'

export interface InboxRow {
  repoId: number
  owner: string
  name: string
  /** The heading under which it is listed. */
  group: Actor | `as-${Capacity}`
  /** When this wait began. */
  since: number
  status: Status
}

export interface Inbox {
  rows: InboxRow[]
  /** How many match in each turn, whichever turn is chosen. One person's inbox does not count them. */
  counts?: Record<Actor, number>
  /** How many match in the chosen turn, or in all. */
  total: number
  /** There are over `total`. */
  more?: boolean
  page: number
}

export const PAGE_SIZE = 25
const MAX_WORDS = 8

/** Each adds a level to the query, and D1 allows 100. */
const MAX_FOLDED_LETTERS = 40

/** `text` in lower case, as far as `word` can tell. SQLite's own `lower` knows only ASCII. */
function folded(text: SQL, word: string): SQL {
  const forms = [...word]
    .flatMap((letter) => (letter === 'σ' ? ['Σ', 'ς'] : letter.toUpperCase()))
    .filter((form) => [...form].length === 1 && fold(form) !== form && word.includes(fold(form)))
  const code = (letter: string): SQL => sql.raw(`char(${letter.codePointAt(0)})`)
  return [...new Set(forms)]
    .filter((form) => form > '\x7f')
    .slice(0, MAX_FOLDED_LETTERS)
    .reduce(
      (all, form) => sql`replace(${all}, ${code(form)}, ${code(fold(form))})`,
      sql`lower(${text})`,
    )
}

/** Each letter by itself, because `toLowerCase` gives a Σ that ends a word a form of its own. */
function fold(word: string): string {
  return [...word].map((letter) => letter.toLowerCase().replace('ς', 'σ')).join('')
}

/** `#12` and `acme/shop#12` are numbers, and `@rita` an author. Any other word may be in the title, author or number. */
function matching(word: string): SQL {
  const [, repo, number] = /^((?:[\w.-]+\/)?[\w.-]+)?#(\d{1,10})$/.exec(word) ?? []
  const text = sql`(status ->> 'title') || ' ' || (status ->> 'author') || ' ' || ${pulls.number}`
  const wanted = fold(word)
  const inText = sql`instr(${folded(text, wanted)}, ${wanted}) > 0`
  if (number && !repo) return eq(pulls.number, Number(number))
  if (number && repo) {
    const named = sql`select id from repos where ${repo.toLowerCase()} in (slug, lower(name))`
    return sql`(${pulls.number} = ${Number(number)} and ${pulls.repoId} in (${named}) or ${inText})`
  }
  return /^@./.test(word) ? sql`lower(status ->> 'author') = lower(${word.slice(1)})` : inText
}

/** What waits for this person. It reads only their own rows. */
export async function readOwnInbox(db: Db, person: Person, wanted = 1): Promise<Inbox> {
  const read = (page: number) =>
    waitingFor(db, person, {
      limit: PAGE_SIZE,
      offset: (page - 1) * PAGE_SIZE,
      capacities: CAPACITIES,
    })
  const found = await read(wanted)
  // The list may have shrunk since the link to this page was made.
  const page = found.rows.length > 0 ? wanted : 1
  const { rows, ...count } = page === wanted ? found : await read(page)
  return { rows: rows.map((row) => ({ ...row, group: `as-${row.as}` })), ...count, page }
}

export async function readInbox(
  db: Db,
  repoIds: number[],
  filters: Filters,
  size = PAGE_SIZE,
): Promise<Inbox> {
  const { state, q, sort } = filters
  const actor = filters.actor === 'all' ? undefined : filters.actor
  const where = and(
    inArray(pulls.state, state ? [state] : OPEN),
    isNotNull(pulls.status),
    // D1 binds at most 100 parameters.
    sql`${pulls.repoId} in ${among(repoIds)}`,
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
      repoId: repos.id,
      owner: repos.owner,
      name: repos.name,
      group: ACTOR,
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
  actor?: Actor | 'all'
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
    actor: oneOf('actor', 'a turn', [...TURNS, 'all' as const]),
    state: oneOf('state', 'a state of an open pull request', OPEN),
    repo: query.repo?.trim().slice(0, 200) || undefined,
    q: query.q?.trim().slice(0, 200) || undefined,
    sort: query.sort === 'newest' ? ('newest' as const) : undefined,
    page: pageNumber(query.page),
  }
  return { filters, ignored }
}

/** With no search and no turn chosen, the inbox shows what waits for the viewer. */
export function isOwn({ actor, state, repo, q, sort }: Filters): boolean {
  return !(actor || state || repo || q || sort)
}

export function pageNumber(text = ''): number {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : 1
}

export function inboxPath({ page = 1, ...filters }: Filters): string {
  const given = Object.entries(filters).filter((entry): entry is [string, string] => !!entry[1])
  const query = new URLSearchParams(page > 1 ? [...given, ['page', `${page}`]] : given)
  return query.size > 0 ? `/?${query}` : '/'
}
