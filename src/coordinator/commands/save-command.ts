/** Stores a command's effect, its fact and its receipt in one transaction. */
import type { PendingCommand } from '../../clearance/commands/pending.ts'
import type { Ruling } from '../../clearance/commands/rulings.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { type Reply, sayOutcome, sayReply } from '../../clearance/messages/replies.ts'
import type { Write } from '../../db/db.ts'
import { markEscalatedDue } from '../../db/pulls.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { wakeDue } from '../../services/fan-out.ts'
import { announceFreeze } from '../../services/freezes.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

/** What a command does, beyond being stored. */
export interface Effect {
  accepted: boolean
  replies: Reply[]
  writes?: Write[]
  grantor?: string
}

export async function saveCommand(
  pass: Pass,
  { activePolicy, snapshot }: DecidedPull,
  pending: PendingCommand,
  ruling: Ruling,
  effect: Effect,
  outsider: boolean,
): Promise<void> {
  const { db, now, log } = pass.services
  const { key, at, by, via, command } = pending
  const { accepted, grantor, writes = [] } = effect
  const sha = snapshot.pull.head
  // An outsider gets only one refusal, so that nobody can make the App flood a conversation.
  const told = factsOf(pass.facts, 'command').some((fact) => fact.by.id === by.id && fact.spoken)
  const silent = (ruling.ruling === 'refused' && ruling.silent) || (outsider && told)
  const spoken =
    !silent && activePolicy.policy.mode !== 'observe' && (via === 'comment' || accepted)
  const reason =
    accepted && 'reason' in command && command.reason ? `\nReason: ${command.reason}` : ''
  const outcome = sayOutcome(by.login, command.name, accepted, via)
  const reply = `${outcome} ${effect.replies.map(sayReply).join(' ')}${reason}`
  const lifted = ruling.ruling === 'accepted' ? ruling.lifted : undefined

  pass.addFacts({
    kind: 'command',
    key,
    at,
    by,
    via,
    command,
    accepted,
    sha,
    reply,
    spoken,
    lifted,
    grantor,
  })
  const delegate = grantor && by.login
  const receipt = {
    kind: 'command',
    by: by.login,
    via,
    command,
    accepted,
    sha,
    reply,
    grantor,
    delegate,
  } as const
  const receipts =
    silent || ['invalid', 'help', 'status'].includes(command.name)
      ? []
      : [addReceipt(db, pass.key, now(), receipt, `${key}:${pass.key.number}`)]
  const regranted = accepted && (!!grantor || ['delegate', 'revoke'].includes(command.name))
  await pass.save(
    ...writes,
    ...receipts,
    ...(regranted ? [markEscalatedDue(db, pass.key.repoId)] : []),
  )
  log('command', {
    repo: pass.key.repoId,
    number: pass.key.number,
    by: by.login,
    command: command.name,
    accepted,
  })
  if (accepted && ['freeze', 'unfreeze'].includes(command.name))
    await announceFreeze(pass.services, pass.key.repoId, [snapshot.pull.base])
  if (regranted || (accepted && command.name === 'judge'))
    await wakeDue(pass.services, pass.key.repoId)
}
