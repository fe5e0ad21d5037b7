/** `explain` with the tokens that people really have, against the simulated GitHub. */
import { tmpdir } from 'node:os'
import { afterAll, expect, test } from 'vitest'
import { createWorld } from '../../github/index.ts'
import { listen, realTime } from '../../harness/clearhead.ts'
import { command } from '../world.ts'

const world = createWorld({ ...realTime, deliver: () => ({ status: 202 }) })
const github = await listen(world)
afterAll(github.close)

async function explain({ repo }, token) {
  const env = { GITHUB_API_URL: github.url, GH_REPO: repo.fullName, GH_TOKEN: token }
  const { out, err } = await command('explain 1 --json', { cwd: tmpdir(), env })
  expect([err, world.problems]).toEqual(['', []])
  const { gates, ...rest } = JSON.parse(out)
  return { ...rest, ...Object.fromEntries(gates.map((gate) => [gate.id, gate])) }
}

test('a token that cannot read checks gets the other gates, and is told what is missing', async () => {
  const repo = await world.repo({ policy: { ci: { allow_none: true } } })
  const pull = await repo.open({ ci: 'red', label: 'do-not-merge' })
  const { ci, labels, assumptions } = await explain(pull, world.fineGrainedToken('rita'))
  expect(labels.status).toBe('fail')
  expect(ci).toMatchObject({ status: 'wait', reason: expect.stringMatching(/token cannot read/) })
  expect(assumptions).toContainEqual({
    id: 'checks',
    gates: ['ci'],
    text: expect.stringMatching(/fine-grained/),
  })
})

test('says that it cannot see the train or a freeze', async () => {
  const merge = { settle_seconds: 0, train: { enabled: true } }
  const pull = await (await world.repo({ policy: { mode: 'merge', merge } })).open({ ci: 'green' })
  await pull.approve('rita')
  const { state, assumptions } = await explain(pull, world.userToken('rita'))
  expect(state).toBe('cleared')
  expect(assumptions.map(({ id }) => id)).toEqual(expect.arrayContaining(['line', 'freezes']))
})

test.each([true, false])(
  'your own pending review is no finding, if listed is %s',
  async (listed) => {
    const pull = await (await world.repo({ quirks: { ownDraftsListed: listed } })).open({
      ci: 'green',
    })
    await pull.review('rita', { state: 'PENDING', threads: ['Critical: this leaks the key.'] })
    expect((await explain(pull, world.userToken('rita'))).findings.status).toBe('pass')
  },
)

test('mergeability is asked for through REST when GraphQL does not know it', async () => {
  const pull = await (await world.repo({ quirks: { lazyMergeability: true } })).open()
  expect((await explain(pull, world.userToken('rita'))).mergeable.status).toBe('pass')
})

test.each([
  ['same-files', true],
  ['own-updates', false],
])(
  'with carry_over: %s, a review before the push is an assumption: %s',
  async (carry_over, said) => {
    const pull = await (await world.repo({ policy: { review: { carry_over } } })).open()
    const token = world.userToken('rita')
    const assumed = async () =>
      (await explain(pull, token)).assumptions.some(({ id }) => id === 'same-files')
    expect(await assumed()).toBe(false)
    await pull.approve('rita')
    await pull.rebase()
    expect(await assumed()).toBe(said)
  },
)
