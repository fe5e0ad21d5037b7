/** Where GitHub's documented behaviour is easy to get wrong, and what a faulty setup is told. */
import { test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging } from '../support.ts'

const { world, wait } = useVirtualClearhead()

async function approved(options = {}, opening = {}) {
  const repo = await world.repo({ policy: merging(), ...options })
  const pull = await repo.open({ ci: 'green', ...opening })
  await pull.approve()
  return pull
}

test('"Re-run all checks" makes Clearhead look again', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await wait(10_000)
  await pull.quietly(() => pull.approve())
  await pull.rerequestSuite()
  await expectMerged(pull, { timeout: 5000 })
})

test('a status meets a required check whatever its letter case, as soon as it arrives', async () => {
  const pull = await approved(
    { required: [{ name: 'CI/Build', app: 'circleci' }] },
    { ci: undefined },
  )
  await pull.commitStatus('ci/build', 'red', { by: 'circleci[bot]' })
  await expectHeld(pull, 'ci', 'fail')
  await pull.commitStatus('Ci/build', 'green', { by: 'circleci[bot]' })
  await expectMerged(pull, { timeout: 5000 })
})
