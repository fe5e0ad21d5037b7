/** The cron's part of the sweep: it asks each installation's object to do its own. */
import { and, eq, gt } from 'drizzle-orm'
import { GitHubError } from '../../github/client/errors.ts'
import type { SweepFailure } from '../../services/quota.ts'
import { messageOf, type Services } from '../../services/services.ts'
import { readCursor, saveCursor } from '../../store/cursors.ts'
import { repos } from '../../store/schema.ts'
import { chunks } from '../../util/lists.ts'

/** How many installations one run of the cron asks. With 600, each is swept every 25 minutes. */
const MAX_INSTALLATIONS = 120

export async function sweep(services: Services): Promise<void> {
  const { db, log } = services
  const { after = 0 } = (await readCursor<{ after: number }>(db, 'installations')) ?? {}
  const rows = await db
    .selectDistinct({ id: repos.installationId })
    .from(repos)
    .where(and(gt(repos.installationId, after), eq(repos.active, true)))
    .orderBy(repos.installationId)
    .limit(MAX_INSTALLATIONS + 1)
  const ids = rows.slice(0, MAX_INSTALLATIONS).map(({ id }) => id)
  const next = rows.length > ids.length ? ids.at(-1) : 0
  if (next !== after) await saveCursor(db, 'installations', { after: next })

  const failures: SweepFailure[] = []
  const ask = async (id: number): Promise<void> => {
    try {
      const failure = await services.quota(id).sweep({ now: false })
      if (failure) failures.push(failure)
    } catch (error) {
      log('object-unreachable', { object: `installation:${id}`, problem: messageOf(error) })
    }
  }
  for (const some of chunks(ids, 20)) await Promise.all(some.map(ask))
  const [failure] = failures
  if (failure && failures.length === ids.length)
    throw new GitHubError('the sweep', failure.status, 'no installation could be listed')
}
