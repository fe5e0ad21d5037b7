/** The pieces that several GraphQL queries share. */
import { type Account, GHOST } from '../../core/inputs/account.ts'

export const PAGE = 'pageInfo { hasNextPage endCursor }'
export const WHO = '{ ...who }'
export const WHO_FRAGMENT =
  'fragment who on Actor { __typename login ... on User { databaseId } ... on Bot { databaseId } }'

export interface Page<T> {
  totalCount?: number
  pageInfo: { hasNextPage: boolean; endCursor: string | null }
  nodes: T[]
}
export type Oid = { oid: string } | null
export type RawActor = { __typename?: string; login: string; databaseId?: number } | null

/** GraphQL drops an App's `[bot]`. Putting it back keeps it apart from a person of that name. */
export function accountOf(actor: RawActor): Account {
  if (!actor) return GHOST
  const bare = actor.__typename === 'Bot' && !actor.login.endsWith('[bot]')
  return { id: actor.databaseId ?? GHOST.id, login: bare ? `${actor.login}[bot]` : actor.login }
}

/** Reads the page after a cursor, or the first. GitHub gives null for a list that it does not have. */
type ReadPage<T> = (after: string | null) => Promise<Page<T> | null | undefined>

/** Each page of a list, for a caller that may stop early. `first` is one that it has already. */
export async function* eachPage<T>(read: ReadPage<T>, first?: Page<T>): AsyncGenerator<Page<T>> {
  let page = first ?? (await read(null))
  while (page) {
    yield page
    page = page.pageInfo.hasNextPage ? await read(page.pageInfo.endCursor) : null
  }
}

/** The first `most` pages of a list. `whole` says that no more follow. */
export async function readPages<T>(
  read: ReadPage<T>,
  most = Infinity,
  first?: Page<T>,
): Promise<{ nodes: T[]; whole: boolean }> {
  const nodes: T[] = []
  let left = most
  for await (const page of eachPage(read, first)) {
    nodes.push(...page.nodes)
    if (--left === 0) return { nodes, whole: !page.pageInfo.hasNextPage }
  }
  return { nodes, whole: true }
}
