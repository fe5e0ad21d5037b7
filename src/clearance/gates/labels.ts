import type { Case } from '../case.ts'
import type { Obstacle } from '../decision.ts'
import type { TimelineEvent } from '../snapshot.ts'
import { list, verb } from '../words.ts'
import { fail, type Outcome, pass } from './outcome.ts'

export function isBlocking({ policy }: Pick<Case, 'policy'>, label: string): boolean {
  return policy.labels.block.some((name) => name.toLowerCase() === label.toLowerCase())
}

export function labelsGate(c: Case): Outcome {
  const standing = c.snapshot.labels.filter((label) => isBlocking(c, label))
  const obstacles = shortcuts(c)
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

/** Labels that someone applied and the author's side took off. */
function shortcuts(c: Case): Obstacle[] {
  const applied = new Map<string, { event: TimelineEvent; obstacle?: Obstacle }[]>()
  for (const event of c.snapshot.events) {
    if (!('label' in event) || !isBlocking(c, event.label)) continue
    const name = event.label.toLowerCase()
    const entries = applied.get(name) ?? []
    if (event.kind === 'labeled') applied.set(name, [...entries, { event }])
    else if (c.people.mayLift(event.by)) applied.delete(name)
    else {
      const others = entries.filter((entry) => entry.event.by.id !== event.by.id)
      for (const entry of others) {
        const { by, at } = entry.event
        const text = `${event.label}, which ${by.login} applied and ${event.by.login} removed`
        entry.obstacle ??= { key: `label:${name}:${by.id}:${at}`, at: event.at, text }
      }
      applied.set(name, others)
    }
  }
  return [...applied.values()]
    .flatMap((entries) => entries.flatMap((entry) => entry.obstacle ?? []))
    .filter((obstacle) => !c.released.has(obstacle.key))
}
