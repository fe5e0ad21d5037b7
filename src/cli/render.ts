import { excerpt } from '../text/quote.ts'
import type { Io } from './io.ts'
import type { Status } from './status.ts'

/** Anyone's text as one line that cannot steer a terminal. */
export const safe = (text: string) => excerpt(text, 1000)

/** JSON leaves C1 controls and direction overrides raw, and a terminal obeys them. */
export function printJson(io: Io, value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  io.out(`${json}\n`)
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35 }
type Style = keyof typeof STYLES

export function paint(io: Io, style: Style, text: string): string {
  const colour = io.terminal && !io.env.NO_COLOR && io.env.TERM !== 'dumb'
  return colour ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text
}

const STATE_STYLE: Record<Status['state'], Style> = {
  cleared: 'green',
  merged: 'magenta',
  waiting: 'yellow',
  blocked: 'red',
  escalated: 'red',
  closed: 'dim',
}
const GATE_STYLE = { pass: 'green', wait: 'yellow', fail: 'red', off: 'dim' } as const

export const holdingGates = (status: Status) =>
  status.gates.filter((gate) => gate.status === 'fail' || gate.status === 'wait')

export function gateLines(io: Io, gates: Status['gates']): string[] {
  const shown = gates.filter((gate) => gate.status !== 'off')
  const width = Math.max(0, ...shown.map((gate) => gate.id.length))
  return shown.flatMap(({ id, status, reason, next }) => [
    `  ${paint(io, GATE_STYLE[status], status)}  ${safe(id).padEnd(width)}  ${safe(reason)}`,
    ...(next && status !== 'pass' ? [`${' '.repeat(width + 10)}→ ${safe(next)}`] : []),
  ])
}

export function printStatus(io: Io, status: Status): void {
  const { state, head, lane, auto_merge: merge, next, problem } = status
  const summary = [
    paint(io, STATE_STYLE[state], state),
    head && `head ${safe(head.sha.slice(0, 7))}`,
    lane && `${safe(lane)} lane`,
  ]
  const paragraphs = [
    [
      paint(io, 'bold', `#${status.number} ${safe(status.title ?? '')}`),
      summary.filter(Boolean).join(' · '),
      status.url && paint(io, 'dim', safe(status.url)),
    ],
    gateLines(io, status.gates),
    [
      problem && `${paint(io, 'red', 'Problem:')} ${safe(problem)}`,
      state === 'cleared' && merge?.reason && `Merge: ${safe(merge.reason)}`,
      next && `${paint(io, 'bold', 'Next:')} ${safe(next)}`,
    ],
  ]
  const text = paragraphs.map((lines) => lines.filter(Boolean).join('\n')).filter(Boolean)
  io.out(`${text.join('\n\n')}\n`)
}
