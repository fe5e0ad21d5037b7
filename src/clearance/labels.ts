/** The history of a pull request's blocking labels, under the names by which they block. */
import { labelKey, matchesLabel, type Policy } from '../policy/index.ts'
import type { Account } from './account.ts'
import { type Fact, factsOf } from './facts.ts'
import type { TimelineEvent } from './snapshot.ts'

export interface LabelEvent {
  kind: 'applied' | 'removed'
  label: string
  /** What GitHub calls it now, if that does not block. Null once the label is deleted. */
  renamed?: string | null
  by: Account
  at: number
}

export function isBlockingLabel(policy: Policy, label: string): boolean {
  return matchesLabel(policy.labels.block, label)
}

export function blockingLabelEvents(
  policy: Policy,
  events: TimelineEvent[],
  facts: Fact[],
): LabelEvent[] {
  return labelEvents((label) => isBlockingLabel(policy, label), events, facts)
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
  const remembered = new Map(
    factsOf(facts, 'label').flatMap((fact) => (matters(fact.label) ? [[fact.id, fact]] : [])),
  )
  const listed = new Set<string | undefined>()
  const shown = events.flatMap((event): LabelEvent[] => {
    if (!('label' in event)) return []
    const { label, labelId, by, at } = event
    const kind = event.kind === 'labeled' ? 'applied' : 'removed'
    listed.add(labelId)
    if (matters(label)) return [{ kind, label, by, at }]
    const former = remembered.get(labelId ?? '')?.label
    return former ? [{ kind, label: former, renamed: label, by, at }] : []
  })
  const deleted = [...remembered.values()]
    .filter(({ id }) => !listed.has(id))
    .map(({ label, by, at }): LabelEvent => ({ kind: 'applied', label, renamed: null, by, at }))
  return [...deleted, ...shown].sort((a, b) => a.at - b.at)
}

export function labelFact(id: string, label: string, by: Account, at: number): Fact {
  return { kind: 'label', key: `label:${id}:${labelKey(label)}`, at, id, label, by }
}

/** Facts for the labels that `matters` picks and that were ever applied. */
export function labelFacts(matters: (label: string) => boolean, events: TimelineEvent[]): Fact[] {
  const applied = new Map<string, Fact>()
  for (const event of events) {
    if (!('label' in event) || !event.labelId || !matters(event.label)) continue
    const { kind, labelId, label, by, at } = event
    if (kind === 'labeled') applied.set(labelId, labelFact(labelId, label, by, at))
  }
  return [...applied.values()]
}
