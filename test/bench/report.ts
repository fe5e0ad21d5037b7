/** The results as docs/performance.md shows them: one table, and then a section for each measure. */
import { type Result, table, tableRow } from './figures.ts'

const HEAD = ['Name', 'Measure', 'Target', 'Figure', 'Result']

function verdict(met?: boolean): string {
  return met === undefined ? '' : met ? 'met' : '**not met**'
}

/**
 * `titles` gives each measure's heading by its name, in the order to print them.
 * A measure that is not in `results` keeps the rows and the section that it has in `earlier`.
 */
export function report(
  titles: Record<string, string>,
  results: ReadonlyMap<string, Result>,
  earlier = '',
): string {
  const [oldTable = '', ...oldSections] = earlier.split(/^(?=### )/m)
  const lines = [table(HEAD, [])]
  const sections: string[] = []
  for (const [name, title] of Object.entries(titles)) {
    const [cell, heading] = [`\`${name}\``, `### ${title}\n`]
    const result = results.get(name)
    if (result) {
      const rows = result.rows.map((row) => [
        cell,
        row.measure,
        row.target,
        row.figure,
        verdict(row.met),
      ])
      lines.push(...rows.map(tableRow))
      sections.push(`${heading}\n${result.detail}`)
    } else {
      lines.push(...oldTable.split('\n').filter((line) => line.startsWith(`| ${cell} |`)))
      sections.push(...oldSections.filter((section) => section.startsWith(heading)))
    }
  }
  return [lines.join('\n'), ...sections.map((section) => section.trim())].join('\n\n')
}
