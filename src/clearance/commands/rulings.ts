/** Who may give which command. Comments and the pages' buttons both come through here. */
import type { Command } from '../../text/command.ts'
import { count, list, short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { WAIVABLE } from '../decide.ts'
import type { Decision, Obstacle } from '../decision.ts'
import { awaitingPerson } from '../gates/support/person.ts'
import { passes } from '../gates/support/result.ts'
import { marksOf } from '../status/marks.ts'
import type { PendingCommand } from './pending.ts'

export type Ruling =
  | { ruling: 'accepted'; reply: string; lifted?: string[] }
  /** `silent`: the asker is a stranger, who gets no reply. */
  | { ruling: 'refused'; reply: string; silent?: boolean }
  /** Only a grant can allow it; `reply` says why the asker's own authority does not. */
  | { ruling: 'needs-grant'; reply: string }

const refuse = (reply: string): Ruling => ({ ruling: 'refused', reply })
const accept = (reply: string): Ruling => ({ ruling: 'accepted', reply })

export function rule(pending: PendingCommand, c: GateContext, decision: Decision): Ruling {
  const { by, command } = pending
  const { trust, heads, snapshot } = c
  const { state, merged } = snapshot.pull
  const writes = trust.may('hold', by)
  if (command.name === 'invalid')
    return { ruling: 'refused', reply: command.usage, silent: !writes }
  if (command.name === 'hold') {
    if (writes && pending.at <= (merged?.at ?? 0))
      return accept('The hold came while the merge was under way, too late to stop it.')
    if (merged) return refuse('The pull request has already merged.')
    if (!writes) return refuse('A hold needs write access.')
    return accept('Held. Nothing merges, not even by override, until it is released.')
  }
  if (['approve', 'release', 'round', 'override'].includes(command.name) && state !== 'open') {
    return refuse(merged ? 'The pull request has already merged.' : 'The pull request is closed.')
  }
  const change = changeSincePage(pending, c, decision)
  if (change) return refuse(change)

  const lack = lackOfAuthority(pending, c)
  if (lack && command.name === 'release')
    return releaseOwnHolds(pending, c, decision) ?? refuse(lack)
  if (lack) return command.name === 'round' ? { ruling: 'needs-grant', reply: lack } : refuse(lack)

  switch (command.name) {
    case 'release':
      return release(pending, decision.plan.obstacles)
    case 'approve':
      return approve(pending, command.sha, c)
    case 'override':
      return override(pending, command.sha, c, decision)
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

/** What is different from the page on which a button was pressed. */
function changeSincePage(
  { shown, marks }: PendingCommand,
  c: GateContext,
  decision: Decision,
): string | null {
  if (!shown) return null
  const { sha } = c.heads.current
  if (shown !== sha) return `The page showed ${short(shown)}, but the head is now ${short(sha)}.`
  // A press that the first release stored has no marks.
  if (!marks || c.snapshot.pull.merged) return null
  const unseen = marksOf(c.snapshot, decision.gates, decision.plan.obstacles)
    .filter(({ mark }) => !marks.includes(mark))
    .map(({ text }) => text)
  if (unseen.length === 0) return null
  return `This has changed since the page was loaded. ${unseen.slice(0, 5).join(' ')} Look again, then press again.`
}

/** A signed-in page is out of an agent's reach, so there being an owner is enough. */
function lackOfAuthority(
  { by, via, command }: PendingCommand,
  { trust }: GateContext,
): string | null {
  if (!trust.isOwner(by))
    return `Only an owner may ${VERBS[command.name] ?? command.name}, and ${by.login} is not one.`
  const doubt = via === 'comment' && trust.doubt(by)
  if (!doubt) return null
  return `This comment carries no owner's authority, because ${doubt}. An owner can use the button on the pull request's Clearhead page.`
}

const VERBS: Partial<Record<Command['name'], string>> = { round: 'add a round' }

/** An owner's hold on their own pull request may be meant for the agent that shares their login. */
function releaseOwnHolds(
  pending: PendingCommand,
  { trust }: GateContext,
  { plan }: Decision,
): Ruling | null {
  const { by } = pending
  const own = plan.obstacles.filter(({ holder }) => trust.may('release-own-hold', by, holder))
  const doubted = trust.isOwner(by) && trust.onAuthorsSide(by)
  return own[0] && !doubted && trust.may('hold', by) ? release(pending, own) : null
}

function approve(pending: PendingCommand, sha: string, c: GateContext): Ruling {
  const stale = staleness(pending, sha, c, 'approval')
  if (stale) return refuse(stale)
  if (!c.trust.provesPerson(pending)) {
    return refuse(
      "An agent may be commenting under the author's login, so a comment cannot approve here. Use the Approve button on the pull request's Clearhead page.",
    )
  }
  return accept(
    `Approved ${short(c.heads.current.sha)}. This counts as one approval, and waives nothing.`,
  )
}

/** Why a command that names a commit is not for the current head, if it is not. */
function staleness(
  { at }: PendingCommand,
  sha: string,
  { heads, now }: GateContext,
  noun: string,
): string | null {
  const { current, retargetedAt } = heads
  if (heads.named(sha, now)?.sha !== current.sha) {
    return `An ${noun} is for one commit, and ${short(sha)} is not the head. That is ${short(current.sha)}.`
  }
  return at <= retargetedAt ? `The base branch changed after this ${noun} was given.` : null
}

function release({ at }: PendingCommand, obstacles: Obstacle[]): Ruling {
  const standing = obstacles.filter((obstacle) => obstacle.at <= at)
  if (standing.length === 0) return refuse('Nothing stands that a release lifts.')
  const reply = `Released ${list([...new Set(standing.map((obstacle) => obstacle.text))])}.`
  return { ruling: 'accepted', reply, lifted: standing.map((obstacle) => obstacle.key) }
}

function override(
  pending: PendingCommand,
  sha: string,
  c: GateContext,
  { gates }: Decision,
): Ruling {
  const { current } = c.heads
  const stale = staleness(pending, sha, c, 'override')
  if (stale) return refuse(stale)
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

  const person = c.trust.provesPerson(pending) ? null : awaitingPerson(c)
  const waived = gates
    .filter((gate) => !passes(gate) && [...WAIVABLE, 'findings'].includes(gate.id))
    .filter(({ id }) => !person || id !== 'approval')
  const lines = waived.map(({ id, reason }) => `Waived ${id}: ${reason}`)
  if (person) lines.push(`Not waived by a comment from the author's side: ${person.reason}`)
  return accept(
    [
      `Overridden for ${short(current.sha)} alone.`,
      ...(lines[0] ? lines : ['Nothing needed waiving.']),
    ].join('\n'),
  )
}
