/** Reactions have no webhook. While one is awaited, one cheap request says whether to look properly. */

import { readReactions } from '../github/pull/history.ts'
import type { Demand } from '../services/quota.ts'
import type { Services } from '../services/services.ts'
import { takeLease } from './lease.ts'
import type { Memory, Polled } from './memory.ts'
import { digestOfReactions } from './schedule.ts'

/** A failure counts as a change, since a pass knows how to back off. */
export async function pollReactions(services: Services, memory: Memory): Promise<Polled> {
  const { address, number, poll, crowd, scarce, unreached } = memory
  const demand: Demand = crowd?.author
    ? { guests: { logins: [crowd.author], priority: 'ordinary' } }
    : { own: 'ordinary' }
  const asker = { address, number, crowd, scarce, unreached }
  // A lease costs more than a poll, so one is taken only for an outsider, or while the quota is low.
  const lease = demand.guests || scarce ? await takeLease(services, asker, demand) : null
  const notes = { scarce: asker.scarce, unreached: asker.unreached }
  if (lease && 'until' in lease) return { changed: false, notBefore: lease.until, notes }

  const github = services.app.asInstallation(address.installationId, lease?.budget)
  const name = { owner: address.owner, repo: address.name }
  const changed = await readReactions(github, name, number).then(
    (reactions) => digestOfReactions(reactions) !== poll?.digest,
    () => true,
  )
  await lease?.release()
  return { changed, notes }
}
