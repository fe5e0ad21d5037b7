/** Tells everyone whom a freeze concerns, once it or its end is stored. */
import { listBases } from '../db/base/bases.ts'
import { wakeDue } from './fan-out.ts'
import { messageOf, type Services } from './services.ts'

export async function announceFreeze(
  services: Services,
  repoId: number,
  bases: string[],
): Promise<void> {
  const nudge = (name: string): Promise<void> =>
    services
      .base({ repoId, name })
      .nudge({ about: 'freeze' })
      // The object also reads the freezes every few minutes, and no merge relies on its knowing of one.
      .catch((error: unknown) =>
        services.log('object-unreachable', {
          object: `base:${repoId}:${name}`,
          problem: messageOf(error),
        }),
      )
  await Promise.all((await listBases(services.db, repoId, bases)).map(nudge))
  await wakeDue(services, repoId)
}
