import { labelKey } from '../../policy/index.ts'
import type { GateContext } from '../context.ts'
import { blockingLabelEvents, type LabelEvent } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'

export interface StandingLabel {
  applied: LabelEvent
  /** Set when GitHub no longer shows it under its blocking name. */
  obstacle?: Obstacle
}

/** The blocking labels that were applied, and that nobody with the right has taken off. */
export function standingLabels({
  policy,
  snapshot,
  ledger,
  trust,
  released,
}: GateContext): StandingLabel[] {
  const byName = new Map<string, StandingLabel[]>()
  for (const event of blockingLabelEvents(policy, snapshot.events, ledger.facts)) {
    const { kind, label, by, at } = event
    const entries = byName.get(labelKey(label)) ?? []
    if (kind === 'applied') {
      byName.set(labelKey(label), [...entries, { applied: event }])
      continue
    }
    const left = entries.filter(({ applied }) => !trust.lifts({ by, at, source: applied.by }))
    for (const entry of left) entry.obstacle ??= obstacleOf(entry.applied, event)
    byName.set(labelKey(label), left)
  }
  const shown = new Set(snapshot.labels.map(labelKey))
  const standing = [...byName.values()].flat()
  for (const entry of standing) {
    if (!shown.has(labelKey(entry.applied.label))) entry.obstacle ??= obstacleOf(entry.applied)
  }
  return standing.filter((entry) => !released.has(entry.obstacle?.key ?? ''))
}

function obstacleOf({ label, renamed, by, at }: LabelEvent, removal?: LabelEvent): Obstacle {
  const key = `label:${label.toLowerCase()}:${by.id}:${at}`
  const about = { label, by: by.login }
  if (removal)
    return {
      key,
      at: removal.at,
      name: { code: 'label-removed', ...about, remover: removal.by.login },
    }
  return {
    key,
    at,
    name: renamed
      ? { code: 'label-renamed', ...about, name: renamed }
      : { code: 'label-gone', ...about },
  }
}
