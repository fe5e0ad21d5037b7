/**
 * Works out which obstacles a pull request inherits from others with the same work. Without this, an
 * author could shed a request for changes by closing the pull request and opening it again, or by
 * opening a second one with one more commit.
 */

import { labelKey } from '../policy/index.ts'
import type { Severity } from '../reviewers/types.ts'
import type { Basics } from './basics.ts'
import { isClearance, type WithdrawalContext, withdrawalOf } from './findings/withdrawal.ts'
import type { Signal } from './heads/attribution.ts'
import type { Earlier } from './inputs/facts.ts'
import { type Fact, factsOf } from './inputs/facts.ts'
import { guardedLabelEvents, isBlockingLabel, scopeLabelTest } from './inputs/labels.ts'
import type { Leftover, Obstacle } from './inputs/obstacle.ts'
import { isReleased } from './inputs/obstacle.ts'
import type { Origin } from './messages/gates/state.ts'

/** How long a closed pull request passes obstacles on by its branch alone. By a commit, it always does. */
export const INHERITED_FOR = 30 * 86_400_000

export interface Inheritance {
  /** The inherited obstacles that hold this pull request now. */
  standing: Leftover[]
  /** Findings that were fixed by a push, and that stand again if the head goes back. */
  dormant: Leftover[]
  /** Those of both lists that come from a pull request which has not closed, and so end there. */
  borrowed: Leftover[]
  /** The inherited labels that a scope's conditions name. */
  scopeLabels: Leftover[]
  /** The keys of the obstacles that were lifted, on this pull request or on an earlier one. */
  lifted: string[]
  /** The keys of the commands that added rounds. */
  addedRounds: string[]
  /** The pull requests that Clearhead has not read since they last changed. */
  unread: Earlier[]
}

interface Context extends Basics, WithdrawalContext {
  signals: Signal[]
}

export function inheritanceOf(context: Context): Inheritance {
  const { ledger, snapshot } = context
  const landed = landedBelow(ledger.facts)
  const earlier = (ledger.earlier ?? []).filter(({ number }) => !landed.includes(number))
  const direct = new Set([snapshot.pull.number, ...earlier.map(({ number }) => number)])
  const lifted = new Set(earlier.flatMap(({ left }) => left?.lifted ?? []))
  const standing = new Map<string, Leftover>()
  const sharedBy = new Map<Leftover, string[]>()
  for (const { number, left, shared } of earlier) {
    for (const leftover of left?.obstacles ?? []) {
      // If the pull request that an obstacle came from is listed too, its own record is the newer
      // one.
      if (leftover.from !== number && direct.has(leftover.from)) continue
      const { key, from, onlyAt } = leftover
      if (shared && from === number && !isAbout(shared, leftover, left?.heads, context)) continue
      if (shared) sharedBy.set(leftover, shared)
      // What still stands on an open pull request is for its source to end there.
      const mayEndHere = !shared || !!onlyAt
      if (isReleased(leftover, context) || (mayEndHere && liftedBySource(leftover, context)))
        lifted.add(key)
      if (!lifted.has(key)) standing.set(key, leftover)
    }
  }
  const all = [...standing.values()].filter(
    ({ label }) => !label || isBlockingLabel(context.policy, label),
  )
  const stands = (leftover: Leftover): boolean => !hasFix(leftover, sharedBy.get(leftover), context)
  const ofScope = scopeLabelTest(context.policy)
  return {
    standing: all.filter(stands),
    dormant: all.filter((leftover) => !stands(leftover)),
    borrowed: all.filter((leftover) => sharedBy.has(leftover)),
    scopeLabels: [...standing.values()].filter(
      (leftover) => leftover.label && ofScope(leftover.label) && !sharedBy.has(leftover),
    ),
    lifted: [...lifted],
    addedRounds: [...new Set(earlier.flatMap(({ left }) => left?.addedRounds ?? []))],
    unread: earlier.filter(
      ({ number, left }) => !left && !isReleased({ key: unreadKey(number) }, context),
    ),
  }
}

/**
 * The merged pull requests of its stack, once its own change is known to sit on their result. After
 * a squash it still has their old commits, but their fixes come with the base.
 */
function landedBelow(facts: Fact[]): number[] {
  const results = factsOf(facts, 'restacked').filter(({ same }) => same)
  return factsOf(facts, 'restack').flatMap(({ at, landed }) =>
    results.some(({ movedAt }) => movedAt === at) ? landed : [],
  )
}

/**
 * Whether an obstacle of another pull request is about those of its heads that this one contains.
 * A finding outlasts a rebase, and one on a later commit may be about a file that was the same before.
 */
function isAbout(
  shared: string[],
  { kind, raisedOn, path, onlyAt }: Leftover,
  heads: string[] | undefined,
  { comparisons }: Context,
): boolean {
  if (!raisedOn || shared.includes(raisedOn)) return true
  const newest = heads?.findLast((sha) => shared.includes(sha))
  if (kind !== 'finding' || !heads || !newest) return false
  const stoodThere = !onlyAt && heads.indexOf(raisedOn) < heads.lastIndexOf(newest)
  return stoodThere || comparisons.between(raisedOn, newest, path) !== true
}

/** Whether a push ended the obstacle there, and this pull request has that push's effect. */
function hasFix(
  { onlyAt, fixedIn, path }: Leftover,
  shared: string[] | undefined,
  { comparisons }: Context,
): boolean {
  if (!onlyAt) return false
  // A pull request that adds its own commit always differs as a whole, so that shows nothing.
  if (shared && fixedIn) return fixedIn.some((sha) => shared.includes(sha))
  return onlyAt.every((sha) => comparisons.changedSince(sha, path))
}

export function unreadKey(number: number): string {
  return `earlier:${number}:unread`
}

function liftedBySource(leftover: Leftover, context: Context): boolean {
  const { kind, source, label, at, name, raisedOn, path } = leftover
  const { policy, snapshot, ledger, trust, signals, comparisons } = context
  if (kind === 'label') {
    return guardedLabelEvents(policy, snapshot.events, ledger.facts).some(
      (event) =>
        event.kind === 'removed' &&
        event.at > at &&
        labelKey(event.label) === labelKey(label ?? '') &&
        trust.liftsAsSource({ by: event.by, at: event.at, source }),
    )
  }
  if (kind !== 'changes' && kind !== 'finding') return false
  const clearances = signals.filter(
    (signal) =>
      signal.reviewerKey === trust.reviewerKey(source) &&
      source.id !== 0 &&
      signal.since > at &&
      isClearance(signal) &&
      (kind === 'finding' || signal.record?.post.state === 'approved') &&
      trust.speaksForItself(signal.by, {
        comment: signal.form === 'comment',
        afterPush: () => false,
      }),
  )
  if (clearances.length === 0) return false
  if (name.code !== 'finding' || !raisedOn || comparisons.changedSince(raisedOn, path)) return true
  const onThisCode = clearances.filter(
    ({ head }) =>
      context.heads.covers(head.sha) || comparisons.between(raisedOn, head.sha, path) === false,
  )
  const finding = { by: source, at, severity: name.severity as Severity }
  return withdrawalOf(finding, onThisCode, context) === 'withdrawn'
}

export function inheritedObstacle({ key, at, name, from, source }: Leftover): Obstacle {
  return { key, at, name: { ...name, from }, source }
}

/** The pull requests that these came from. */
export function originsOf(leftovers: Leftover[]): Origin[] {
  return [...new Map(leftovers.map(({ from, url }) => [from, { number: from, url }])).values()]
}
