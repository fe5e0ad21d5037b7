/** `resolve_fixed`: Clearhead resolves a bot's threads once that bot has cleared a later head. */
import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { codexClears, expectHeld, expectMerged } from './support.ts'

const { world, tick, wait } = useVirtualClearhead()

async function blocked(changes = {}, resolve_fixed = true) {
  const repo = await world.repo({ policy: codexClears({ resolve_fixed }, changes) })
  const pull = await repo.open({ ci: 'green' })
  await tick()
  await pull.codex.findings(['P1', 'P2']).then(tick)
  return { pull, thread: pull.state.threads[0] }
}

async function fix(pull) {
  await tick()
  await pull.push({ ci: 'green' }).then(tick)
  await pull.codex.clean()
  await wait(20_000)
}

test('a fix that the bot clears merges with nobody resolving anything', async () => {
  const { pull, thread } = await blocked()
  await pull.reply(thread, 'alice', 'Will do.')
  await pull.reply(thread, 'stranger', 'P0: Still broken.')
  pull.repo.faults.fail('Resolve')
  await fix(pull)
  await expectMerged(pull)
  expect(pull.merges[0].openThreads).toBe(0)
})

test.each([
  ['a reviewer replied', (pull, thread) => pull.reply(thread, 'rita', 'I agree with this.')],
  [
    'that reply was deleted',
    async (pull, thread) => pull.delete(await pull.reply(thread, 'rita', 'Yes.'), 'alice'),
  ],
  [
    'it was reopened',
    (pull, thread) =>
      pull
        .resolve(thread)
        .then(tick)
        .then(() => pull.unresolve(thread, 'rita')),
  ],
  ['GitHub refuses', async (pull) => pull.repo.faults.fail('Resolve', { status: 403, times: 9 })],
  ['the setting is off', async () => {}, {}, false],
  ['Clearhead only observes', async () => {}, { mode: 'observe' }],
])('a thread stays open when %s', async (_, act, changes, on) => {
  const { pull, thread } = await blocked(changes, on)
  await act(pull, thread)
  await fix(pull)
  await expectHeld(pull, 'findings', 'fail', /is open/)
  expect(thread.resolvedBy).toBeUndefined()
})

test('a clean review of the same commit resolves nothing', async () => {
  const { pull, thread } = await blocked()
  await pull.codex.clean()
  await expectHeld(pull, 'findings', 'fail', /is open/)
  expect(thread.resolvedBy).toBeUndefined()
})

test.each([
  [
    'a person reopens the thread unannounced',
    (pull, thread) => pull.quietly(() => pull.unresolve(thread, 'rita')),
  ],
  ['a person objects in it', (pull, thread) => pull.reply(thread, 'rita', 'P1: Not fixed.')],
  ['the branch goes back', (pull) => pull.forcePush({ to: pull.heads[0].sha })],
])("Clearhead's resolution does not hold once %s", async (_, act) => {
  const { pull, thread } = await blocked({ review: { approvals: 1 } })
  await fix(pull)
  expect((await pull.gate('findings')).status).toBe('pass')
  await wait(60_000)
  await act(pull, thread)
  await tick()
  await pull.approve('ravi')
  await wait(20_000)
  await expectHeld(pull, 'findings', 'fail')
})

test('nor does it when a reply overtakes the request', async () => {
  const { pull, thread } = await blocked()
  pull.repo.faults.before('Resolve', () => void pull.reply(thread, 'rita', 'Wait, this is real.'))
  await fix(pull)
  expect(thread.resolvedBy).toBeDefined()
  await expectHeld(pull, 'findings', 'fail')
})
