/** Reactions have no webhook. While one is awaited, one cheap request says whether to look properly. */
import type { Reaction } from '../../clearance/inputs/snapshot.ts'
import { readReactions } from '../../github/pull/history.ts'
import type { Services } from '../../services/services.ts'
import { digest } from '../../util/digest.ts'
import type { Memory } from '../state/memory.ts'
import { pollDelay } from '../state/schedule.ts'

export function digestOfReactions(reactions: Reaction[] | null): string {
  return digest(JSON.stringify(reactions)).slice(0, 16)
}

/** Whether a full pass is needed. It is after a failure too, since the pass knows how to back off. */
export async function pollReactions(
  { app, now }: Services,
  { address, number, poll }: Memory,
): Promise<boolean> {
  if (!poll) return false
  poll.at = now() + pollDelay(now() - poll.since)
  const github = app.asInstallation(address.installationId)
  return readReactions(github, { owner: address.owner, repo: address.name }, number).then(
    (reactions) => digestOfReactions(reactions) !== poll.digest,
    () => true,
  )
}
