/** Enough reviewers must have approved this head, and no request for changes may stand. */

import type { GateContext } from '../context.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { awaitingVouch, defineGate, fail, type GateResult, pass, wait } from './gate.ts'
import { awaitingPerson } from './person.ts'

export const approvalGate = defineGate({
  id: 'approval',
  order: 70,
  override: 'waives',
  needs: { wait: 'approval', fail: 'withdrawal' },
  afterMerge: 'races',
  passesOn: { kind: 'changes', find: requestsForChanges },
  judge,
})

/** How long the gate waits for the activity API to say who pushed a head that no webhook announced. */
const WAIT_FOR_PUSHER = 60_000

function judge(c: GateContext): GateResult {
  const person = awaitingPerson(c)
  // An override by comment from the author's side waives everything else, but supplies no person.
  if (person && c.override) return person
  const ofScopes = missingScopeApprovals(c)
  const missing = together(
    person ? [person, ...ofScopes] : [...ofScopes, missingApproval(c) ?? []].flat(),
  )
  return objection(c) ?? missing ?? unknownPusher(c) ?? approved(c)
}

function requestsForChanges({ objections }: GateContext): Obstacle[] {
  return objections.map(({ signal: { by, at, record } }) => ({
    key: `changes:${record?.key}`,
    at,
    name: { code: 'changes', by: by.login },
    source: by,
  }))
}

function objection({ objections, snapshot, heads }: GateContext): GateResult | null {
  const names = objections.map(({ signal }) => signal.by.login)
  if (names.length === 0) {
    return snapshot.pull.reviewRules === 'changes_requested'
      ? fail('author', { code: 'github-changes-requested' })
      : null
  }
  const selfLifted = awaitingVouch(objections.map(({ obstacle }) => obstacle))
  if (selfLifted) return selfLifted
  // Once the author has pushed, it is for the reviewers to look again.
  const actor = objections.some(({ signal }) => heads.covers(signal.head.sha))
    ? 'author'
    : 'reviewer'
  const obstacles = objections.flatMap(({ obstacle }) => obstacle ?? [])
  if (obstacles.length === 0)
    return fail(actor, { code: 'changes-requested', names, pushed: actor === 'reviewer' })
  const reason: Reason = {
    code: 'changes-still-requested',
    names,
    obstacles: obstacles.map(({ name }) => name),
  }
  const orphaned = obstacles.some(({ name }) => name.code === 'changes-orphaned')
  return { ...fail(orphaned ? 'owner' : 'reviewer', reason), obstacles }
}

function missingApproval(c: GateContext): GateResult | null {
  const { policy, snapshot, heads, trust, approvals, signals } = c
  const { waived, approvals: ofScope } = policy.scoped
  const usual = c.routine || waived.approval ? 0 : policy.review.approvals
  const needed = Math.max(usual, ofScope?.needed ?? 0)
  const raised: Reason[] =
    ofScope && needed > usual ? [{ code: 'scope-sets-approvals', ...ofScope }] : []
  if (approvals.length >= needed) {
    return snapshot.pull.reviewRules === 'unmet'
      ? wait('reviewer', { code: 'github-rules-unmet', requested: snapshot.pull.requested })
      : null
  }
  const tally = { head: heads.current.sha, approvals: approvals.length, needed }
  const counted = new Set(approvals.map((approval) => approval.reviewerKey))
  const others = signals.filter((s) => s.kind === 'approval' && !counted.has(s.reviewerKey))
  const stale = others.findLast((signal) => signal.status === 'stale')
  if (stale) {
    const about = { ...tally, by: stale.by.login, where: stale.why }
    return { ...wait('reviewer', { code: 'approval-stale', ...about }), notes: raised }
  }

  const notes = others
    .slice(-1)
    .map(({ by, why }): Reason => ({ code: 'approval-discounted', by: by.login, where: why }))
  const done = [...trust.contributors, ...approvals.map(({ by }) => by)].map(({ login }) =>
    login.toLowerCase(),
  )
  const reviewers = policy.review.reviewers?.filter((entry) => !done.includes(entry)) ?? null
  const possible =
    !reviewers ||
    reviewers.length + approvals.length >= needed ||
    reviewers.some((entry) => entry.startsWith('@'))
  const result = possible
    ? wait('reviewer', { code: 'approval-missing', ...tally, reviewers })
    : wait('owner', { code: 'approval-impossible', ...tally })
  return { ...result, notes: [...raised, ...notes] }
}

/** An approver may turn out to have made a push that no webhook announced. */
function unknownPusher({
  heads,
  approvals,
  approvalsByPerson,
  now,
}: GateContext): GateResult | null {
  const nextPassAt = heads.current.at + WAIT_FOR_PUSHER
  const reported = heads.all.findLastIndex(({ source }) => source === 'activity')
  const unannounced =
    reported >= 0 && heads.all.slice(reported + 1).find(({ afterGap }) => afterGap)
  if (approvals.length + approvalsByPerson.length === 0 || !unannounced || now >= nextPassAt)
    return null
  return {
    ...wait('machine', { code: 'pusher-unknown', sha: unannounced.sha }),
    lagging: true,
    nextPassAt,
  }
}

function approved({ approvals, heads, routine, policy }: GateContext): GateResult {
  const names = approvals.map(({ by }) => by.login)
  if (names.length > 0) return pass({ code: 'approved', names, head: heads.current.sha })
  const waiver = policy.scoped.waived.approval
  if (waiver) return pass({ code: 'scope-waives', ...waiver })
  return pass({ code: routine ? 'approval-routine-update' : 'approval-not-needed' })
}

// Each scope's `from` needs approvals of its own. The `approval` gate reports those that are missing.

/** One result for each scope that still lacks an approval. */
function missingScopeApprovals(c: GateContext): GateResult[] {
  const { policy, approvals, trust, snapshot, heads, signals } = c
  const { reviewers } = policy.review
  const membersOf = (entries: string[]): string[] =>
    entries.flatMap((entry) => snapshot.teams[entry] ?? entry)
  const wrote = new Set(trust.contributors.map(({ login }) => login.toLowerCase()))
  const allowed = reviewers && new Set(membersOf(reviewers))

  return policy.scoped.from.flatMap(({ scope, names, needed }) => {
    const given = approvals.filter(({ by }) => trust.listed(names, by)).length
    if (given >= needed) return []
    const able = new Set(
      membersOf(names).filter((login) => !wrote.has(login) && (allowed?.has(login) ?? true)),
    )
    if (able.size < needed)
      return wait('owner', { code: 'scope-approval-impossible', scope, names })
    const tally = { head: heads.current.sha, approvals: given, needed }
    const counted = new Set(approvals.map(({ reviewerKey }) => reviewerKey))
    const notes = signals
      .filter(
        (s) => s.kind === 'approval' && !counted.has(s.reviewerKey) && trust.listed(names, s.by),
      )
      .slice(-1)
      .map(({ by, why }): Reason => ({ code: 'approval-discounted', by: by.login, where: why }))
    return {
      ...wait('reviewer', { code: 'scope-approval-missing', scope, names, ...tally }),
      notes,
    }
  })
}

/** Gives the first result, with the reasons of the others as its notes. */
function together([first, ...others]: GateResult[]): GateResult | null {
  if (!first) return null
  const notes = others.flatMap(({ reason, notes = [] }): Reason[] => [reason, ...notes])
  const all = [...(first.notes ?? []), ...notes]
  return { ...first, notes: [...new Map(all.map((note) => [JSON.stringify(note), note])).values()] }
}
