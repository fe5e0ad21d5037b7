/** Finds the labels that still stand: those that were applied, and that nobody with the right removed. */

import { labelKey } from '../../policy/index.ts'
import type { Ledger } from '../inputs/facts.ts'
import { type LabelEvent, labelEvents } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { isReleased, type Releases } from '../inputs/obstacle.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from './trust.ts'

interface StandingLabel {
  applied: LabelEvent
  /** Set when GitHub no longer shows it under the name that matters. */
  obstacle?: Obstacle
}

interface Context extends Releases {
  snapshot: Snapshot
  ledger: Ledger
  trust: Trust
}

export function labelsStanding(matters: (label: string) => boolean, c: Context): StandingLabel[] {
  const { snapshot, ledger, trust } = c
  const byName = new Map<string, StandingLabel[]>()
  for (const event of labelEvents(matters, snapshot.events, ledger.facts)) {
    const { kind, label, by, at } = event
    const entries = byName.get(labelKey(label)) ?? []
    if (kind === 'applied') {
      byName.set(labelKey(label), [...entries, { applied: event }])
      continue
    }
    const left = entries.filter(({ applied }) => !trust.lifts({ by, at, source: applied.by }))
    for (const entry of left) {
      entry.obstacle ??= obstacleOf(entry.applied, event)
      entry.obstacle.selfLifted ||= trust.isSelfLift(by, entry.applied.by)
    }
    byName.set(labelKey(label), left)
  }
  const shown = new Set(snapshot.labels.map(labelKey))
  const standing = [...byName.values()].flat()
  for (const entry of standing) {
    if (!shown.has(labelKey(entry.applied.label))) entry.obstacle ??= obstacleOf(entry.applied)
  }
  return standing.filter(({ obstacle }) => !obstacle || !isReleased(obstacle, c))
}

function obstacleOf({ label, renamed, by, at }: LabelEvent, removal?: LabelEvent): Obstacle {
  const key = `label:${label.toLowerCase()}:${by.id}:${at}`
  const about = { label, by: by.login }
  if (removal)
    return {
      key,
      at: removal.at,
      source: by,
      name: { code: 'label-removed', ...about, remover: removal.by.login },
    }
  return {
    key,
    at,
    source: by,
    name: renamed
      ? { code: 'label-renamed', ...about, name: renamed }
      : { code: 'label-gone', ...about },
  }
}
