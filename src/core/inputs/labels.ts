/** Rebuilds who applied and removed each label, even if the label was later renamed or deleted. */
import { labelKey, labelsOfScopes, matchesLabel, type Policy } from '../../policy/index.ts'
import type { Account } from './account.ts'
import { type Fact, factsOf } from './facts.ts'
import type { TimelineEvent } from './snapshot.ts'

export interface LabelEvent {
  kind: 'applied' | 'removed'
  label: string
  /**
   * The label's present name, if it was renamed to one that does not block. Null if it was deleted.
   */
  renamed?: string | null
  by: Account
  at: number
}

export const CHANGES = { labeled: 'applied', unlabeled: 'removed' } as const

export function isBlockingLabel(policy: Policy, label: string): boolean {
  return matchesLabel(policy.labels.block, label)
}

/** Gives a test for the labels that a scope's conditions name. */
export function scopeLabelTest({ scopes }: Policy): (label: string) => boolean {
  const patterns = labelsOfScopes(scopes)
  return (label) => matchesLabel(patterns, label)
}

/** Gives a test for the labels whose removal counts only from an account with the right. */
export function guardedLabelTest(policy: Policy): (label: string) => boolean {
  const ofScope = scopeLabelTest(policy)
  return (label) => isBlockingLabel(policy, label) || ofScope(label)
}

export function guardedLabelEvents(
  policy: Policy,
  events: TimelineEvent[],
  facts: Fact[],
): LabelEvent[] {
  return labelEvents(guardedLabelTest(policy), events, facts)
}

/**
 * The events of the labels that `matters` picks. GitHub shows a renamed label's new name in old
 * events, and drops a deleted label's, so the ledger's `label` facts give the name that it had.
 */
export function labelEvents(
  matters: (label: string) => boolean,
  events: TimelineEvent[],
  facts: Fact[],
): LabelEvent[] {
  const remembered = factsOf(facts, 'label').filter(({ label }) => matters(label))
  const names = new Map(remembered.map(({ id, label }) => [id, label]))
  const listed = new Set<string | undefined>()
  const shown = events.flatMap((event): LabelEvent[] => {
    if (!('label' in event)) return []
    const { label, labelId, by, at } = event
    const kind = CHANGES[event.kind]
    listed.add(labelId)
    if (matters(label)) return [{ kind, label, by, at }]
    const former = names.get(labelId ?? '')
    return former ? [{ kind, label: former, renamed: label, by, at }] : []
  })
  const deleted = remembered
    .filter(({ id }) => !listed.has(id))
    .map(({ change: kind, label, by, at }): LabelEvent => ({ kind, label, renamed: null, by, at }))
    // Webhooks come in any order, so within one second a label is taken to have been removed first.
    .sort((a, b) => +(a.kind === 'applied') - +(b.kind === 'applied'))
  return [...deleted, ...shown].sort((a, b) => a.at - b.at)
}

export function labelFact(id: string, { kind: change, label, by, at }: LabelEvent): Fact {
  const key = `label:${id}:${change}:${by.id}:${at}:${labelKey(label)}`
  return { kind: 'label', key, at, id, change, label, by }
}

/** A fact for each event of the labels that `matters` picks. */
export function labelFacts(matters: (label: string) => boolean, events: TimelineEvent[]): Fact[] {
  const seen = new Map<string, number>()
  return events.flatMap((event) => {
    if (!('label' in event && event.labelId && matters(event.label))) return []
    const fact = labelFact(event.labelId, { ...event, kind: CHANGES[event.kind] })
    // One account can apply a label twice within a second, with a removal in between.
    const repeats = seen.get(fact.key) ?? 0
    seen.set(fact.key, repeats + 1)
    return repeats ? { ...fact, key: `${fact.key}:${repeats}` } : fact
  })
}
