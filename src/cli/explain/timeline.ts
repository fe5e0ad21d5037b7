/** Each head in order, with the signals that belong to it. */
import type { Evidence, EvidenceHead, EvidenceSignal } from '../../clearance/decision.ts'
import { short } from '../../text/words.ts'
import type { Io } from '../terminal/io.ts'
import { hang, paint, type Style } from '../terminal/render.ts'

const SIGNAL_STYLE: Record<EvidenceSignal['status'], Style> = {
  counted: 'green',
  stale: 'yellow',
  ambiguous: 'yellow',
  ignored: 'dim',
}
const OBJECTIONS: EvidenceSignal['kind'][] = ['changes-requested', 'findings', 'unavailable']

export function timelineLines(io: Io, { heads, signals }: Evidence): string[] {
  let day = ''
  /** A date is written only when it changes. */
  const clock = (at: string): string => {
    const date = at.slice(0, 10)
    const shown = date === day ? ' '.repeat(10) : date
    day = date
    return `  ${paint(io, 'dim', `${shown} ${at.slice(11, 19)}`)}`
  }
  const rail = paint(io, 'dim', '│')
  const margin = `${' '.repeat(23)}${rail}`

  return heads.flatMap((head, index) => {
    const current = index === heads.length - 1
    const name = paint(io, 'bold', `${current ? '●' : '○'} ${short(head.sha)}`)
    const story = `${arrival(head, heads[index - 1])}${current ? ' (the head)' : ''}`
    return [
      hang(io, `${clock(head.arrived_at)}  ${name}    `, story, margin),
      ...signals
        .filter((signal) => signal.head === index)
        .map(({ at, kind, status, note }) => {
          const against = status === 'counted' && OBJECTIONS.includes(kind)
          const word = paint(io, against ? 'red' : SIGNAL_STYLE[status], status.padEnd(9))
          return hang(io, `${clock(at)}  ${rail} ${word}  `, note, margin)
        }),
    ]
  })
}

function arrival(
  { sha, base, source, pushed_by, base_rewritten }: EvidenceHead,
  before?: EvidenceHead,
): string {
  if (base_rewritten) return `${base} was force-pushed`
  if (before?.sha === sha && before.base !== base) return `base changed to ${base}`
  if (source === 'first-sight') return 'first seen just now'
  return pushed_by ? `pushed by ${pushed_by}` : 'pushed'
}
