/** GitHub can list a review before it lists that review's threads. */
import { expect, test } from 'vitest'
import { merging } from '../support.ts'
import { SECOND, useStories } from './support.ts'

const { world, wait, held, merged } = useStories()

async function reviewedBy(by, text) {
  const repo = await world.repo({ policy: merging(), quirks: { threadLagMs: 20 * SECOND } })
  const pull = await repo.open({ ci: 'green' })
  await pull.quietly(() => pull.thread(by, text))
  await pull.approve('tom')
  await wait(5 * SECOND)
  return pull
}

test("a reviewer's thread that GitHub does not show yet holds the merge", async () => {
  const pull = await reviewedBy('rita', 'P1: This leaks the key.')
  expect(await pull.stored()).toMatchObject({ actor: 'machine', next: 'Wait a moment.' })
  await held(pull, 'findings', { code: 'finding-open' })
})

test('it merges once the thread turns out to be a nit', async () => {
  await merged(await reviewedBy('rita', 'nit: Sort these.'))
})

test("an outsider's thread delays nothing", async () => {
  expect((await reviewedBy('stranger', 'P0: Stop.')).merges).toHaveLength(1)
})
