/** A pass loads the freezes before it reads the comments, and a freeze can begin in between. */
import { expect, test } from 'vitest'
import { SECOND, useStories } from '../evidence/support.ts'
import { merging } from '../support.ts'

const { world, wait, merged } = useStories()

test('an owner can lift a freeze that began while GitHub was slow to answer', async () => {
  const repo = await world.repo({ policy: merging() })
  const [first, second] = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
  await wait(30 * SECOND)
  repo.faults.before('Snapshot', () => world.hub.host.sleep(10 * SECOND))
  await second.comment('rita', 'Looking.')
  await second.label('chore')
  await wait(2 * SECOND)
  await first.comment('rita', '/clearhead freeze A deploy.')
  await wait(5 * SECOND)
  await second.comment('owen', '/clearhead unfreeze')
  await wait(30 * SECOND)
  expect(second.botComments.at(-1)).toMatch(/Done/)
  await second.approve('rita')
  await merged(second)
})
