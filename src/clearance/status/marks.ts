/** A button acts only on what its page showed. Each thing that holds a pull request gets a short mark. */
import { digest } from '../../util/digest.ts'
import type { Gate, Obstacle } from '../decision.ts'
import { passes } from '../gates/support/result.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

/** A page lists no more obstacles than this, so one mark stands for the rest. */
export const MAX_SHOWN = 100

export interface Mark {
  mark: string
  text: string
}

export function marksOf({ pull, events }: Snapshot, gates: Gate[], obstacles: Obstacle[]): Mark[] {
  const mark = (subject: string, text: string): Mark => ({
    mark: digest(subject).slice(0, 10),
    text,
  })
  const reopenings = events.filter(({ kind }) => kind === 'reopened').length
  const rest = obstacles.slice(MAX_SHOWN).map(({ key }) => key)
  return [
    mark(`${pull.state}:${reopenings}`, 'The pull request was closed or reopened.'),
    ...obstacles.slice(0, MAX_SHOWN).map(({ key, text }) => mark(key, `Now standing: ${text}.`)),
    ...(rest[0] ? [mark(rest.join(), 'More obstacles stand than a page lists.')] : []),
    // These two wait and pass again by themselves, and no button waives them.
    ...gates
      .filter((gate) => !passes(gate) && gate.id !== 'settle' && gate.id !== 'mergeable')
      .map(({ id, status, reason }) =>
        mark(status === 'fail' ? id + reason : id, `${id}: ${reason}`),
      ),
  ]
}
