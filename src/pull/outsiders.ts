/** How much a wake matters, and whose allowance pays for its pass. An outsider's wakes restart no merge, and cause passes at a slowing pace. Pure. */

import type { Fact } from '../core/inputs/facts.ts'
import { isKnownOutsider, OUTSIDERS_GET } from '../core/trust/outsiders.ts'
import type { Demand, Priority } from '../services/quota.ts'
import type { Wake } from '../services/wake.ts'
import { pauseAfter } from '../util/retry.ts'
import type { Memory, PendingWake } from './memory.ts'

const FORGIVEN_AFTER = 3_600_000

const MAX_READERS = 200

interface Pace {
  delay: number
  /** Whether the wake may hold the pull request back. That is so only if the outsider is its author. */
  overtakes: boolean
  keepsFacts: boolean
}

/** Null unless a known outsider caused it. */
export function paceOf(
  { by }: Wake,
  memory: Memory | undefined,
  pendingWake: PendingWake | undefined,
  now: number,
): Pace | null {
  if (!by || !memory?.crowd) return null
  const login = by.login.toLowerCase()
  const author = login === memory.crowd.author
  if (!author && !(by.posted && isKnownOutsider(memory.crowd, login))) return null
  if (isNewMember(by, memory)) return null
  const excess = passesLately(memory, now) - OUTSIDERS_GET.promptPasses
  return {
    delay: excess < 0 ? 0 : pauseAfter('outsider', excess + 1),
    overtakes: author,
    keepsFacts: author || (pendingWake?.outsiders ?? 0) < OUTSIDERS_GET.eventsBetweenPasses,
  }
}

/** An outsider whom GitHub now calls a member may have been given access since the last pass. */
export function isNewMember(by: Wake['by'], memory: Memory | undefined): boolean {
  if (!by?.member || !memory?.crowd) return false
  const login = by.login.toLowerCase()
  return isKnownOutsider(memory.crowd, login) && !memory.readers?.includes(login)
}

/** After each pass, with the wake that it dealt with. */
export function countOutsiderPass(
  memory: Memory,
  wake: PendingWake | undefined,
  now: number,
): Memory {
  const { crowd, readers = [] } = memory
  const checked = [...readers, ...(wake?.members ?? [])].filter(
    (login) => crowd && isKnownOutsider(crowd, login),
  )
  return {
    ...memory,
    ...(wake?.outsiders !== undefined && {
      outsiderPasses: { count: passesLately(memory, now) + 1, at: now },
    }),
    ...(crowd && wake?.members && { readers: [...new Set(checked)].slice(-MAX_READERS) }),
  }
}

function passesLately({ outsiderPasses }: Memory, now: number): number {
  return outsiderPasses && now < outsiderPasses.at + FORGIVEN_AFTER ? outsiderPasses.count : 0
}

// How much a wake matters, and whose allowance pays for its pass. Pure.

export function demandOf(wake: Wake, memory: Memory | undefined): Demand {
  const { by, facts = [], background, retry } = wake
  const close = !!memory?.seen?.close
  const urgent = close || facts.some(isDecisive)
  const priority: Priority = background ? 'background' : urgent ? 'urgent' : 'ordinary'
  const login = by?.login.toLowerCase()

  if (login && !login.endsWith('[bot]')) {
    const crowd = memory?.crowd
    const isAuthor = login === crowd?.author
    // An author's own edit may be what takes a green check back.
    if (isAuthor && close) return { own: priority }
    const known = crowd && isKnownOutsider(crowd, login) && !by?.member
    const guest = isAuthor || (by?.posted ? known || !by.member : by?.guest)
    return guest ? { guests: { logins: [login], priority } } : { own: priority }
  }
  // Checks, bots and the sweep on an outsider's pull request all follow from what the outsider did.
  const authors = memory?.crowd
    ? [memory.crowd.author ?? []].flat()
    : memory?.demand?.guests?.logins
  const labelled = facts.some(({ kind }) => kind === 'label')
  const asked = retry || labelled || facts.some(isDecisive)
  return authors?.[0] && !close && !asked
    ? { guests: { logins: authors, priority } }
    : { own: priority }
}

/** An approval, a command or a button's press. */
function isDecisive(fact: Fact): boolean {
  if (fact.kind === 'button') return true
  return fact.kind === 'post' && (fact.post.state === 'approved' || !!fact.post.command)
}
