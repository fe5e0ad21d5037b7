/** The inbox's search, filters and page number, as they appear in its address. */
import type { Actor } from '../../../clearance/gates/support/result.ts'
import type { State } from '../../../clearance/inputs/state.ts'
import { OPEN } from '../../../db/pulls.ts'
import { excerpt } from '../../../text/quote.ts'
import { list } from '../../../text/words.ts'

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
