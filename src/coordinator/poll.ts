/** Reactions have no webhook. While one is awaited, one cheap request says whether to look properly. */
import type { Reaction } from '../clearance/snapshot.ts'
import { digest } from '../digest.ts'
import { readReactions } from '../github/history.ts'
import type { Services } from '../services.ts'
import type { Memory } from './memory.ts'
import { pollDelay } from './schedule.ts'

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
