import { expect, test } from 'vitest'
import { overusedExcuses } from './excuses.ts'
import { failureOf, seedsFrom, simulate, totals } from './simulate.ts'

const failuresIn = (results) =>
  results
    .filter(({ violation }) => violation)
    .map(failureOf)
    .join()

test('200 ordinary histories end with no wrong merge and nothing stuck', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 200) })
  expect(failuresIn(results)).toBe('')
  expect(overusedExcuses('ordinary', results)).toEqual([])

  // A gate that never merged, or a script that never reached its races, would pass too.
  const counts = totals(results)
  expect(counts['histories with a merge']).toBeGreaterThan(80)
  for (const name of ['merged by the queue', 'merged after an update', 'delegated rounds']) {
    expect(counts[name], name).toBeGreaterThan(0)
  }
  expect(counts.race).toBeGreaterThan(30)
  expect(counts.restart).toBeGreaterThan(15)
}, 600_000)

test('100 hostile histories end with no wrong merge and nothing stuck', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 100), kind: 'hostile' })
  expect(failuresIn(results)).toBe('')
  expect(overusedExcuses('hostile', results)).toEqual([])

  const counts = totals(results)
  expect(counts['histories with a merge']).toBeGreaterThan(50)
  for (const name of ['findings', 'ci', "outsider's twin"]) {
    expect(counts[`unmerged: ${name}`], name).toBeGreaterThan(0)
  }
}, 600_000)

test('150 histories with defects end with no regret and nothing stuck', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 150), kind: 'defects' })
  expect(failuresIn(results)).toBe('')
  expect(overusedExcuses('defects', results)).toEqual([])

  const counts = totals(results)
  for (const name of ['findings', 'honest histories', 'pressed hold', 'pressed unfreeze', 'race']) {
    expect(counts[name], name).toBeGreaterThan(5)
  }
}, 600_000)

test('a seed plays the same whatever was played before it', async () => {
  const [first, , again] = await simulate({ seeds: [7, 8, 7], traced: true })
  expect(first.trace.length).toBeGreaterThan(20)
  expect(again.trace).toEqual(first.trace)
})

test('in 60 states of the other kinds, what is offered works and nobody is left out', async () => {
  const results = await simulate({ seeds: seedsFrom(1, 60), kind: 'offers' })
  expect(failuresIn(results)).toBe('')
  const tried = Object.keys(totals(results))
  for (const button of 'hold release approve override round freeze unfreeze revert'.split(' '))
    expect(tried).toContain(`pressed ${button}`)
  for (const as of ['owner', 'reviewer', 'source', 'author'])
    expect(tried).toContain(`in an inbox, as ${as}`)
  expect(tried).toContain('commented release')
}, 600_000)
