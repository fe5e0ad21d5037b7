import { labelKey } from '../../policy/index.ts'
import { list, verb } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import type { Obstacle } from '../decision.ts'
import { inheritedOutcome } from '../inheritance/inherited.ts'
import { blockingLabelEvents, isBlockingLabel, type LabelEvent } from '../inputs/labels.ts'
import { fail, type GateResult, pass } from './support/result.ts'

export function isBlocking({ policy }: Pick<GateContext, 'policy'>, label: string): boolean {
  return isBlockingLabel(policy, label)
}

export function labelsGate(c: GateContext): GateResult {
  return inheritedOutcome(c, 'label', ownLabels(c))
}

function ownLabels(c: GateContext): GateResult {
  const standing = c.snapshot.labels.filter((label) => isBlocking(c, label))
  const obstacles = standingLabels(c).flatMap(({ obstacle }) => obstacle ?? [])
  if (standing.length > 0) {
    const [names, label] = [list(standing), verb(standing, 'label', 'labels')]
    const reason = `The blocking ${label} ${names} ${verb(standing, 'stands', 'stand')}.`
    return { ...fail(reason, `Have whoever applied ${names} remove it.`), obstacles }
  }
  if (obstacles.length > 0) {
    const reason = `Still standing: ${list(obstacles.map((obstacle) => obstacle.text))}.`
    const next =
      'Have whoever applied the label add and remove it, or an owner comment "/clearhead release".'
    return { ...fail(reason, next), obstacles }
  }
  return pass('No blocking label.')
}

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
  const obstacle = ({ label, by, at }: LabelEvent, since: number, fate: string): Obstacle => ({
    key: `label:${label.toLowerCase()}:${by.id}:${at}`,
    at: since,
    text: `${label}, which ${by.login} applied and ${fate}`,
  })
  for (const event of blockingLabelEvents(policy, snapshot.events, ledger.facts)) {
    const { kind, label, by, at } = event
    const entries = byName.get(labelKey(label)) ?? []
    if (kind === 'applied') {
      byName.set(labelKey(label), [...entries, { applied: event }])
      continue
    }
    const left = entries.filter(({ applied }) => !trust.lifts({ by, at, source: applied.by }))
    for (const entry of left) entry.obstacle ??= obstacle(entry.applied, at, `${by.login} removed`)
    byName.set(labelKey(label), left)
  }
  const shown = new Set(snapshot.labels.map(labelKey))
  const standing = [...byName.values()].flat()
  for (const entry of standing) {
    const { label, renamed, at } = entry.applied
    const fate = renamed ? `someone renamed to ${renamed}` : 'GitHub no longer shows'
    if (!shown.has(labelKey(label))) entry.obstacle ??= obstacle(entry.applied, at, fate)
  }
  return standing.filter((entry) => !released.has(entry.obstacle?.key ?? ''))
}
