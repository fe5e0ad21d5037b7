import type { Obstacle } from '../../inputs/obstacle.ts'
import { fail, type GateResult } from './result.ts'

/** What a gate says when only obstacles that were lifted under their own login hold it. Else null. */
export function awaitingVouch(obstacles: (Obstacle | null | undefined)[]): GateResult | null {
  const all = obstacles.filter((one): one is Obstacle => !!one?.selfLifted)
  const by = all[0]?.source?.login
  if (!by || all.length < obstacles.length) return null
  const names = all.map(({ name }) => name)
  return { ...fail('owner', { code: 'self-lifted', by, obstacles: names }), obstacles: all }
}
