/** Runs the pending commands one at a time, and decides again after each. */

import { pendingCommands } from '../../core/commands/pending.ts'
import { historyOf, type PendingCommand, type Ruling, rule } from '../../core/commands/table.ts'
import { contextOf } from '../../core/context.ts'
import { anyWaitsFor } from '../../core/gates/registry.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { sayOutcome, sayReply } from '../../core/messages/replies.ts'
import { OutOfRequests } from '../../github/client/errors.ts'
import { listGrants } from '../../store/authority.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { carryOut, type Outcome } from './command-effects.ts'
import type { DecidedPull, Pass } from './pass.ts'

/** Each costs a few D1 queries, of which one invocation has 50. */
const COMMANDS_PER_PASS = 8

export async function runCommands(pass: Pass, first: DecidedPull): Promise<DecidedPull> {
  const mayHaveCommands =
    first.snapshot.posts.some((post) => post.command) ||
    pass.facts.some((fact) => fact.kind === 'button' || (fact.kind === 'post' && fact.post.command))
  let decided = first
  for (let done = 0; mayHaveCommands && !decided.snapshot.overflow; ) {
    const { policy, snapshot, ledger, now } = decided.inputs
    const c = contextOf(policy, snapshot, ledger, now)
    const [pending] = pendingCommands(c)
    if (!pending) break
    if (pass.lookups.reused) {
      pass.lookups.distrust()
      decided = pass.decide(await pass.complete(decided.live))
      continue
    }
    // The freezes were loaded before the comment was read, and it may be about a newer one.
    if (pending.command.name === 'unfreeze' && (await pass.rereadBase(decided))) {
      decided = pass.decide(decided)
      continue
    }
    if (done++ === COMMANDS_PER_PASS) throw new OutOfRequests()

    const ruling = rule(pending, c, decided.decision)
    const outcome = await carryOut(pass, decided, pending, ruling)
    const outsider =
      !c.trust.canWrite(pending.by) && !c.trust.wrote(pending.by) && !outcome.accepted
    await saveCommand(pass, decided, pending, ruling, outcome, outsider)
    decided = pass.decide(decided)
  }
  return decided
}

/** Stores a command's effect, its fact and its receipt in one transaction. */
async function saveCommand(
  pass: Pass,
  { activePolicy, snapshot }: DecidedPull,
  pending: PendingCommand,
  ruling: Ruling,
  outcome: Outcome,
  outsider: boolean,
): Promise<void> {
  const { db, now, log } = pass.services
  const { key, at, by, via, command } = pending
  const { accepted, grantor, writes = [], replies, announce } = outcome
  const sha = snapshot.pull.head
  // An outsider gets only one refusal, so that nobody can make the App flood a conversation.
  const told = factsOf(pass.facts, 'command').some((fact) => fact.by.id === by.id && fact.spoken)
  const silent = ruling.silent || (outsider && told)
  const spoken =
    !silent && activePolicy.policy.mode !== 'observe' && (via === 'comment' || accepted)
  const reason =
    accepted && 'reason' in command && command.reason ? `\nReason: ${command.reason}` : ''
  const opening = sayOutcome(by.login, command.name, accepted, via)
  const reply = `${opening} ${replies.map(sayReply).join(' ')}${reason}`
  const { lifted } = ruling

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
    silent || !historyOf(command)
      ? []
      : [addReceipt(db, pass.key, now(), receipt, `${key}:${pass.key.number}`)]
  await pass.save(...writes, ...receipts)
  log('command', {
    repo: pass.key.repoId,
    number: pass.key.number,
    by: by.login,
    command: command.name,
    accepted,
  })
  await announce?.()
}

/** Grants are read only once the rounds are used up, so that no other pass pays for the query. */
export async function decideWithGrants(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  if (!anyWaitsFor(decided.decision.gates, 'round')) return decided
  const grants = await listGrants(pass.services.db, pass.key.repoId)
  const live = grants
    .filter(({ rounds, spent, expiresAt }) => rounds > spent && expiresAt > decided.inputs.now)
    .map(({ delegateId: id, delegate: login, grantor, rounds, spent, expiresAt }) => ({
      delegate: { id, login },
      grantor,
      left: rounds - spent,
      expiresAt,
    }))
  if (live.length === 0) return decided
  pass.grants = live
  return pass.decide(decided)
}
