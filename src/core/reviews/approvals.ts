/**
 * Turns approvals and requests for changes into signals, and finds each reviewer's present verdict.
 */

import type { Basics } from '../basics.ts'
import {
  placeNamed,
  placePost,
  type Signal,
  saidSince,
  unlessOfOtherChange,
} from '../heads/attribution.ts'
import { type Account, GHOST, isApp } from '../inputs/account.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { isReleased } from '../inputs/obstacle.ts'
import { isOwnText, type PostRecord } from '../inputs/records.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from '../trust/trust.ts'

type Context = Pick<Basics, 'snapshot' | 'heads' | 'trust' | 'records' | 'commands' | 'released'>

/** A request for changes that is still in force. */
interface Objection {
  signal: Signal
  /** Set when it looks withdrawn on GitHub, or its source can no longer withdraw it. */
  obstacle: Obstacle | null
}

export interface Reviews {
  signals: Signal[]
  /** The approvals that count for the current head, one per reviewer. */
  approvals: Signal[]
  /** The approvals of the current head that show that a person looked at it. */
  approvalsByPerson: Signal[]
  objections: Objection[]
}

export function reviewsOf(context: Context): Reviews {
  const { trust } = context
  const signals = [...context.records.values()]
    .flatMap((record) => signalOf(record, context) ?? [])
    .concat(signOffs(context))
    .map((signal) => unlessOfOtherChange(signal, context.heads))
    .sort((a, b) => a.at - b.at || (a.record?.post.id ?? 0) - (b.record?.post.id ?? 0))

  const approvals = new Map<string, Signal>()
  const approvalsByPerson = new Map<string, Signal>()
  const objections = new Map<string, Objection>()
  const withdraw = (reviewerKey: string): void => {
    approvals.delete(reviewerKey)
    approvalsByPerson.delete(reviewerKey)
  }
  for (const signal of signals) {
    // Deleted accounts cannot be told apart, so none speaks for another.
    const reviewerKey = signal.by.id === GHOST.id ? `${signal.record?.key}` : signal.reviewerKey
    if (signal.kind === 'approval') {
      const withdraws = signal.form === 'review' && signal.record?.live
      const selfLifted =
        withdraws && objections.has(reviewerKey) && trust.isSelfLift(signal.by, signal.by)
      if (signal.ordered || selfLifted) keepObjection(objections, reviewerKey, context, selfLifted)
      else if (withdraws) objections.delete(reviewerKey)
      if (signal.record?.post.state === 'dismissed') withdraw(reviewerKey)
      if (signal.status === 'counted') approvals.set(reviewerKey, signal)
      if (signal.byPerson) approvalsByPerson.set(reviewerKey, signal)
    } else if (signal.status !== 'ignored') {
      withdraw(reviewerKey)
      const objection = objectionOf(signal, context)
      if (objection) objections.set(reviewerKey, objection)
      else objections.delete(reviewerKey)
    }
  }

  const standing = new Set([
    ...approvals.values(),
    ...[...objections.values()].map((o) => o.signal),
  ])
  for (const signal of signals) {
    if (standing.has(signal)) signal.status = 'counted'
    else if (signal.status === 'counted') {
      signal.status = 'ignored'
      signal.why = { code: 'superseded', sha: signal.head.sha }
    }
  }
  return {
    signals,
    approvals: [...approvals.values()],
    approvalsByPerson: [...approvalsByPerson.values()],
    objections: [...objections.values()],
  }
}

/** A bot that was told to approve has not withdrawn its request for changes, and nor has an agent's owner. */
function keepObjection(
  objections: Map<string, Objection>,
  reviewerKey: string,
  context: Context,
  selfLifted = false,
): void {
  const signal = objections.get(reviewerKey)?.signal
  if (!signal) return
  const key = `ordered:${signal.record?.key}`
  const code = selfLifted ? 'changes' : 'changes-withdrawn-on-order'
  const name = { code, by: signal.by.login } as const
  const obstacle = { key, at: signal.at, name, source: signal.by, selfLifted }
  if (isReleased(obstacle, context)) objections.delete(reviewerKey)
  else objections.set(reviewerKey, { signal, obstacle })
}

/** An owner's `approve` counts as one independent approval by a person. */
function signOffs({ commands, heads, trust }: Context): Signal[] {
  return commands
    .filter((fact) => fact.command.name === 'approve' && trust.provesPerson(fact))
    .map(({ by, at, sha }) => {
      const placement = placeNamed(sha, at, heads)
      const base = { by, reviewerKey: trust.reviewerKey(by), at, since: at, signOff: true }
      const byPerson = placement.status === 'counted'
      return { ...base, ...placement, byPerson, kind: 'approval', form: 'comment' }
    })
}

function signalOf(record: PostRecord, { snapshot, heads, trust }: Context): Signal | null {
  const { post, live, versions } = record
  const { author, reading } = post
  const given =
    post.state === 'dismissed'
      ? (dismissalOf(record, snapshot)?.was ?? versions[0]?.state)
      : post.state
  const base = {
    by: author,
    reviewerKey: trust.reviewerKey(author),
    at: post.at,
    since: post.at,
    record,
  }
  const nowhere = placeNamed('', post.at, heads)

  if (given === 'changes_requested') {
    const placement = placePost(record, heads, post.at) ?? nowhere
    const signal: Signal = { ...base, ...placement, kind: 'changes-requested', form: 'review' }
    return trust.mayRequestChanges(author, post.at) ? signal : ignored(signal, 'may-not-object')
  }

  // A review bot's clean answer is handled in `bot-signals.ts`. From anyone else, a clean reading
  // is a structured SHIP verdict, which counts as an approval.
  const ships = reading.type === 'clean' && !!reading.sha && !isReviewBot(author, trust)
  if (given !== 'approved' && !ships) return null
  if (reading.type === 'none' && reading.void) return null
  const placement = placePost(record, heads, ships ? saidSince(record) : post.at) ?? {
    ...nowhere,
    why: { code: 'on-unknown-commit' } as const,
  }
  const form = given === 'approved' ? 'review' : 'comment'
  const signal: Signal = { ...base, ...placement, kind: 'approval', form }
  if (!live) return ignored(signal, 'approval-gone')
  if (post.state === 'dismissed') return ignored(signal, 'approval-dismissed')
  if (reading.sha && !isOwnText(post)) return ignored(signal, 'approval-edited')
  const instructor = trust.orderedApproval(author, post.at, placement.head.at)
  if (instructor) {
    const why = { code: 'ordered-approval', sha: signal.head.sha, by: instructor.login } as const
    return { ...signal, certain: false, status: 'ignored', why, ordered: true }
  }
  signal.byPerson =
    form === 'review' && signal.status === 'counted' && trust.may('supply-person', author)
  const wrote =
    trust.wrote(author) || (isApp(author) && !trust.isAgent(author) && trust.onAuthorsSide(author))
  if (trust.isReviewer(author) && !wrote) return signal
  const unlisted = isApp(author) || trust.canWrite(author)
  const why = wrote ? 'by-contributor' : unlisted ? 'not-listed' : 'not-a-reviewer'
  // It is no approval, but it does withdraw its author's own findings.
  return { ...ignored(signal, why), certain: signal.certain }
}

function isReviewBot(account: Account, trust: Trust): boolean {
  return isApp(account) && trust.reviewerKey(account) !== String(account.id)
}

type Discount =
  | 'may-not-object'
  | 'approval-gone'
  | 'approval-dismissed'
  | 'approval-edited'
  | 'by-contributor'
  | 'not-listed'
  | 'not-a-reviewer'

function ignored(signal: Signal, code: Discount): Signal {
  return { ...signal, certain: false, status: 'ignored', why: { code, sha: signal.head.sha } }
}

function dismissalOf({ post }: PostRecord, { events }: Snapshot) {
  return events.filter((event) => event.kind === 'dismissed').find((e) => e.review === post.id)
}

function objectionOf(signal: Signal, context: Context): Objection | null {
  const { snapshot, trust } = context
  const { record, by: source } = signal
  if (record?.post.state !== 'dismissed') {
    const name = { code: 'changes-orphaned', by: source.login } as const
    const orphaned = { key: `orphaned:${record?.key}`, at: signal.at, name }
    if (isReleased(orphaned, context)) return null
    const left = trust.hasLeft(source) && !trust.canWrite(source)
    return { signal, obstacle: left ? orphaned : null }
  }
  const { by = null, at = signal.at } = dismissalOf(record, snapshot) ?? {}
  const obstacle: Obstacle = {
    key: `dismissed:${record.key}`,
    at,
    name: { code: 'changes-dismissed', by: source.login, dismisser: by?.login ?? null },
    source,
    selfLifted: trust.isSelfLift(by, source),
  }
  if (isReleased(obstacle, context) || trust.lifts({ by, at, source })) return null
  return { signal, obstacle }
}

export function isIndependent(approval: Signal, trust: Trust): boolean {
  return !!approval.signOff || trust.may('clear-external-lane', approval.by)
}
