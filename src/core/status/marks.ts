/** A button acts only on what its page showed. Each thing that holds a pull request gets a short mark. */

import { digest } from '../../util/digest.ts'
import type { Gate } from '../decision.ts'
import { passes } from '../gates/gate.ts'
import { gatesWhere, waitsFor } from '../gates/registry.ts'
import type { Freeze } from '../inputs/base.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Change } from '../messages/replies.ts'

/** A page lists no more obstacles than this, so one mark stands for the rest. */
export const MAX_SHOWN = 100

const TRANSIENT = gatesWhere(({ transient }) => transient)

interface Mark {
  mark: string
  /** What to tell someone whose page lacked this mark. */
  change: Change
}

function markOf(subject: unknown): string {
  return digest(JSON.stringify(subject)).slice(0, 10)
}

/** A freeze that is renewed for the same reason is still the one that was shown. */
export function freezeMark({ key, reason }: Freeze): string {
  return markOf(['freeze', key, reason])
}

/** A press is ruled on before its pass asks the base, so these stand for whatever the page showed. */
function lacksBaseView(gate: Gate): boolean {
  return waitsFor(gate, 'base-read') || gate.code === 'makes-way'
}

/** Leaves out the parameters that only choose the advice, such as who holds a grant. */
function subjectOf(params: Gate['params']): Gate['params'] {
  const { grant: _, button: __, ...subject } = params ?? {}
  return subject
}

export function marksOf({ pull, events }: Snapshot, gates: Gate[], obstacles: Obstacle[]): Mark[] {
  const mark = (subject: unknown, change: Change): Mark => ({
    mark: markOf(subject),
    change,
  })
  const reopenings = events.filter(({ kind }) => kind === 'reopened').length
  const moves = events.filter(({ kind }) => kind === 'retargeted' || kind === 'base-rewritten')
  const rest = obstacles.slice(MAX_SHOWN).map(({ key }) => key)
  return [
    mark([pull.state, reopenings], { code: 'state' }),
    ...(moves.length > 0 ? [mark(['base', moves.length], { code: 'base' })] : []),
    ...obstacles.slice(0, MAX_SHOWN).map(({ key, name }) => mark(key, { code: 'obstacle', name })),
    ...(rest.length > 0 ? [mark(rest, { code: 'more-obstacles' })] : []),
    ...gates
      .filter((gate) => !passes(gate) && !TRANSIENT.includes(gate.id) && !lacksBaseView(gate))
      .map(({ id, status, code, params, reason }) =>
        mark(
          status === 'fail' || waitsFor({ id, status, code }, 'retry')
            ? [id, code, subjectOf(params)]
            : id,
          {
            code: 'gate',
            id,
            reason,
          },
        ),
      ),
  ]
}
