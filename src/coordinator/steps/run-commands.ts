/** Carries out commands. A command's effect, its fact and its receipt are one transaction. */

import { rulesWouldMerge } from '../../clearance/commands/calibration.ts'
import { type PendingCommand, pendingCommands } from '../../clearance/commands/pending.ts'
import { type Ruling, rule } from '../../clearance/commands/rulings.ts'
import { contextOf } from '../../clearance/context.ts'
import type { Decision } from '../../clearance/decision.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import type { Reply } from '../../clearance/messages/replies.ts'
import { sayReply } from '../../clearance/messages/replies.ts'
import { addGrant, addJudgement, type Grant, spendRound } from '../../db/authority.ts'
import type { Write } from '../../db/db.ts'
import { markDue } from '../../db/pulls.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { GitHubError, isRefusal, OutOfRequests } from '../../github/client/errors.ts'
import { readCollaborator } from '../../github/repo/rules.ts'
import { wakeDue } from '../../services/fan-out.ts'
import { inert } from '../../text/quote.ts'
import { iso } from '../../text/words.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

/** Each costs a few D1 queries, of which one invocation has 50. */
const COMMANDS_PER_PASS = 8

interface Effect {
  accepted: boolean
  replies: Reply[]
  writes?: Write[]
  grantor?: string
}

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
      decided = pass.judge(await pass.complete(decided.live))
      continue
    }
    if (done++ === COMMANDS_PER_PASS) throw new OutOfRequests()

    const ruling = rule(pending, c, decided.decision)
    const effect = await effectOf(pass, decided, pending, ruling)
    const stranger = !c.trust.canWrite(pending.by) && !c.trust.wrote(pending.by) && !effect.accepted
    await note(pass, decided, pending, ruling, effect, stranger)
    decided = pass.judge(decided)
  }
  return decided
}

async function note(
  pass: Pass,
  { activePolicy, snapshot }: DecidedPull,
  pending: PendingCommand,
  ruling: Ruling,
  effect: Effect,
  stranger: boolean,
): Promise<void> {
  const { db, now, log } = pass.services
  const { key, at, by, via, command } = pending
  const { accepted, grantor, writes = [] } = effect
  const sha = snapshot.pull.head
  // A stranger hears one refusal, so that nobody can make the App flood a conversation.
  const told = factsOf(pass.facts, 'command').some((fact) => fact.by.id === by.id && fact.spoken)
  const silent = (ruling.ruling === 'refused' && ruling.silent) || (stranger && told)
  const spoken =
    !silent && activePolicy.policy.mode !== 'observe' && (via === 'comment' || accepted)
  const reason =
    accepted && 'reason' in command && command.reason ? `\nReason: ${command.reason}` : ''
  const what =
    command.name === 'invalid' ? '' : ` ${command.name}${via === 'page' ? ', from the page' : ''}`
  const reply = `${accepted ? 'Done' : 'Refused'}${what && `:${what}`} (${by.login}). ${effect.replies.map(sayReply).join(' ')}${reason}`
  const lifted = ruling.ruling === 'accepted' ? ruling.lifted : undefined

  pass.note({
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
    silent || command.name === 'invalid'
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
  if (accepted && command.name === 'judge') await wakeDue(pass.services, pass.key.repoId)
}

async function effectOf(
  pass: Pass,
  decided: DecidedPull,
  pending: PendingCommand,
  { ruling, reply }: Ruling,
): Promise<Effect> {
  const { db, now } = pass.services
  const { repoId } = pass.key
  const { command, by, at } = pending
  const key = `${pending.key}:${pass.key.number}`
  if (ruling === 'refused') return { accepted: false, replies: [reply] }
  if (ruling === 'needs-grant') {
    const { spent, grant } = await spendRound(db, repoId, { key, delegateId: by.id, at }, now())
    if (!spent || !grant)
      return {
        accepted: false,
        replies: grant ? [whyNot(grant, at, now())] : [reply, { code: 'no-grant', by: by.login }],
      }
    const left = grant.rounds - grant.spent
    const added: Reply = { code: 'round-from-grant', grantor: grant.grantor, left }
    return { accepted: true, replies: [added], grantor: grant.grantor }
  }

  switch (command.name) {
    case 'delegate':
    case 'revoke': {
      const user = (await readCollaborator(pass.github, pass.name, command.login))?.user
      if (!user)
        return { accepted: false, replies: [{ code: 'no-such-account', login: command.login }] }
      const { rounds, hours } = command.name === 'delegate' ? command : { rounds: 0, hours: 0 }
      const grant = {
        repoId,
        key,
        delegateId: user.id,
        delegate: user.login,
        grantor: by.login,
        rounds,
        at,
      }
      return {
        accepted: true,
        replies: [reply],
        writes: [addGrant(db, { ...grant, expiresAt: at + hours * 3_600_000 })],
      }
    }
    case 'judge':
      return {
        accepted: true,
        replies: [reply],
        writes: judgement(pass, decided, pending, command.call),
      }
    case 'revert':
      return revert(pass, decided, pending, command.reason)
    default:
      return { accepted: true, replies: [reply] }
  }
}

function whyNot({ grantor, rounds, at, expiresAt }: Grant, askedAt: number, now: number): Reply {
  if (rounds === 0) return { code: 'grant-revoked', grantor }
  if (expiresAt <= now) return { code: 'grant-expired', grantor, at: iso(expiresAt) }
  return { code: at > askedAt ? 'grant-came-later' : 'grant-spent', grantor }
}

function judgement(
  pass: Pass,
  decided: DecidedPull,
  { by, at }: PendingCommand,
  call: 'merge' | 'changes' | 'close' | 'revert',
): Write[] {
  const { db } = pass.services
  const { storedPull, key, facts } = pass
  const { policy } = decided.activePolicy
  const sha = decided.snapshot.pull.head
  // The owner judges what was decided, and a closed pull request would now fail `ready` for that alone.
  const stored = storedPull.row?.status
  const { gates, evidence }: Pick<Decision, 'gates' | 'evidence'> =
    stored?.state === 'merged' ? stored : decided.decision
  const rulesMerge = rulesWouldMerge({ gates, evidence })
  const model = evidence.second_read
  const modelMerge =
    model && model.verdict === 'merge' && model.confidence >= policy.second_read.min_confidence

  const again = factsOf(facts, 'command').some(
    (f) => f.accepted && f.sha === sha && ['judge', 'revert'].includes(f.command.name),
  )
  if (!again) storedPull.judged++
  const write = addJudgement(db, { ...key, sha, call, by: by.login, at, rulesMerge, modelMerge })
  return !again && storedPull.judged <= policy.merge.audited_decisions
    ? [write, markDue(db, [key.repoId])]
    : [write]
}

/** Tried once: after a lost reply, a second call would open a second pull request. */
async function revert(
  pass: Pass,
  decided: DecidedPull,
  pending: PendingCommand,
  reason: string,
): Promise<Effect> {
  const notice = `revert:${pending.key}`
  const writes = judgement(pass, decided, pending, 'revert')
  const unsure: Effect = {
    accepted: false,
    replies: [{ code: 'revert-unconfirmed' }],
    writes,
  }
  if (factsOf(pass.facts, 'notice').some((fact) => fact.notice === notice)) return unsure
  if (pass.github.budget.left < 1) throw new OutOfRequests()
  pass.note({ kind: 'notice', key: `notice:${notice}`, at: pending.at, notice })
  await pass.save()
  try {
    const body = `Reverts #${pass.key.number}.\n\n${inert(`${pending.by.login} asked for this: ${reason}`)}`
    const number = await pass.actions.revert(decided.live.nodeId, body)
    return {
      accepted: true,
      replies: [{ code: 'reverted', number }],
      writes,
    }
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    return isRefusal(error)
      ? { ...unsure, replies: [{ code: 'revert-refused', message: error.apiMessage }] }
      : unsure
  }
}
