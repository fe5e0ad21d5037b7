import type { Case } from '../case.ts'
import { list, sentence } from '../words.ts'
import { fail, type Outcome, pass } from './outcome.ts'

export function holdGate({ commands, released }: Case): Outcome {
  const obstacles = commands.flatMap(({ command, key, at, by }) => {
    if (command.name !== 'hold' || released.has(key)) return []
    return [
      { key, at, text: `${by.login}'s hold${command.reason ? ` ("${command.reason}")` : ''}` },
    ]
  })
  if (obstacles.length === 0) return pass('No hold.')
  const reason = sentence(`Frozen by ${list(obstacles.map((obstacle) => obstacle.text))}`)
  const next = 'An owner can lift the hold with "/clearhead release".'
  return { ...fail(reason, next), escalates: true, obstacles }
}
