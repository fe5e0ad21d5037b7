/** Carries out the effects that commands ask for: grants, judgements, reverts, freezes and retries. */

import type { Effect, PendingCommand, Ruling } from '../../core/commands/table.ts'
import type { Decision } from '../../core/decision.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import type { Reply } from '../../core/messages/replies.ts'
import { revertIn } from '../../core/messages/replies.ts'
import { rulesWouldMerge } from '../../core/status/status.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { findRevert } from '../../github/pull/reverts.ts'
import { readCollaborator, readCollaborators } from '../../github/repo/rules.ts'
import { announceFreeze, wakeDue } from '../../services/fan-out.ts'
import { addGrant, addJudgement, type Grant, spendRound } from '../../store/authority.ts'
import type { Write } from '../../store/db.ts'
import {
  hasRoomFor,
  liftFreezes,
  MAX_FREEZES,
  personsFreeze,
  saveFreeze,
} from '../../store/freezes.ts'
import { markDue, markEscalatedDue } from '../../store/pulls.ts'
import { inert } from '../../text/quote.ts'
import { iso } from '../../text/words.ts'
import { execute } from '../writes/executor.ts'
import type { DecidedPull, Pass } from './pass.ts'

const MAX_COLLABORATOR_PAGES = 5

/** What became of a command. */
export interface Outcome {
  accepted: boolean
  replies: Reply[]
  /** To store in the same transaction as the command. */
  writes?: Write[]
  /** Wakes whoever it concerns, once it is stored. */
  announce?: () => Promise<void>
  grantor?: string
}

export async function carryOut(
  pass: Pass,
  decided: DecidedPull,
  pending: PendingCommand,
  { accepted, reply, effect }: Ruling,
): Promise<Outcome> {
  const { services, storedPull } = pass
  const { db, now } = services
  const { repoId } = pass.key
  const { base, head } = decided.snapshot.pull
  const { by, via, at } = pending
  const ruled = { accepted, replies: [reply] }
  const tellBase = (): Promise<void> => announceFreeze(services, repoId, [base])

  switch (effect?.kind) {
    case undefined:
      return ruled
    case 'grant':
      return grant(pass, pending, effect, reply)
    case 'spend-round':
      return spendFromGrant(pass, pending, reply)
    case 'judge': {
      const writes = judgement(pass, decided, pending, effect.call)
      return { ...ruled, writes, announce: () => wakeDue(services, repoId) }
    }
    case 'revert':
      return revert(pass, decided, pending, effect.reason)
    case 'freeze': {
      const terms = { ...personsFreeze(via, by, base, effect.reason), repoId, at }
      if (!hasRoomFor(terms.key, storedPull.freezes))
        return refused({ code: 'too-many-freezes', max: MAX_FREEZES })
      storedPull.freezes = [...storedPull.freezes.filter(({ key }) => key !== terms.key), terms]
      const midway =
        decided.activePolicy.policy.merge.train.enabled && (await isMidLanding(pass, base))
      const replies: Reply[] = midway
        ? [...ruled.replies, { code: 'frozen-mid-landing', base }]
        : ruled.replies
      return { ...ruled, replies, writes: saveFreeze(db, terms), announce: tellBase }
    }
    case 'unfreeze':
      storedPull.freezes = storedPull.freezes.filter(({ key }) => !effect.keys.includes(key))
      return { ...ruled, writes: liftFreezes(db, repoId, effect.keys, now()), announce: tellBase }
    case 'retry': {
      const { enabled } = decided.activePolicy.policy.merge.train
      const retried =
        enabled && (await services.base({ repoId, name: base }).retry(head, pending.key))
      return retried ? ruled : refused({ code: 'nothing-to-retry' })
    }
  }
}

/** A freeze must not wait for the base's object, so no answer counts as no. */
async function isMidLanding({ services, key }: Pass, name: string): Promise<boolean> {
  const summary = await services
    .base({ repoId: key.repoId, name })
    .describe()
    .catch(() => null)
  const { phase, members = [] } = summary?.batch ?? {}
  return !!summary?.untested_tip || (phase === 'landing' && members.length > 1)
}

function refused(...replies: Reply[]): Outcome {
  return { accepted: false, replies }
}

/** A pull request whose rounds are used up names a grant that it could spend, so those are woken. */
function changingGrants({ services, key }: Pass, reply: Reply, ...writes: Write[]): Outcome {
  return {
    accepted: true,
    replies: [reply],
    writes: [...writes, markEscalatedDue(services.db, key.repoId)],
    announce: () => wakeDue(services, key.repoId),
  }
}

async function grant(
  pass: Pass,
  { key, by, at }: PendingCommand,
  { login, rounds, hours }: Extract<Effect, { kind: 'grant' }>,
  reply: Reply,
): Promise<Outcome> {
  const { user, permission } = (await readCollaborator(pass.github, pass.name, login)) ?? {}
  if (!user) return refused({ code: 'no-such-account', login })
  if (rounds > 0 && !(await hasAccess(pass, user.login, permission)))
    return refused({ code: 'delegate-lacks-access', login: user.login })
  const write = addGrant(pass.services.db, {
    repoId: pass.key.repoId,
    key: `${key}:${pass.key.number}`,
    delegateId: user.id,
    delegate: user.login,
    grantor: by.login,
    rounds,
    at,
    expiresAt: at + hours * 3_600_000,
  })
  return changingGrants(pass, reply, write)
}

/** `lack` says why the asker's own authority does not allow a round. */
async function spendFromGrant(
  pass: Pass,
  { key, by, at }: PendingCommand,
  lack: Reply,
): Promise<Outcome> {
  const { db, now } = pass.services
  const use = { key: `${key}:${pass.key.number}`, delegateId: by.id, at }
  const { spent, grant } = await spendRound(db, pass.key.repoId, use, now())
  if (!grant) return refused(lack, { code: 'no-grant', by: by.login })
  if (!spent) return refused(whyNot(grant, at, now()))
  const { grantor } = grant
  const left = grant.rounds - grant.spent
  return { ...changingGrants(pass, { code: 'round-from-grant', grantor, left }), grantor }
}

/** Everyone can read a public repository, so `read` counts only if the account is a collaborator. */
async function hasAccess({ github, name }: Pass, login: string, access?: string): Promise<boolean> {
  // An App is never a collaborator.
  if (login.endsWith('[bot]')) return true
  if (access !== 'read') return access !== 'none'
  const all = await readCollaborators(github, name, 'pull', MAX_COLLABORATOR_PAGES)
  return all?.includes(login.toLowerCase()) ?? true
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

/** GitHub opens a pull request each time that it is asked, so after any attempt the last one is looked for. */
async function revert(
  pass: Pass,
  decided: DecidedPull,
  pending: PendingCommand,
  reason: string,
): Promise<Outcome> {
  const notice = `revert:${pending.key}`
  const earlier = await standingRevert(pass, decided)
  const told = factsOf(pass.facts, 'command').some(
    (fact) => fact.accepted && fact.command.name === 'revert' && revertIn(fact.reply) === earlier,
  )
  if (earlier && told) return refused({ code: 'revert-exists', number: earlier })
  const writes = judgement(pass, decided, pending, 'revert')
  if (earlier) return { accepted: true, replies: [{ code: 'reverted', number: earlier }], writes }
  const unsure: Outcome = {
    accepted: false,
    replies: [{ code: 'revert-unconfirmed' }],
    writes,
  }
  const marker = { kind: 'notice', key: `notice:${notice}`, at: pending.at, notice } as const
  try {
    const body = `Reverts #${pass.key.number}.\n\n${inert(`${pending.by.login} asked for this: ${reason}`)}`
    const { mode } = decided.activePolicy.policy
    const call = await execute(pass, mode, {
      kind: 'revert',
      nodeId: decided.live.nodeId,
      body,
      marker,
    })
    if (!call.done) return unsure
    return {
      accepted: true,
      replies: [{ code: 'reverted', number: call.result }],
      writes,
    }
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    return isRefusal(error)
      ? { ...unsure, replies: [{ code: 'revert-refused', message: error.apiMessage }] }
      : unsure
  }
}

/** The number of a revert that an earlier attempt opened, unless it was closed without merging. */
async function standingRevert(pass: Pass, { snapshot }: DecidedPull): Promise<number | undefined> {
  const attempts = factsOf(pass.facts, 'notice').filter(({ notice }) =>
    notice.startsWith('revert:'),
  )
  if (attempts.length === 0) return undefined
  const { pull, app } = snapshot
  return findRevert(pass.github, pass.name, {
    ...pull,
    by: app?.login,
    since: pull.merged?.at ?? 0,
  })
}
