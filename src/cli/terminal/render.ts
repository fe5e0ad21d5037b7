import { stripVTControlCharacters, styleText } from 'node:util'
import wrapAnsi from 'wrap-ansi'
import type { Status } from '../../core/decision.ts'
import { holdingGates as holdingAmong } from '../../core/status/status.ts'
import { excerpt } from '../../text/quote.ts'
import type { Io } from './io.ts'

/** Anyone's text as one line that cannot steer a terminal. */
export const safe = (text: string) => excerpt(text, 1000)

/** JSON leaves C1 controls and direction overrides raw, and a terminal obeys them. */
export function printJson(io: Io, value: unknown, indent = 2): void {
  const json = JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  io.out(`${json}\n`)
}

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'magenta'

export function paint(io: Io, style: Style, text: string): string {
  const colour = io.terminal && !io.env.NO_COLOR && io.env.TERM !== 'dumb'
  // `io` says where the text goes, so Node must not decide by looking at `process.stdout`.
  return colour ? styleText(style, text, { validateStream: false }) : text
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

export const holdingGates = (status: Status) => holdingAmong(status.gates)

const MIN_WIDTH = 30

/** `lead` and then anyone's text, which wraps at the terminal's edge and resumes after `under`. */
export function hang(io: Io, lead: string, text: string, under = ''): string {
  const indent = stripVTControlCharacters(lead).length
  const room = Math.max(MIN_WIDTH, (io.columns || Infinity) - indent - 1)
  const lines = wrapAnsi(safe(text), room).split('\n')
  const margin = under + ' '.repeat(indent - stripVTControlCharacters(under).length)
  return lead + lines.join(`\n${margin}`)
}

type Line = string | false | null | undefined

/** Leaves out absent lines, and then empty paragraphs. */
export function printParagraphs(io: Io, ...paragraphs: Line[][]): void {
  const text = paragraphs.map((lines) => lines.filter(Boolean).join('\n')).filter(Boolean)
  io.out(`${text.join('\n\n')}\n`)
}

/** The server's answer and a decision made here both have these. */
type Gate = Pick<Status['gates'][number], 'id' | 'status' | 'reason' | 'next'>
type Headline = Pick<Status, 'number' | 'title' | 'url' | 'state' | 'lane'> & {
  head?: { sha: string } | null
}

/** A `doubted` gate gets a question mark. */
export function gateLines(
  io: Io,
  gates: readonly Gate[],
  doubted: readonly string[] = [],
): string[] {
  const shown = gates.filter((gate) => gate.status !== 'off')
  const width = Math.max(0, ...shown.map((gate) => gate.id.length))
  return shown.flatMap(({ id, status, reason, next }) => {
    const verdict = paint(io, GATE_STYLE[status], status + (doubted.includes(id) ? '?' : ' '))
    return [
      hang(io, `  ${verdict} ${safe(id).padEnd(width)}  `, reason),
      ...(next && status !== 'pass' ? [hang(io, `${' '.repeat(width + 10)}→ `, next)] : []),
    ]
  })
}

export function scopeLines(io: Io, scopes: Status['scopes'] = []): string[] {
  return scopes.map(({ name, reason, effect }) =>
    hang(io, '  scope ', `${name}: ${reason} ${effect}`),
  )
}

export function guardLines(
  io: Io,
  { guard = [], evidence }: Pick<Status, 'guard' | 'evidence'>,
): string[] {
  const unlisted = (evidence?.guard?.total ?? 0) - guard.length
  return [
    ...guard.map(({ kind, path, text }) => hang(io, `  ${safe(kind)} `, `${path}: ${text}`)),
    ...(unlisted > 0 ? [`  And ${unlisted} more.`] : []),
  ]
}

/** `caveat` stands beside the state, so that neither is read without the other. */
export function headline(io: Io, status: Headline, caveat?: string): Line[] {
  const { state, head, lane } = status
  const summary = [
    paint(io, STATE_STYLE[state], state) + (caveat ? `, ${caveat}` : ''),
    head && `head ${safe(head.sha.slice(0, 7))}`,
    lane && `${safe(lane)} lane`,
  ]
  return [
    paint(io, 'bold', `#${status.number} ${safe(status.title ?? '')}`),
    summary.filter(Boolean).join(' · '),
    status.url && paint(io, 'dim', safe(status.url)),
  ]
}

export function printStatus(io: Io, status: Status): void {
  const { state, auto_merge: merge, next, problem } = status
  printParagraphs(
    io,
    headline(io, status),
    gateLines(io, status.gates),
    scopeLines(io, status.scopes),
    guardLines(io, status),
    [
      problem && hang(io, `${paint(io, 'red', 'Problem:')} `, problem),
      state === 'cleared' && merge?.reason && hang(io, 'Merge: ', merge.reason),
      next && hang(io, `${paint(io, 'bold', 'Next:')} `, next),
    ],
  )
}

/** A table under a title. Only its last column wraps. With no rows there are no lines. */
export function tableLines(
  io: Io,
  title: string,
  head: string[],
  rows: (string | number)[][],
): string[] {
  if (rows.length === 0) return []
  const cells = [head, ...rows].map((row) => row.map((cell) => safe(String(cell))))
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  const [heading = '', ...lines] = cells.map((row) => {
    const lead = row.slice(0, -1).map((cell, column) => `${cell.padEnd(widths[column] ?? 0)}  `)
    return hang(io, `  ${lead.join('')}`, row.at(-1) ?? '').trimEnd()
  })
  return [paint(io, 'bold', title), paint(io, 'dim', heading), ...lines]
}
