import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'

const { world, wait } = useVirtualClearhead()
const policy = { mode: 'merge', merge: { settle_seconds: 0 }, bots: { codex: { role: 'blocks' } } }

test.each([
  ['in a thread that the author resolves', false],
  ["in the review's body", true],
])('a finding %s returns when the author takes its fix out again', async (_, inBody) => {
  const repo = await world.repo({ policy })
  const pull = await repo.open({ ci: 'green' })
  const flawed = pull.sha
  const step = async (act) => {
    await wait(5000)
    await act()
    await wait(5000)
  }
  await step(() => pull.codex.findings(['P1'], { inBody }))
  await step(() => pull.push({ ci: 'green' }))
  await step(() => pull.codex.clean({ named: true }))
  if (!inBody) await step(() => pull.resolve(pull.state.threads[0], 'alice'))
  expect((await pull.gate('findings')).status).toBe('pass')

  await step(() => pull.forcePush({ to: flawed }))
  await step(() => pull.approve('rita'))
  expect(pull.merges).toEqual([])
  expect((await pull.gate('findings')).status).toBe('fail')
})
