/** How much a wake matters, and whose allowance pays for its pass. Pure. */
import type { Fact } from '../../clearance/inputs/facts.ts'
import { isKnownOutsider } from '../../clearance/trust/crowd.ts'
import type { Demand, Priority } from '../../services/quota.ts'
import type { Wake } from '../../services/wake.ts'
import type { Memory } from '../state/memory.ts'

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
