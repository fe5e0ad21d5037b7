import type { Io } from './io.ts'
import { hang, paint, safe } from './render.ts'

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
