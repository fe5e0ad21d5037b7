/** Works out from a status which people it waits for. */

import type { Gate, Status } from '../decision.ts'
import { awaitsApproval } from '../gates/registry.ts'
import type { Reason } from '../messages/gates/index.ts'
import { holdingGates, isJudged } from './status.ts'

/** Why a pull request waits for someone, in the order in which the inbox lists them. */
export const CAPACITIES = ['owner', 'source', 'reviewer', 'author'] as const
export type Capacity = (typeof CAPACITIES)[number]

/** Stands for whoever is an owner of the repository. No login can be spelt like it. */
export const OWNERS = '@owners'

export interface Awaited {
  as: Capacity
  /** A login in lower case, an `@org/team`, or `OWNERS`. */
  who: string
  /** The members of that team who wrote the change, or have approved it already. */
  except?: string[]
}

/** What a person is in one repository. */
export interface Standing {
  owner: boolean
  writes: boolean
  /** Their login in lower case, and each `@org/team` that they are known to be in. */
  names: string[]
}

export function isAmong(entries: string[], { names }: Standing): boolean {
  return entries.some((entry) => names.includes(entry.toLowerCase()))
}

/** Bounds the rows that one pull request adds to the inboxes. */
const MAX_AWAITED = 30

/** A gate's own reason, and then its notes. */
export function reasonsOf({ code, params }: Gate): Reason[] {
  const { notes = [], ...own } = params ?? {}
  return [{ code, ...own } as Reason, ...(notes as Reason[])]
}

/** The logins, in lower case, whose approval counts for this head. */
export function approversOf({ evidence }: Status): string[] {
  return evidence.signals.flatMap(({ kind, status, by }) =>
    kind === 'approval' && status === 'counted' ? by.toLowerCase() : [],
  )
}

/** Whether this owner's Approve would bring some gate nearer to passing. */
export function approvalHelps(status: Status, who: Standing): boolean {
  const approved = isAmong(approversOf(status), who)
  const counts = (reason: Reason, index: number): boolean => {
    switch (reason.code) {
      case 'approval-missing':
      case 'approval-stale':
      case 'approval-impossible':
        // After a scope's reason, the approval that the scope needs will supply one of these too.
        return !approved && (index === 0 || reason.needed - reason.approvals > 1)
      case 'scope-approval-missing':
      case 'scope-approval-impossible':
        return !approved && isAmong(reason.names, who)
      default:
        return reason.code === 'person-needed'
    }
  }
  return holdingGates(status.gates).some((gate) => {
    if (gate.code === 'finding-needs-person' || gate.code === 'bot-unavailable') return true
    if (!awaitsApproval(gate)) return false
    return gate.id !== 'approval' || gate.code === 'unknown' || reasonsOf(gate).some(counts)
  })
}

/** Those whose own hold stands on this very pull request. */
export function holdersOf({ gates }: Status): string[] {
  return gates
    .flatMap(reasonsOf)
    .flatMap((reason) => (reason.code === 'held' ? reason.obstacles : []))
    .flatMap((name) => (name.code === 'hold' && !name.from ? name.by : []))
}

/** Empty only while the pull request waits for a machine, or is over. */
export function awaitedBy(status: Status): Awaited[] {
  const { actor, author, evidence } = status
  if (!actor || actor === 'machine') return []
  // An App or a deleted account has no inbox, so the owners hear of its pull request when it stops.
  if (actor === 'author') return [{ as: 'author', who: peopleAmong([author])[0] ?? OWNERS }]

  const gates = holdingGates(status.gates.filter(isJudged)).filter(
    (gate) => gate.actor === 'owner' || gate.actor === 'reviewer',
  )
  const reasons = gates.flatMap(reasonsOf)
  const sources = peopleAmong([...(evidence.sources ?? []), ...reasons.flatMap(sourcesIn)])
  const pushers = evidence.heads.flatMap(({ pushed_by }) => pushed_by ?? [])
  const except = peopleAmong([author, ...pushers, ...approversOf(status)])
  const able = (names: string[]): string[] =>
    peopleAmong(names).filter((who) => !except.includes(who))
  const requested = gates.some(awaitsApproval) ? (evidence.requested ?? []) : []
  const named = able([...reasons.flatMap(reviewersIn), ...requested])
  // The policy's reviewers are asked only where nobody more particular is.
  const reviewers = named.length > 0 ? named : able(reasons.flatMap(policysReviewersIn))

  const awaited = [
    ...sources.map((who): Awaited => ({ as: 'source', who })),
    ...reviewers.map(
      (who): Awaited => ({ as: 'reviewer', who, ...(who.startsWith('@') && { except }) }),
    ),
  ].slice(0, MAX_AWAITED)
  // Where any reviewer will do, it is for the owners to approve it or to find one.
  const needsOwner = actor === 'owner' || awaited.length === 0
  return needsOwner ? [{ as: 'owner', who: OWNERS }, ...awaited] : awaited
}

function peopleAmong(names: string[]): string[] {
  const all = new Set(names.map((name) => name.toLowerCase()))
  return [...all].filter((name) => name !== '' && name !== 'ghost' && !name.endsWith('[bot]'))
}

/** Who raised what this reason is about. `evidence.sources` has those whose obstacle a release lifts. */
export function sourcesIn(reason: Reason): string[] {
  switch (reason.code) {
    case 'changes-requested':
    case 'changes-still-requested':
      return reason.names
    case 'label-blocks':
      return reason.appliers ?? []
    case 'frozen':
      return reason.api ? [] : [reason.by]
    case 'also-frozen':
      return [reason.by]
    default:
      return reason.code.startsWith('finding-') && 'by' in reason ? [reason.by] : []
  }
}

function reviewersIn(reason: Reason): string[] {
  if (reason.code === 'scope-approval-missing') return reason.names
  return reason.code === 'approval-stale' ? [reason.by] : []
}

function policysReviewersIn(reason: Reason): string[] {
  return reason.code === 'approval-missing' ? (reason.reviewers ?? []) : []
}

/** These hold every pull request of a repository or a base, whatever its author does. */
const SHARED_CAUSES: Gate['code'][] = [
  'policy-broken',
  'policy-team-unreadable',
  'ci-hidden',
  'base-unreadable',
  'base-runs-hidden',
  'base-red',
  'frozen',
]

/** What holds this pull request and is likely to hold the others too, as a sentence. */
export function sharedCauseOf(status: Status): string | undefined {
  const { number, actor, problem, gates, auto_merge } = status
  if (!actor) return undefined
  // A fault or a refused merge may be this one's alone, so the sentence names it.
  const met = problem ?? (auto_merge.code === 'refused' ? auto_merge.reason : undefined)
  const cause = gates.find(({ code }) => SHARED_CAUSES.includes(code))?.reason
  return cause ?? (met && `#${number} cannot merge. ${met}`)
}
