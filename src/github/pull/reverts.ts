/** Finds a revert that Clearhead opened, when GitHub's answer to that call may have been lost. */

import type { GitHub, RepoName } from '../client/client.ts'
import type { Schema } from '../client/schema.ts'

interface Reverted {
  number: number
  base: string
  /** The App's login. */
  by: string | undefined
  /** When the pull request merged. */
  since: number
}

const MAX_PAGES = 20

/** The newest that is open or has merged. */
export async function findRevert(
  github: GitHub,
  name: RepoName,
  { number, base, by, since }: Reverted,
): Promise<number | undefined> {
  const query = { ...name, base, state: 'all', sort: 'created', direction: 'desc' }
  type Listed = Schema<'pull-request-simple'>
  const { items } = await github.pages<Listed>('GET /repos/{owner}/{repo}/pulls', query, {
    most: MAX_PAGES,
    enough: ({ created_at }) => Date.parse(created_at) < since,
  })
  return items.find(
    ({ user, head, state, merged_at }) =>
      user?.login === by &&
      head.ref.startsWith(`revert-${number}-`) &&
      (state === 'open' || merged_at),
  )?.number
}
