/** The results as docs/testing.md shows them: one table, and then the machine that ran each measure. */
import { type Row, table, tableRow } from './figures.ts'

export interface Run {
  rows: Row[]
  machine: string
}

const HEAD = ['Name', 'Measure', 'Target', 'Figure']

/**
 * `names` gives the order of the measures.
 * A measure that is not in `runs` keeps the rows and the machine that it has in `earlier`.
 */
export function report(names: string[], runs: ReadonlyMap<string, Run>, earlier = ''): string {
  const oldLines = earlier.split('\n')
  const lines = [table(HEAD, [])]
  const measuredOn = new Map<string, string[]>()
  for (const name of names) {
    const cell = `\`${name}\``
    const run = runs.get(name)
    const rows = run?.rows.map(({ measure, target, figure, met }) =>
      tableRow([cell, measure, target, met === false ? `${figure} (**not met**)` : figure]),
    )
    lines.push(...(rows ?? oldLines.filter((line) => line.startsWith(`| ${cell} |`))))
    const machine = run?.machine ?? machineOf(cell, oldLines)
    if (machine) measuredOn.set(machine, [...(measuredOn.get(machine) ?? []), cell])
  }
  const machines = [...measuredOn].map(([machine, cells]) => `- ${machine}: ${cells.join(', ')}`)
  return `${lines.join('\n')}\n\nMeasured on:\n\n${machines.join('\n')}`
}

function machineOf(cell: string, lines: string[]): string | undefined {
  const line = lines.find((one) => one.startsWith('- ') && one.includes(cell))
  return line?.slice('- '.length, line.indexOf(': `'))
}
