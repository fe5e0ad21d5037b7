/** GitHub ends a query after ten seconds, so a large pull request may need smaller pages. */
import type { GitHub } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'

/** A list of 300 entries, which is not yet a long list, still fits in one read's pages. */
const SIZES = { usual: 100, small: 25 }
const KEY = 'small-pages'
const KEEP = 3_600_000
const ALMOST_TIMEOUT = 9000

/** Calls `read` with the size of a page, and again with a smaller one if GitHub gives up. */
export async function withPageSize<T>(
  { connection: { now } }: GitHub,
  lookups: Lookups,
  read: (size: number) => Promise<T>,
): Promise<T> {
  if (lookups.recall(KEY, KEEP)) return read(SIZES.small)
  const began = now()
  try {
    return await read(SIZES.usual)
  } catch (error) {
    if (!(error instanceof GitHubError) || error.status < 500) throw error
    if (now() - began < ALMOST_TIMEOUT && !/resource limits/i.test(error.apiMessage)) throw error
    lookups.remember(KEY, true)
    return read(SIZES.small)
  }
}
