import { expect, test } from 'vitest'
import { overusedExcuses } from '../excuses.ts'
import { failureOf, seedsFrom, simulate, totals } from '../simulate.ts'

test('100 histories of a base end with no wrong landing and nothing stuck', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 100), kind: 'base', shrink: false })
  expect(results.filter(({ violation }) => violation).map(failureOf)).toEqual([])
  expect(overusedExcuses('base', results)).toEqual([])
  const counts = totals(results)
  for (const name of [
    'whole batches of two or more',
    'batches that failed',
    'runs that began beside another',
    'control runs',
    'CI: outage',
    'restart',
    'forged result',
    'freeze by the API',
  ]) {
    expect(counts[name], name).toBeGreaterThan(0)
  }
}, 300_000)
