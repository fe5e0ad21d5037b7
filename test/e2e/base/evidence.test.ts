// What a landing or a train branch may rest on.

import { expect, test } from 'vitest'
import { command } from '../support.ts'
import { baseGate, CI_TAKES, HOUR, landed, MINUTE, trainRuns, useBase } from './support.ts'

const { world, wait, repoWith, cleared } = useBase()
const BATCH = CI_TAKES + MINUTE
const train = (options = {}) => repoWith({ train: { enabled: true, ...options } })

test('a lone pull request whose CI was waived needs a run, although it contains the tip', async () => {
  const repo = await repoWith(
    { train: { enabled: true } },
    { required: [], policy: { ci: { required: ['ci'] } }, ci: { checks: ['ci'] } },
  )
  const pull = await repo.open({ files: ['broken.ts'] })
  await pull.checkRun('ci', 'red')
  await wait(MINUTE)
  await command(pull, 'owen', `override ${pull.sha} surely a flake`)
  await wait(3 * BATCH)
  expect(pull.merges).toEqual([])
  expect(await baseGate(pull)).toMatchObject({ code: 'train-failed' })
})

test('so does one whose CI ran against another base', async () => {
  const repo = await train()
  await repo.push({ files: ['left.ts'] })
  const start = repo.tip().sha
  await repo.push({ branch: 'mine', files: { 'left.ts': null }, by: 'alice' })
  await repo.setRules({ branch: 'mine', required: ['ci'] })
  const pull = await repo.open({ base: 'mine', head: start })
  await pull.push({ files: ['right.ts'] })
  await pull.checkRun('ci', 'green', { event: 'push' })
  await wait(BATCH)
  await pull.retarget('main')
  await wait(MINUTE)
  await pull.approve('rita')
  await wait(3 * BATCH)
  expect(pull.merges).toEqual([])
  expect(await baseGate(pull)).toMatchObject({ code: 'train-failed' })
})

test('a member that was held while the base could not be read does not get onto a train branch', async () => {
  const repo = await train({ batch: 1, parallel: 1 })
  const [first, second] = await cleared(repo, 'a.ts', 'b.ts')
  const isBoarding = ({ operation, body }) =>
    operation === 'Snapshot' && first.merges[0] && body.variables.number === second.number
  let heal
  repo.faults.after(isBoarding, () => {
    heal = repo.faults.fail('Base', { times: Infinity })
  })
  await wait(BATCH)
  expect([landed([first, second]), trainRuns(repo).length]).toEqual([[1], 1])
  repo.faults.fail('Snapshot', { times: Infinity })
  await second.comment('rita', '/clearhead hold')
  await wait(2 * MINUTE)
  heal()
  await wait(HOUR)
  expect(trainRuns(repo).filter(({ sha }) => world.hub.commits.get(sha).tree.has('b.ts'))).toEqual(
    [],
  )
})

test('an override passes a freeze for a member of the batch that waits it out', async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await command(pulls[0], 'rita', 'freeze')
  await wait(BATCH)
  await command(pulls[1], 'owen', `override ${pulls[1].sha} hotfix`)
  await wait(BATCH)
  expect(landed(pulls)).toEqual([2])
})

test.each([
  ['in place of the failure', async () => {}],
  ['on a newer commit', (repo) => repo.push({ message: 'Notes [skip ci]' })],
])("an author's status %s does not turn a red base green", async (_, between) => {
  const repo = await repoWith({ pause_on_red: true }, { ci: { statusesBy: 'buildkite[bot]' } })
  const pull = await repo.open({ ci: 'green' })
  await repo.push({ files: ['broken.ts'] })
  await wait(BATCH)
  await between(repo)
  await repo.commitStatus(repo.tip().sha, 'ci', 'green', { by: 'alice' })
  await pull.approve('rita')
  await wait(BATCH)
  expect([pull.merges, (await baseGate(pull)).code]).toEqual([[], 'base-red'])
  await repo.commitStatus(repo.tip().sha, 'ci', 'green', { by: 'buildkite[bot]' })
  await wait(MINUTE)
  expect(pull.merges).toHaveLength(1)
})

test("CI that reports under a person's token ends the failure that it reported", async () => {
  const repo = await repoWith({ pause_on_red: true }, { ci: { statusesBy: 'jenkins' } })
  const pull = await repo.open({ ci: 'green' })
  await repo.push({ files: ['broken.ts'] })
  await wait(BATCH)
  await pull.approve('rita')
  await wait(MINUTE)
  expect(pull.merges).toEqual([])
  await repo.commitStatus(repo.tip().sha, 'ci', 'green', { by: 'jenkins' })
  await wait(MINUTE)
  expect(pull.merges).toHaveLength(1)
})

test('with no check required, a batch waits for outside CI that ran on its members', async () => {
  const repo = await repoWith({ train: { enabled: true, timeout_minutes: 20 } }, { required: [] })
  const pulls = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
  for (const pull of pulls) await pull.commitStatus('buildkite', 'green')
  await wait(2 * MINUTE)
  await Promise.all(pulls.map((pull) => pull.approve('rita')))
  await wait(22 * MINUTE)
  expect(landed(pulls)).toEqual([])
  expect(await baseGate(pulls[0])).toMatchObject({
    reason: expect.stringContaining('buildkite'),
    next: expect.stringContaining('merge.train.checks'),
  })
})

test('a lone member whose check was skipped gets a run of its own', async () => {
  const repo = await train()
  const pull = await repo.open({ files: ['broken.ts'] })
  await pull.checkRun('ci', 'skipped')
  await pull.approve('rita')
  await wait(3 * BATCH)
  expect(pull.merges).toEqual([])
  expect(await baseGate(pull)).toMatchObject({ code: 'train-failed' })
})

test('a base is red when its required job was skipped because another failed', async () => {
  const repo = await repoWith({ pause_on_red: true }, { ci: { branches: [] } })
  const pull = await repo.open({ ci: 'green' })
  const sha = await repo.push()
  const run = { event: 'push', branch: 'main' }
  await repo.checkRun(sha, 'build', 'red', { ...run, more: true })
  await repo.checkRun(sha, 'ci', 'skipped', run)
  await wait(MINUTE)
  await pull.approve('rita')
  await wait(BATCH)
  expect(await baseGate(pull)).toMatchObject({ code: 'base-red' })
})

test('a pull request that skipped the failing check does not mend a red base', async () => {
  const repo = await repoWith({ pause_on_red: true })
  await repo.push({ files: ['broken.ts'] })
  const pull = await repo.open()
  await pull.checkRun('ci', 'skipped')
  await wait(CI_TAKES + MINUTE)
  await pull.approve('rita')
  await wait(BATCH)
  expect(await baseGate(pull)).toMatchObject({ code: 'base-red' })
})
