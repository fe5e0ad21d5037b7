/**
 * Works out which obstacles a pull request inherits from closed ones with the same work. Without
 * this, an author could shed a request for changes by closing the pull request and opening it
 * again.
 */

import type { Policy } from '../../policy/index.ts'
import { labelKey } from '../../policy/index.ts'
import { isClearance } from '../findings/open.ts'
import type { Signal } from '../heads/attribution.ts'
import type { Heads } from '../heads/heads.ts'
import type { Earlier, Ledger, Leftover } from '../inputs/facts.ts'
import { guardedLabelEvents, isBlockingLabel, scopeLabelTest } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Origin } from '../messages/gates/state.ts'
import type { Trust } from '../trust/trust.ts'

/** How long before a pull request opened another may have closed, and still pass obstacles on. */
export const INHERITED_FOR = 30 * 86_400_000

export interface Inheritance {
  /** The inherited obstacles that hold this pull request now. */
  standing: Leftover[]
  /** Findings that were fixed by a push, and that stand again if the head goes back. */
  dormant: Leftover[]
  /** The inherited labels that a scope's conditions name. */
  scopeLabels: Leftover[]
  /** The keys of the obstacles that were lifted, on this pull request or on an earlier one. */
  lifted: string[]
  /** The keys of the commands that added rounds. */
  addedRounds: string[]
  /** The closed pull requests that Clearhead has not read since they closed. */
  unread: Earlier[]
}

interface Context {
  policy: Policy
  heads: Heads
  snapshot: Snapshot
  ledger: Ledger
  trust: Trust
  released: Set<string>
  signals: Signal[]
}

export function inheritanceOf(context: Context): Inheritance {
  const { ledger, snapshot, released } = context
  const earlier = ledger.earlier ?? []
  const direct = new Set([snapshot.pull.number, ...earlier.map(({ number }) => number)])
  const lifted = new Set(earlier.flatMap(({ left }) => left?.lifted ?? []))
  const standing = new Map<string, Leftover>()
  for (const { number, left } of earlier) {
    for (const leftover of left?.obstacles ?? []) {
      // If the pull request that an obstacle came from is listed too, its own record is the newer
      // one.
      if (leftover.from !== number && direct.has(leftover.from)) continue
      if (released.has(leftover.key) || liftedBySource(leftover, context)) lifted.add(leftover.key)
      if (!lifted.has(leftover.key)) standing.set(leftover.key, leftover)
    }
  }
  const all = [...standing.values()].filter(
    ({ label }) => !label || isBlockingLabel(context.policy, label),
  )
  const stands = ({ onlyAt }: Leftover): boolean =>
    onlyAt?.some((sha) => context.heads.covers(sha)) ?? true
  const ofScope = scopeLabelTest(context.policy)
  return {
    standing: all.filter(stands),
    dormant: all.filter((leftover) => !stands(leftover)),
    scopeLabels: [...standing.values()].filter(({ label }) => label && ofScope(label)),
    lifted: [...lifted],
    addedRounds: [...new Set(earlier.flatMap(({ left }) => left?.addedRounds ?? []))],
    unread: earlier.filter(({ number, left }) => !left && !released.has(unreadKey(number))),
  }
}

export function unreadKey(number: number): string {
  return `earlier:${number}:unread`
}

function liftedBySource({ kind, source, label, at }: Leftover, context: Context): boolean {
  const { policy, snapshot, ledger, trust, signals } = context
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
  return signals.some(
    (signal) =>
      signal.reviewerKey === trust.reviewerKey(source) &&
      source.id !== 0 &&
      signal.since > at &&
      isClearance(signal) &&
      (kind === 'finding' || signal.record?.post.state === 'approved') &&
      trust.speaksForItself(signal.by, { comment: signal.form === 'comment', afterPush: false }),
  )
}

export function inheritedObstacle({ key, at, name, from, kind, source }: Leftover): Obstacle {
  return { key, at, name: { ...name, from }, holder: kind === 'hold' ? source : undefined }
}

/** The pull requests that these came from. */
export function originsOf(leftovers: Leftover[]): Origin[] {
  return [...new Map(leftovers.map(({ from, url }) => [from, { number: from, url }])).values()]
}
