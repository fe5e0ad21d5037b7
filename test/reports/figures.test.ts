/** The reports give the right figures, and judge a merge by what stood when it happened. */
import { expect, test } from 'vitest'
import { duration } from '../../src/http/pages/views/shared/format.ts'
import { spreadOf } from '../../src/reports/tally.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'

const { world, worker, wait, now, tick } = useVirtualClearhead()
const DAY = 86_400_000
const checking = { mode: 'check', merge: { settle_seconds: 0 } }
const report = async (repo, path) =>
  (await worker.api(`/api/repos/${repo.fullName}/${path}`)).json()

test('the median of an even count is between the middle two', () => {
  expect(spreadOf([36_000, 1800]).median).toBe(18_900)
  expect(spreadOf([9, 1, 2]).median).toBe(2)
})

test.each([
  [59.7, '1 min'],
  [3599, '1 h'],
  [7140, '1 h 59 min'],
  [14_395, '4 h'],
  [86_400 + 5400, '25 h 30 min'],
  [3 * 86_400 - 3600, '2 days 23 h'],
  [19 * 86_400 - 5, '19 days'],
])('%d seconds are shown as %s', (seconds, words) => expect(duration(seconds)).toBe(words))

test('the metrics count a pull request that was blocked before the period began', async () => {
  const repo = await world.repo({ policy: checking })
  const [stuck, fixed] = [await repo.open({ ci: 'red' }), await repo.open({ ci: 'red' })]
  await wait(18 * DAY)
  await fixed.push({ ci: 'green' })
  await wait(DAY)
  await stuck.refresh()
  const metrics = await report(repo, `metrics?since=${new Date(now() - 7 * DAY).toISOString()}`)
  expect(metrics.pulls).toBe(2)
  expect(metrics.held.find(({ gate }) => gate === 'ci').seconds / 86_400).toBeCloseTo(13, 1)
  expect(metrics.stops).toEqual([])
})

async function cleared(repo) {
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await pull.until('cleared')
  await tick()
  return pull
}

async function outcomeOf(pull) {
  await pull.refresh()
  return (await report(pull.repo, 'audit')).merges[0].outcome
}

test.each(['pending', 'red', 'green'])(
  'a green merge is cleared, although its CI ran again afterwards and is %s',
  async (result) => {
    const pull = await cleared(await world.repo({ policy: checking }))
    await pull.quietly(async () => {
      await pull.merge('owen')
      await tick()
      await pull.rerun('ci')
      if (result !== 'pending') await pull.ci(result)
    })
    expect(await outcomeOf(pull)).toBe('cleared')
  },
)

test.each(['pending', 'red'])('a merge over a re-run that was %s went around', async (result) => {
  const pull = await cleared(await world.repo({ policy: checking }))
  await pull.quietly(async () => {
    await pull.rerun('ci')
    await pull.ci(result)
    await tick()
    await pull.merge('owen')
    await tick()
    await pull.checkRun('deploy', 'pending')
  })
  expect(await outcomeOf(pull)).toBe('around')
})

test('a merge over red CI went around, although a later re-run hides the red', async () => {
  const repo = await world.repo({ policy: checking })
  const pull = await repo.open({ ci: 'red' })
  await pull.approve('rita')
  await pull.status()
  await tick()
  await pull.quietly(async () => {
    await pull.merge('owen')
    await tick()
    await pull.rerun('ci')
    await pull.ci('green')
  })
  expect(await outcomeOf(pull)).toBe('around')
})

test('a pull request that no longer edits the policy is judged by the current one', async () => {
  const repo = await world.repo({ policy: { ...checking, review: { approvals: 2 } } })
  const pull = await repo.open({ ci: 'green' })
  const plain = pull.sha
  await pull.push({ files: { '.github/clearhead.yml': 'mode: check' } })
  await pull.status()
  await tick()
  await pull.forcePush({ to: plain })
  await repo.setPolicy(checking)
  await tick()
  await pull.approve('rita')
  await pull.until('cleared')
  await tick()
  await pull.merge('owen')
  expect(await outcomeOf(pull)).toBe('cleared')
})
