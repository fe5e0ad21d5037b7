import { list, sentence } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import type { Obstacle } from '../decision.ts'
import { inheritedOutcome } from '../inheritance/inherited.ts'
import { fail, type GateResult, pass } from './support/result.ts'

export function standingHolds({ commands, released }: GateContext): Obstacle[] {
  return commands.flatMap(({ command, key, at, by }) => {
    if (command.name !== 'hold' || released.has(key)) return []
    const text = `${by.login}'s hold${command.reason ? ` ("${command.reason}")` : ''}`
    return [{ key, at, text, holder: by }]
  })
}

export function holdGate(c: GateContext): GateResult {
  const obstacles = standingHolds(c)
  if (obstacles.length === 0) return inheritedOutcome(c, 'hold', pass('No hold.'))
  const reason = sentence(`Frozen by ${list(obstacles.map((obstacle) => obstacle.text))}`)
  const next = 'An owner can lift the hold with "/clearhead release".'
  return inheritedOutcome(c, 'hold', { ...fail(reason, next), escalates: true, obstacles })
}
