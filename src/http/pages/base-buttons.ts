/** The buttons on a base's page. They have the authority of `/clearhead freeze` and `unfreeze`. */

import { sayReply } from '../../core/messages/replies.ts'
import type { Services } from '../../services/services.ts'
import { type FreezeRow, personsFreeze } from '../../store/freezes.ts'
import { storedPolicy } from '../../store/repos.ts'
import { excerpt } from '../../text/quote.ts'
import { digest } from '../../util/digest.ts'
import { freeze, requireBranch, unfreeze } from '../bases/freezing.ts'
import type { BaseIndex } from '../bases/status.ts'
import { refuse, type Viewer } from '../context.ts'
import { isOwner, type Visit } from './auth/visit.ts'
import type { Reply } from './buttons.ts'

export interface BaseVisit extends Visit {
  base: string
  index: BaseIndex
  /** The freezes that stand on this base. */
  freezes: FreezeRow[]
}

export const MAX_REASON = 500

/** Names a freeze as a page showed it. One that is lifted and made again has another mark. */
export function markOf({ key, at, reason }: FreezeRow): string {
  return digest(JSON.stringify([key, at, reason])).slice(0, 16)
}

export function isOwnFreeze({ byId }: FreezeRow, viewer: Viewer): boolean {
  return byId === viewer.id
}

/** Carries out the press, and gives the button's name. */
export async function pressOnBase(
  services: Services,
  at: BaseVisit,
  form: Record<string, unknown>,
): Promise<'freeze' | 'unfreeze'> {
  const field = (name: string): string => (typeof form[name] === 'string' ? form[name] : '')
  const command = field('command')
  if (command === 'freeze') await pressFreeze(services, at, excerpt(field('reason'), MAX_REASON))
  else if (command === 'unfreeze') await pressUnfreeze(services, at, field('shown').split(','))
  else refuse(400, 'There is no such button.')
  return command
}

async function pressFreeze(services: Services, at: BaseVisit, reason: string): Promise<void> {
  const { viewer, repo, base, index } = at
  await requireBranch(services, repo, index, base)
  await freeze(services, index, personsFreeze('page', viewer, base, reason))
}

async function pressUnfreeze(services: Services, at: BaseVisit, marks: string[]): Promise<void> {
  const { viewer, repo, base, freezes } = at
  // The second half of a double click finds its work done.
  if (freezes.length === 0) return
  const shown = freezes.filter((one) => marks.includes(markOf(one)))
  if (shown.length === 0)
    refuse(409, 'That freeze has ended or changed since the page showed it. Look again.')
  const others = shown.filter((one) => !isOwnFreeze(one, viewer)).map(({ by }) => by)
  if (others.length > 0 && !(await isOwner(services, at)))
    refuse(403, sayReply({ code: 'not-your-freeze', base, others }))
  await unfreeze(services, repo.id, shown, { via: 'page', by: viewer.login })
}

/** Says how things stand after the press that the address names, so an old address cannot mislead. */
export function replyAfter(pressed: string | undefined, at: BaseVisit): Reply | null {
  const { viewer, repo, base, freezes } = at
  if (pressed === 'unfreeze') {
    const others = [...new Set(freezes.map(({ by }) => by))]
    return {
      accepted: others.length > 0 ? null : true,
      text: sayReply({ code: 'unfrozen', base, others }),
    }
  }
  if (pressed !== 'freeze' || !freezes.some((one) => isOwnFreeze(one, viewer))) return null
  const observes = !!repo.lastValid && storedPolicy(repo).mode === 'observe'
  const text = observes
    ? sayReply({ code: 'frozen-in-observe' })
    : sayReply({ code: 'base-frozen', base })
  return { accepted: true, text }
}
