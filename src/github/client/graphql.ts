/** The pieces that several GraphQL queries share. */
import { type Account, GHOST } from '../../clearance/inputs/account.ts'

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
