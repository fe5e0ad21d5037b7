/** Enough reviewers must have approved this head, and no request for changes may stand. */

import { botProfile } from '../../policy/index.ts'
import { botNamed } from '../../reviewers/index.ts'
import type { GateContext } from '../context.ts'
import { whyNotRoutine } from '../dependabot.ts'
import { type Finding, isBlocking } from '../findings/raised.ts'
import type { Signal } from '../heads/attribution.ts'
import { isApp } from '../inputs/account.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { MAX_ASKS } from './awaiting-bots.ts'
import { awaitingVouch, defineGate, fail, type GateResult, pass, wait } from './gate.ts'
import { awaitingPerson } from './person.ts'

export const approvalGate = defineGate({
  id: 'approval',
  passesWhen:
    "As many reviewers as `review.approvals` approved this head, not counting anyone who opened or pushed to the pull request. No request for changes remains, even from an earlier head. GitHub's own review rules, such as CODEOWNERS, are met. A person approved, if the change needs one.",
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
    person
      ? [person, ...ofScopes]
      : [...ofScopes, withUpdateNote(c, missingApproval(c)) ?? []].flat(),
  )
  return objection(c) ?? missing ?? unknownPusher(c) ?? approved(c)
}

function withUpdateNote(c: GateContext, result: GateResult | null): GateResult | null {
  const note = !c.routine && whyNotRoutine(c.policy.dependabot.auto, c.snapshot)
  return result && note ? { ...result, notes: [...(result.notes ?? []), note] } : result
}

function requestsForChanges({ objections }: GateContext): Obstacle[] {
  return objections.map(({ signal: { by, at, record } }) => ({
    key: `changes:${record?.key}`,
    at,
    name: { code: 'changes', by: by.login },
    source: by,
  }))
}

function objection(c: GateContext): GateResult | null {
  const { objections, snapshot, heads } = c
  const names = objections.map(({ signal }) => signal.by.login)
  if (names.length === 0) {
    return snapshot.pull.reviewRules === 'changes_requested' ? enforcedByGitHub(c) : null
  }
  const selfLifted = awaitingVouch(objections.map(({ obstacle }) => obstacle))
  if (selfLifted) return selfLifted
  // Once the author has pushed, it is for the reviewers to look again.
  const actor = objections.some(({ signal }) => heads.covers(signal.head.sha))
    ? 'author'
    : 'reviewer'
  const obstacles = objections.flatMap(({ obstacle }) => obstacle ?? [])
  const answered = objections.every(({ signal }) => isAnsweredBot(c, signal))
  if (obstacles.length === 0 && answered && objections[0])
    return standingReview(c, objections[0].signal, 'bot-changes-answered')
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

/** A review bot whose findings have all ended, and whose request for changes is all that is left. */
function isAnsweredBot({ raised, open, trust }: GateContext, { by, reviewerKey }: Signal): boolean {
  const isOwn = (finding: Finding): boolean =>
    finding.reviewerKey === reviewerKey && isBlocking(finding)
  return !!trust.bot(by) && raised.some(isOwn) && !open.some(isOwn)
}

/** GitHub enforces a reviewer's latest verdict, although it was released here or never counted. */
function enforcedByGitHub(c: GateContext): GateResult {
  const verdicts = c.signals.filter(
    ({ kind, form }) => form === 'review' && (kind === 'approval' || kind === 'changes-requested'),
  )
  const review = [...new Map(verdicts.map((one) => [one.by.id, one])).values()].find(
    ({ by, record }) => record?.post.state === 'changes_requested' && !c.trust.isOutsider(by),
  )
  return review
    ? standingReview(c, review, 'github-enforces-review')
    : fail('author', { code: 'github-changes-requested' })
}

/** Only a new review or a dismissal ends it. The author's side asks a bot twice before an owner is called. */
function standingReview(
  { trust, policy, heads }: GateContext,
  { by, at, record }: Signal,
  code: 'bot-changes-answered' | 'github-enforces-review',
): GateResult {
  const bot = botNamed(by.login) ?? trust.bot(by)
  const request = bot ? botProfile(policy, bot).request : null
  const asked = trust
    .requestsTo(by, Infinity)
    .filter((one) => one.forReview && one.at > Math.max(at, heads.current.at))
    .filter((one) => trust.may('ask-for-review', one.by))
  const mayAsk = bot ? asked.length < MAX_ASKS : !isApp(by) && trust.canWrite(by)
  const actor = !mayAsk ? 'owner' : bot ? 'author' : 'reviewer'
  return fail(actor, { code, by: by.login, url: record?.post.url ?? null, request, mayAsk })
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
