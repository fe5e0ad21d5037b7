import { beforeAll, describe, expect, test } from 'vitest'
import { MUTATIONS, type Mutation } from './mutations.ts'
import { REGRESSIONS } from './regressions.ts'
import { mutated, simulate } from './simulate.ts'

describe('histories that once went wrong', () => {
  const cases = Object.entries(REGRESSIONS)
  let results
  beforeAll(async () => {
    results = await simulate({ seeds: cases.map(([, [, history]]) => history), failures: Infinity })
  })
  cases.forEach(([name, [merges]], index) => {
    test(name, () => {
      const { violation, counts } = results[index]
      expect({ violation, merges: counts.merged ?? 0 }).toEqual({ merges })
    })
  })
})

test.each(Object.keys(MUTATIONS) as Mutation[])('the mutation %s still applies', (name) => {
  expect(mutated(name).size).toBeGreaterThan(0)
})
