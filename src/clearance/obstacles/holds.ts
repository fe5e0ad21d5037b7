import type { GateContext } from '../context.ts'
import type { Obstacle } from '../inputs/obstacle.ts'

/** The holds that were given on this pull request and not released. */
export function standingHolds({ commands, released }: GateContext): Obstacle[] {
  return commands.flatMap(({ command, key, at, by }): Obstacle[] => {
    if (command.name !== 'hold' || released.has(key)) return []
    return [{ key, at, name: { code: 'hold', by: by.login, reason: command.reason }, holder: by }]
  })
}
