/** The budget of review rounds must hold, and no disagreement may be open. */

import type { GateContext } from '../context.ts'
import { type Finding, isBlocking } from '../findings/raised.ts'
import { isClearance } from '../findings/withdrawal.ts'
import type { Signal } from '../heads/attribution.ts'
import type { Head } from '../heads/heads.ts'
import { inheritedObstacle, originsOf } from '../inheritance.ts'
import { factsOf } from '../inputs/facts.ts'
import { type Obstacle, unreleased } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import type { Position } from '../messages/notices.ts'
import { defineGate, escalate, type GateResult, pass } from './gate.ts'

export const roundsGate = defineGate({
  id: 'rounds',
  passesWhen: 'The pull request is within its limit of review rounds, and no disagreement is open.',
  order: 100,
  override: 'waives',
  needs: { wait: 'agreement', fail: 'agreement', 'rounds-used-up': 'round' },
  passesOn: { kind: 'round', find: usedRounds },
  judge,
})

function judge(c: GateContext): GateResult {
  const open = disagreements(c)
  if (open[0]) {
    return {
      ...escalate(open[0].reason),
      obstacles: open.map(({ key, at, name }) => ({ key, at, name })),
      notices: open.map(({ key, reason, positions }) => ({
        key,
        reason: { code: 'disagreement', reason, positions },
      })),
    }
  }
  const { blocked, allowed } = roundsOf(c)
  const earlier = blocked.filter((sha) => !c.heads.covers(sha))
  if (earlier.length === 0 || earlier.length < allowed)
    return pass({ code: 'rounds-left', used: blocked.length, allowed })
  const inherited = c.inherited.standing.filter(({ kind }) => kind === 'round')
  const reason: Reason = {
    code: 'rounds-used-up',
    blocked: earlier,
    allowed,
    origins: originsOf(inherited),
  }
  const grant = grantOf(c)
  if (grant) {
    const { delegate, grantor, left, expiresAt } = grant
    return {
      ...escalate({ ...reason, grant: { login: delegate.login, grantor, left } }),
      actor: 'author',
      nextPassAt: expiresAt,
      obstacles: inherited.map(inheritedObstacle),
    }
  }
  return {
    ...escalate(reason),
    notices: [{ key: `rounds:${allowed}`, reason: { code: 'escalation', reason } }],
    obstacles: inherited.map(inheritedObstacle),
  }
}

function usedRounds(c: GateContext): Obstacle[] {
  const at = c.snapshot.pull.createdAt
  return roundsOf(c).own.map((sha) => ({
    key: `round:${sha}`,
    at,
    name: { code: 'round', sha },
    sha,
  }))
}

/**
 * A round is a commit that a bot or an agent identity blocked. `blocked` includes the rounds that were
 * inherited, `own` does not, and `allowed` is the budget.
 */
export function roundsOf(c: GateContext): { blocked: string[]; own: string[]; allowed: number } {
  const { trust } = c
  const blocks = [
    ...c.raised.filter((finding) => finding.counts && finding.severe),
    ...c.signals.filter(
      (s) => s.kind === 'changes-requested' && trust.mayRequestChanges(s.by, s.at),
    ),
  ].filter(({ by }) => trust.bot(by) || (trust.isAgent(by) && by.id !== c.snapshot.pull.author.id))
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const own = [
    ...new Set(
      blocks.sort((a, b) => a.at - b.at).map((one) => beforeEarlyUpdates(c, commitOf(c, one))),
    ),
  ]
  return {
    blocked: [...new Set([...c.inherited.standing.flatMap(({ sha }) => sha ?? []), ...own])],
    own,
    allowed: c.policy.review.max_rounds + new Set([...added, ...c.inherited.addedRounds]).size,
  }
}

/** A grant that the author's side can spend. The author's own comes first. */
export function grantOf({ ledger, trust, snapshot, now }: GateContext) {
  const usable = (ledger.grants ?? []).filter(
    ({ delegate, expiresAt }) => now < expiresAt && trust.onAuthorsSide(delegate),
  )
  return usable.find(({ delegate }) => delegate.id === snapshot.pull.author.id) ?? usable[0]
}

/** A review may be of a head that came and went unseen, and that is a round too. */
function commitOf(
  { heads }: GateContext,
  { head, record }: Pick<Signal, 'head' | 'record'>,
): string {
  // GitHub gives a reply the commit of its thread's first comment.
  const named = record?.post.kind === 'reply' ? null : record?.commit
  const unseen = named && !heads.firstArrival(named) && heads.all.some(({ afterGap }) => afterGap)
  return unseen ? named : head.sha
}

/** An early update changes no code, so a block of its commit belongs to the round of the author's. */
function beforeEarlyUpdates(c: GateContext, sha: string): string {
  const { facts } = c.ledger
  const from = factsOf(facts, 'carry').find(({ to, identical }) => identical && to === sha)?.from
  const early = from && factsOf(facts, 'update').some((fact) => fact.early && fact.from === from)
  return early ? beforeEarlyUpdates(c, from) : sha
}

// Disputes that more rounds will not settle.

interface Disagreement extends Obstacle {
  reason: Reason
  positions: Position[]
}

function disagreements(c: GateContext): Disagreement[] {
  return unreleased([...raisedAgain(c), ...splitAgents(c)], c)
}

/** A reviewer blocks the same path again, of the same change, after a rebuttal. */
function raisedAgain(c: GateContext): Disagreement[] {
  const groups = new Map<string, Finding[]>()
  for (const finding of c.raised.toSorted((a, b) => a.at - b.at)) {
    if (!isBlocking(finding) || !finding.path) continue
    const key = `${finding.reviewerKey}:${finding.path}`
    if (groups.has(key)) groups.get(key)?.push(finding)
    else groups.set(key, [finding])
  }
  const sameChange = (a: { head: Head }, b: { head: Head }): boolean =>
    c.comparisons.between(a.head.sha, b.head.sha) === false
  const lastOnEachHead = [...groups.values()].flatMap((group) =>
    [...new Map(group.map((one) => [one.head.sha, one])).values()].map((again) => ({
      group,
      again,
    })),
  )
  return lastOnEachHead.flatMap(({ group, again }): Disagreement | [] => {
    const rebuttal = group
      .filter((first) => first.batch !== again.batch && first.at < again.at)
      .flatMap((first) => c.threads.rebuttals(first).map((one) => ({ ...one, first })))
      .find(({ at, first }) => at <= again.at && sameChange(first, again))
    // Asking about the same change until the answer changes settles nothing; a cleared fix does.
    const fixed =
      rebuttal &&
      c.signals.some(
        (s) =>
          s.reviewerKey === again.reviewerKey &&
          s.since > again.at &&
          isClearance(s) &&
          !sameChange(again, s),
      )
    if (!rebuttal || fixed) return []
    const { by, path, head, title, record, at } = again
    if (!path) return []
    const rebutter = rebuttal.by.login
    return {
      key: `disagreement:${record.key}`,
      at,
      name: { code: 'disagreement-over-path', path },
      reason: { code: 'blocked-again', by: by.login, path, sha: head.sha, rebutter },
      positions: [
        { code: 'raises', by: by.login, text: title },
        { code: 'rebuts', by: rebutter, text: rebuttal.text },
      ],
    }
  })
}

/** One agent identity approves the head on which another requests changes. */
function splitAgents({ approvals, objections, trust, heads }: GateContext): Disagreement[] {
  const approval = approvals.find(({ by }) => trust.isAgent(by))
  if (!approval) return []
  return objections
    .map(({ signal }) => signal)
    .filter(({ by, head }) => trust.isAgent(by) && heads.covers(head.sha))
    .map(({ by, head: { sha }, at, record }) => ({
      key: `disagreement:${record?.key}`,
      at: Math.max(at, approval.at),
      name: { code: 'disagreement-over-head', sha },
      reason: { code: 'agents-disagree', approver: approval.by.login, objector: by.login, sha },
      positions: [
        { code: 'approves', by: approval.by.login, text: approval.record?.post.excerpt ?? null },
        { code: 'objects', by: by.login, text: record?.post.excerpt ?? null },
      ],
    }))
}
