/** Reactions have no webhook. While one is awaited, one cheap request says whether to look properly. */
import type { Reaction } from '../../clearance/inputs/snapshot.ts'
import { readReactions } from '../../github/pull/history.ts'
import type { Demand } from '../../services/quota.ts'
import type { Services } from '../../services/services.ts'
import { digest } from '../../util/digest.ts'
import type { Memory } from '../state/memory.ts'
import { pollDelay } from '../state/schedule.ts'
import { takeLease } from './lease.ts'

export function digestOfReactions(reactions: Reaction[] | null): string {
  return digest(JSON.stringify(reactions)).slice(0, 16)
}

/** Whether a full pass is needed. It is after a failure too, since the pass knows how to back off. */
export async function pollReactions(services: Services, memory: Memory): Promise<boolean> {
  const { app, now } = services
  const { address, number, poll, crowd } = memory
  if (!poll) return false
  const delay = pollDelay(now() - poll.since)
  if (delay === null) return true
  poll.at = now() + delay

  // Asking for leave costs more than a poll, so it is done only where the quota is at stake.
  const demand: Demand = crowd?.author
    ? { guests: { logins: [crowd.author], priority: 'ordinary' } }
    : { own: 'ordinary' }
  const lease = demand.guests || memory.scarce ? await takeLease(services, memory, demand) : null
  if (lease && 'until' in lease) {
    poll.at = Math.max(poll.at, lease.until)
    return false
  }
  const github = app.asInstallation(address.installationId, lease?.budget)
  const name = { owner: address.owner, repo: address.name }
  const changed = await readReactions(github, name, number).then(
    (reactions) => digestOfReactions(reactions) !== poll.digest,
    () => true,
  )
  await lease?.release()
  return changed
}
