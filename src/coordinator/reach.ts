import { when } from '../clearance/words.ts'
import { GitHubError, isRefusal } from '../github/errors.ts'
import type { Dossier } from '../ledger/dossier.ts'
import { type Address, addressOf, saveRepos } from '../ledger/repos.ts'
import { REQUESTS_PER_INVOCATION } from '../services.ts'
import { Stopped } from './fault.ts'
import { type Desk, Pass, type Reading } from './pass.ts'

interface Reached {
  pass: Pass
  reading: Reading
}

/** Reads at the stored address. If that is gone, the webhook's may be the newer one. */
export async function reach(
  desk: Desk,
  dossier: Dossier,
  attempt: { pass?: Pass },
): Promise<Reached> {
  const { services, memory, mail } = desk
  const { repo } = dossier
  const budget = { left: REQUESTS_PER_INVOCATION }
  const [stored, hinted] = [addressOf(repo), addressOf(mail?.address ?? repo)]
  const moved = JSON.stringify(stored) !== JSON.stringify(hinted)
  const readAt = async (address: Address, ownedBy?: string): Promise<Reached> => {
    const pass = new Pass(desk, dossier, address, budget)
    attempt.pass = pass
    const reading = await pass.read(!!mail?.fresh || memory.failures > 0)
    const { owner, repo: name } = reading.live.repo
    if (ownedBy && owner !== ownedBy) throw new GitHubError('GraphQL', 404, `${owner} owns it`)
    memory.address = { ...address, owner, name }
    if (!repo.active || JSON.stringify(memory.address) !== JSON.stringify(stored)) {
      await pass.save(...saveRepos(services.db, [memory.address], services.now()))
    }
    return { pass, reading }
  }

  attempt.pass = new Pass(desk, dossier, stored, budget)
  const gone = new Stopped('The App is suspended or no longer installed on this repository.', null)
  if (!repo.active) {
    if (!moved) throw gone
    return readAt(hinted).catch((error: unknown) => Promise.reject(isRefusal(error) ? gone : error))
  }
  if (services.now() < repo.pausedUntil) {
    throw new Stopped(
      `GitHub's rate limit has paused work until ${when(repo.pausedUntil)}.`,
      repo.pausedUntil,
    )
  }
  const orAt =
    (address: Address) =>
    (error: unknown): Promise<Reached> =>
      moved && isRefusal(error, 401, 403, 404) ? readAt(address) : Promise.reject(error)
  // After a transfer the old installation can still read a public repository, but not write to it.
  // So the one that a webhook came from is tried first, and believed if GitHub agrees on the owner.
  if (hinted.installationId === stored.installationId) return readAt(stored).catch(orAt(hinted))
  return readAt(hinted, hinted.owner).catch(orAt(stored))
}
