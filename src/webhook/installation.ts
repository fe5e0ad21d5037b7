/** The App was installed, suspended or removed, or its repositories changed. */
import { and, eq, inArray } from 'drizzle-orm'
import { wakeDue } from '../services/fan-out.ts'
import { messageOf, type Services } from '../services/services.ts'
import { commit, type Write } from '../store/db.ts'
import { markDue } from '../store/pulls.ts'
import { saveRepos, updateInstallation } from '../store/repos.ts'
import { repos } from '../store/schema.ts'
import { chunks } from '../util/lists.ts'
import type * as payloads from './payloads.ts'
import type { Received } from './payloads.ts'

export async function installationChanged(
  services: Services,
  installationId: number,
  action: string | undefined,
  payload: ReturnType<typeof payloads.installation.parse>,
): Promise<Received> {
  const { db, now, app } = services
  app.forget(installationId)
  const gone = action === 'deleted' || action === 'suspend'
  const added = (gone ? [] : (payload.repositories_added ?? payload.repositories ?? [])).map(
    ({ id, full_name }) => {
      const [owner = '', name = ''] = full_name.split('/')
      return { id, installationId, owner, name }
    },
  )
  const mine = eq(repos.installationId, installationId)
  const removed = chunks(
    (payload.repositories_removed ?? []).map(({ id }) => id),
    90,
  )

  const writes: Write[] = saveRepos(db, added, now())
  if (gone || action === 'unsuspend')
    writes.push(updateInstallation(db, installationId, { active: !gone }))
  for (const ids of removed) {
    // After a transfer, the old installation's webhook may come after the new one's.
    writes.push(
      db
        .update(repos)
        .set({ active: false })
        .where(and(mine, inArray(repos.id, ids))),
    )
  }
  await commit(db, [...writes, markDue(db, db.select({ id: repos.id }).from(repos).where(mine))])
  return {
    stored: true,
    afterwards: async () => {
      await wakeDue(services)
      if (added[0]) await sweepNow(services, installationId)
    },
  }
}

/** If this fails, the cron's next sweep finds the pull requests that are already open. */
async function sweepNow({ quota, log }: Services, id: number): Promise<void> {
  try {
    await quota(id).sweep({ now: true })
  } catch (error) {
    log('object-unreachable', { object: `installation:${id}`, problem: messageOf(error) })
  }
}
