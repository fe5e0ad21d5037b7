/** Who may give which command. Comments and the pages' buttons both come through here. */
import type { Command } from '../text/command.ts'
import type { Case } from './case.ts'
import { WAIVABLE } from './decide.ts'
import type { Decision } from './decision.ts'
import { passes } from './gates/outcome.ts'
import type { Order } from './orders.ts'
import { isApp } from './people.ts'
import { count, list, short } from './words.ts'

export type Ruling =
  | { ruling: 'accepted'; reply: string; lifted?: string[] }
  /** `silent`: the asker is a stranger, who gets no reply. */
  | { ruling: 'refused'; reply: string; silent?: boolean }
  /** Only a grant can allow it; `reply` says why the asker's own authority does not. */
  | { ruling: 'needs-grant'; reply: string }

const refuse = (reply: string): Ruling => ({ ruling: 'refused', reply })
const accept = (reply: string): Ruling => ({ ruling: 'accepted', reply })

export function rule(order: Order, c: Case, decision: Decision): Ruling {
  const { by, command, shown } = order
  const { people, heads, snapshot } = c
  const writes = people.canWrite(by) || (isApp(by) && (people.wrote(by) || people.isReviewer(by)))
  if (command.name === 'invalid')
    return { ruling: 'refused', reply: command.usage, silent: !writes }
  if (shown && shown !== heads.current.sha) {
    return refuse(
      `The page showed ${short(shown)}, but the head is now ${short(heads.current.sha)}.`,
    )
  }
  if (command.name === 'hold' && writes && order.at <= (snapshot.pull.merged?.at ?? 0)) {
    return accept('The hold came while the merge was under way, too late to stop it.')
  }
  const needsOpen = ['hold', 'release', 'round', 'override'].includes(command.name)
  if (needsOpen && snapshot.pull.state === 'merged')
    return refuse('The pull request has already merged.')

  if (command.name === 'hold') {
    if (!writes) return refuse('A hold needs write access.')
    return accept('Held. Nothing merges, not even by override, until an owner releases it.')
  }
  const lack = lackOfAuthority(order, c)
  if (lack) return command.name === 'round' ? { ruling: 'needs-grant', reply: lack } : refuse(lack)

  switch (command.name) {
    case 'release':
      return release(order, decision)
    case 'override':
      return override(order, command.sha, c, decision)
    case 'round':
      return accept('One more review round. A new head still needs its own review.')
    case 'judge':
      return accept(`Recorded: the right call on ${short(heads.current.sha)} is "${command.call}".`)
    case 'revert':
      if (snapshot.pull.state !== 'merged')
        return refuse('Only a merged pull request can be reverted.')
      if (c.policy.mode === 'observe')
        return refuse('In observe mode Clearhead writes nothing to GitHub.')
      if (c.commands.some((fact) => fact.command.name === 'revert')) {
        return refuse('A revert of this pull request was opened already.')
      }
      return accept('Opening a revert.')
    case 'delegate':
      return accept(
        `${command.login} may add ${count(command.rounds, 'review round')} in this repository within ${count(command.hours, 'hour')}.`,
      )
    case 'revoke':
      return accept(`${command.login}'s grant is revoked.`)
  }
}

/** A signed-in page is out of an agent's reach, so there being an owner is enough. */
function lackOfAuthority({ by, via, command }: Order, { people }: Case): string | null {
  if (!people.isOwner(by))
    return `Only an owner may ${VERBS[command.name] ?? command.name}, and ${by.login} is not one.`
  const doubt = via === 'comment' && people.doubt(by)
  if (!doubt) return null
  return `This comment carries no owner's authority, because ${doubt}. An owner can use the button on the pull request's Clearhead page.`
}

const VERBS: Partial<Record<Command['name'], string>> = { round: 'add a round' }

function release({ at }: Order, { plan }: Decision): Ruling {
  const standing = plan.obstacles.filter((obstacle) => obstacle.at <= at)
  if (standing.length === 0) return refuse('Nothing stands that a release lifts.')
  const reply = `Released ${list([...new Set(standing.map((obstacle) => obstacle.text))])}.`
  return { ruling: 'accepted', reply, lifted: standing.map((obstacle) => obstacle.key) }
}

function override({ at }: Order, sha: string, c: Case, { gates }: Decision): Ruling {
  const { current, retargetedAt } = c.heads
  if (c.heads.named(sha, c.now)?.sha !== current.sha) {
    return refuse(
      `An override is for one commit, and ${short(sha)} is not the head. That is ${short(current.sha)}.`,
    )
  }
  if (at <= retargetedAt) return refuse('The base branch changed after this override was given.')
  if (c.openThreads > 0) {
    return refuse(
      `An override needs every thread resolved, of any severity. Open: ${count(c.openThreads, 'thread')}.`,
    )
  }
  const firm = gates.find(
    ({ id, status }) =>
      status === 'fail' && (id === 'hold' || id === 'labels' || id === 'findings'),
  )
  if (firm) return refuse(`An override does not waive the ${firm.id} gate. ${firm.reason}`)

  const waived = gates.filter(
    (gate) => !passes(gate) && [...WAIVABLE, 'findings'].includes(gate.id),
  )
  const lines = waived.map(({ id, reason }) => `Waived ${id}: ${reason}`)
  return accept(
    [
      `Overridden for ${short(current.sha)} alone.`,
      ...(lines[0] ? lines : ['Nothing needed waiving.']),
    ].join('\n'),
  )
}
