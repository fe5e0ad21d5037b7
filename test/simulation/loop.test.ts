import { expect, test } from 'vitest'
import { failureOf, seedsFrom, simulate, totals } from './simulate.ts'

test('under restarts and doubled webhooks, no head gets two fixer calls and no notification is lost', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 30), kind: 'loop', shrink: false })
  expect(results.filter(({ violation }) => violation).map(failureOf)).toEqual([])
  const counts = totals(results)
  for (const name of ['fixer calls', 'notifications', 'restart'])
    expect(counts[name], name).toBeGreaterThan(5)
}, 600_000)
