/** The digest of one caller, for the API and the page. */

import { z } from 'zod'
import { MAX_DAYS, MAX_LISTED, readDigest } from '../digest/read.ts'
import type { Digest } from '../digest/schema.ts'
import type { GitHub } from '../github/client/client.ts'
import { onRefusal } from '../github/client/errors.ts'
import type { Services } from '../services/services.ts'
import { activeRepos } from '../store/repos.ts'
import { DAY } from '../util/time.ts'
import { asCaller } from './access.ts'
import { refuse } from './context.ts'
import { readableAmong } from './readable.ts'
import { waitingFor } from './waiting.ts'

const dateOrTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })])

/** A null token stands for `API_TOKEN`, which sees every repository. Without a `login`, GitHub is asked whose the token is. */
export async function digestFor(
  services: Services,
  { token, login }: { token: string | null; login?: string },
  written: string | undefined,
): Promise<Digest> {
  const since = sinceOf(written, services.now())
  const all = await activeRepos(services.db)
  const github = token === null ? null : asCaller(services, token)
  const person = github
    ? { repos: await readableAmong(github, all), login: login ?? (await loginOf(github)) }
    : { repos: all.map((repo) => ({ ...repo, access: 'write' as const })), login: null }
  const { rows } = await waitingFor(services.db, person, { limit: MAX_LISTED + 1 })
  return readDigest(services, { repos: person.repos, since, waiting: rows })
}

/** An App's or a workflow's token belongs to no person, so nothing waits for it by name. */
async function loginOf(github: GitHub): Promise<string> {
  const user = await github.rest<{ login: string }>('GET /user').catch(onRefusal(null, 403))
  return user?.login ?? ''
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
