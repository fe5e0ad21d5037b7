import { type Address, addressOf, saveRepos } from '../../db/repos.ts'
import type { StoredPull } from '../../db/stored-pull.ts'
import type { Budget } from '../../github/client/budget.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { when } from '../../text/words.ts'
import { Paused } from '../state/paused.ts'
import { Pass, type PassContext, type PullRead } from './pass.ts'

interface LoadedPull {
  pass: Pass
  pullRead: PullRead
}

/** Reads at the stored address. If that is gone, the webhook's may be the newer one. */
export async function loadPull(
  context: PassContext,
  storedPull: StoredPull,
  attempt: { pass?: Pass },
  budget: Budget,
): Promise<LoadedPull> {
  const { services, memory, pendingWake } = context
  const { repo } = storedPull
  const [stored, hinted] = [addressOf(repo), addressOf(pendingWake?.address ?? repo)]
  const moved = JSON.stringify(stored) !== JSON.stringify(hinted)
  const readAt = async (address: Address, ownedBy?: string): Promise<LoadedPull> => {
    const pass = new Pass(context, storedPull, address, budget)
    attempt.pass = pass
    if (pendingWake?.since) {
      // A webhook about new permissions reaches one isolate, and this may be another.
      services.app.forget(address.installationId, pendingWake.since)
      pass.lookups.distrustBefore(pendingWake.since)
    }
    // The pass that ends the time to settle reads the branch's rules, so an approval's need not.
    const { seen, passing, failures } = memory
    const spares = seen?.settles && !passing && failures === 0 && !pendingWake?.retry
    pass.lookups.spared = spares ? `required:${seen.base}` : null
    const pullRead = await pass.read(needsFreshLookups(context))
    pass.lookups.spared = null
    const { owner, repo: name } = pullRead.live.repo
    if (ownedBy && owner !== ownedBy) throw new GitHubError('GraphQL', 404, `${owner} owns it`)
    memory.address = { ...address, owner, name }
    if (!repo.active || JSON.stringify(memory.address) !== JSON.stringify(stored)) {
      await pass.save(...saveRepos(services.db, [memory.address], services.now()))
    }
    return { pass, pullRead }
  }

  attempt.pass = new Pass(context, storedPull, stored, budget)
  const gone = new Paused('The App is suspended or no longer installed on this repository.', null)
  if (!repo.active) {
    if (!moved) throw gone
    return readAt(hinted).catch((error: unknown) => Promise.reject(isRefusal(error) ? gone : error))
  }
  if (services.now() < repo.pausedUntil) {
    throw new Paused(
      `GitHub's rate limit has paused work until ${when(repo.pausedUntil)}.`,
      repo.pausedUntil,
    )
  }
  const orAt =
    (address: Address) =>
    (error: unknown): Promise<LoadedPull> =>
      moved && isRefusal(error, 401, 403, 404) ? readAt(address) : Promise.reject(error)
  // After a transfer the old installation can still read a public repository, but not write to it.
  // So the one that a webhook came from is tried first, and believed if GitHub agrees on the owner.
  if (hinted.installationId === stored.installationId) return readAt(stored).catch(orAt(hinted))
  return readAt(hinted, hinted.owner).catch(orAt(stored))
}

/**
 * Reused lookups are read again before a pull request is cleared, whatever this says. A pass that
 * is likely to clear it reads them beside the snapshot, which saves a round trip.
 */
function needsFreshLookups({ memory, pendingWake }: PassContext): boolean {
  const settling = memory.passing && !pendingWake
  return !!(pendingWake?.fresh || settling) || memory.failures > 0
}
