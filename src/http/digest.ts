/** The digest of one caller, for the API and the page. */

import { z } from 'zod'
import { MAX_DAYS, readDigest, readOwnersTurns } from '../digest/read.ts'
import type { Digest } from '../digest/schema.ts'
import type { Services } from '../services/services.ts'
import { activeRepos } from '../store/repos.ts'
import { DAY } from '../util/time.ts'
import { asCaller } from './access.ts'
import { refuse } from './context.ts'
import { readableAmong } from './readable.ts'

const dateOrTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })])

/** A null token stands for `API_TOKEN`, which sees every repository. */
export async function digestFor(
  services: Services,
  token: string | null,
  written: string | undefined,
): Promise<Digest> {
  const since = sinceOf(written, services.now())
  const all = await activeRepos(services.db)
  const repos = token === null ? all : await readableAmong(asCaller(services, token), all)
  return readDigest(services, { repos, since, waiting: await readOwnersTurns(services.db, repos) })
}

function sinceOf(written: string | undefined, now: number): number {
  if (!written) return now - DAY
  if (!dateOrTime.safeParse(written).success)
    refuse(400, 'Bad since: expected an ISO 8601 date or time, such as 2026-01-31T22:00:00Z.')
  const since = Date.parse(written)
  if (since > now) refuse(400, 'Bad since: it is in the future.')
  if (since < now - MAX_DAYS * DAY)
    refuse(400, `Bad since: a digest goes back at most ${MAX_DAYS} days. An audit goes further.`)
  return since
}
