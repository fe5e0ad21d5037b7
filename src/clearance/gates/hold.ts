import type { Case } from '../case.ts'
import type { Obstacle } from '../decision.ts'
import { inheritedOutcome } from '../inherited.ts'
import { list, sentence } from '../words.ts'
import { fail, type Outcome, pass } from './outcome.ts'

export function standingHolds({ commands, released }: Case): Obstacle[] {
  return commands.flatMap(({ command, key, at, by }) => {
    if (command.name !== 'hold' || released.has(key)) return []
    const text = `${by.login}'s hold${command.reason ? ` ("${command.reason}")` : ''}`
    return [{ key, at, text, holder: by }]
  })
}

export function holdGate(c: Case): Outcome {
  const obstacles = standingHolds(c)
  if (obstacles.length === 0) return inheritedOutcome(c, 'hold', pass('No hold.'))
  const reason = sentence(`Frozen by ${list(obstacles.map((obstacle) => obstacle.text))}`)
  const next = 'An owner can lift the hold with "/clearhead release".'
  return inheritedOutcome(c, 'hold', { ...fail(reason, next), escalates: true, obstacles })
}
