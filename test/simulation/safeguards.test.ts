/** The safety net checks itself: without any one safeguard, a known history goes wrong. */
import { beforeAll, expect, test } from 'vitest'
import { MUTATIONS, type Mutation, readKnownSeeds } from './mutations.ts'
import { RARE_ATTACKS } from './regressions.ts'
import { simulate } from './simulate.ts'

const known = { ...readKnownSeeds(), ...RARE_ATTACKS }
const cases = Object.entries(MUTATIONS).map(([name, { kind }]) => ({
  name: name as Mutation,
  kind,
}))
const intact = new Map()

beforeAll(async () => {
  for (const kind of new Set(cases.map((one) => one.kind))) {
    const names = cases.flatMap((one) => (one.kind === kind && one.name in known ? one.name : []))
    const seeds = names.map((name) => known[name])
    const results = await simulate({ seeds, kind, shrink: false, failures: Infinity })
    for (const [index, name] of names.entries()) intact.set(name, results[index].violation)
  }
}, 300_000)

test.each(cases)('a history goes wrong without $name, and not with it', async ({ name, kind }) => {
  const advice = `Find a new seed with "npm run simulate -- --without ${name} --no-shrink".`
  expect(known[name], advice).toBeDefined()
  const [cut] = await simulate({ seeds: [known[name]], kind, without: name, shrink: false })
  expect(cut.violation, advice).toBeDefined()
  expect(intact.get(name), advice).toBeUndefined()
})
