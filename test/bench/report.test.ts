import { expect, test } from 'vitest'
import { type Run, report } from './report.ts'

const NAMES = ['cpu', 'crowd', 'lost']

const run = (machine: string, ...figures: number[]): Run => ({
  machine,
  rows: figures.map((n) => ({ measure: 'Time', target: '≤ 5', figure: `${n}`, met: n <= 5 })),
})
const runs = (byName: Record<string, Run>) => new Map(Object.entries(byName))

test('a run of some measures replaces their rows and machine, and keeps the others', () => {
  const earlier = report(NAMES, runs({ crowd: run('Old', 1, 2), lost: run('Old', 3) }))
  const later = report(NAMES, runs({ crowd: run('New', 4), cpu: run('New', 6) }), `\n${earlier}\n`)
  expect(later.split('\n').slice(2)).toEqual([
    '| `cpu` | Time | ≤ 5 | 6 (**not met**) |',
    '| `crowd` | Time | ≤ 5 | 4 |',
    '| `lost` | Time | ≤ 5 | 3 |',
    '',
    'Measured on:',
    '',
    '- New: `cpu`, `crowd`',
    '- Old: `lost`',
  ])
  expect(report(NAMES, runs({}), earlier)).toBe(earlier)
})
