/** What a pull request's page must know of its viewer, to choose the buttons. */

import type { Presser } from '../../core/commands/table.ts'
import { revertIn } from '../../core/messages/replies.ts'
import type { Services } from '../../services/services.ts'
import type { Grant } from '../../store/authority.ts'
import type { Db } from '../../store/db.ts'
import { readStatus } from '../../store/pulls.ts'
import type { readHistory } from '../../store/receipts/of-pull.ts'
import { standingOf } from '../waiting.ts'
import { inForce, seemsOwner, type Visit } from './auth/visit.ts'

type History = Awaited<ReturnType<typeof readHistory>>

export async function presserOf(
  services: Services,
  at: Visit,
  { grants, history }: { grants: Grant[]; history: History },
): Promise<Presser> {
  const { viewer, access, repo } = at
  const [owner, reverted] = await Promise.all([
    seemsOwner(services, at),
    isReverted(services.db, repo.id, history),
  ])
  const standing = grants.filter((grant) => inForce(grant, services.now()))
  return {
    ...standingOf(viewer.login, access, repo.members ?? {}),
    owner,
    delegate: standing.some(({ delegateId }) => delegateId === viewer.id),
    anyGrant: standing.length > 0,
    reverted,
  }
}

/** A revert that Clearhead has not read yet counts as open. */
async function isReverted(db: Db, repoId: number, history: History): Promise<boolean> {
  const number = history
    .flatMap(({ receipt }) =>
      receipt.kind === 'command' && receipt.accepted && receipt.command.name === 'revert'
        ? (revertIn(receipt.reply) ?? [])
        : [],
    )
    .at(-1)
  return !!number && (await readStatus(db, { repoId, number }))?.state !== 'closed'
}
