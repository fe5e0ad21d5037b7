import { expect, test } from 'vitest'
import type { Result } from './figures.ts'
import { report } from './report.ts'

const TITLES = { cpu: 'CPU', crowd: 'A crowd', lost: 'A lost webhook' }

function results(figures: Record<string, string[]>): Map<string, Result> {
  return new Map(
    Object.entries(figures).map(([name, all]) => [
      name,
      {
        rows: all.map((figure) => ({ measure: name, target: '≤ 5', figure, met: true })),
        detail: `| Detail |\n| --- |\n| ${all.join()} |`,
      },
    ]),
  )
}

test('a run of some measures replaces their rows and sections, and keeps the others', () => {
  const earlier = report(TITLES, results({ crowd: ['1', '2'], lost: ['3'] }))
  expect(report(TITLES, results({ crowd: ['4'], cpu: ['5'] }), `\n${earlier}\n\n`)).toBe(
    report(TITLES, results({ cpu: ['5'], crowd: ['4'], lost: ['3'] })),
  )
  expect(report(TITLES, results({}), earlier)).toBe(earlier)
})
