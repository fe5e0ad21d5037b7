// What the base's object last read is no longer true.
import { expect, test } from 'vitest'
import { command } from '../support.ts'
import { baseGate, CI_TAKES, HOUR, MINUTE, SECOND, useBase } from './support.ts'

const { wait, repoWith } = useBase()

test('a freeze that ended while nobody stood in line holds nobody', async () => {
  const repo = await repoWith({ priority_labels: ['urgent'] })
  const [note, early, late] = [
    await repo.open(),
    await repo.open({ ci: 'green' }),
    await repo.open(),
  ]
  await command(note, 'will', 'freeze')
  await early.approve('rita')
  await wait(MINUTE)
  await early.close()
  await wait(10 * MINUTE)
  await command(note, 'will', 'unfreeze')
  await wait(MINUTE)
  await Promise.all([late.ci('green'), late.approve('rita')])
  await wait(MINUTE)
  expect(late.merges).toHaveLength(1)
})

async function beforeResult() {
  const repo = await repoWith({ pause_on_red: true })
  const pull = await repo.open({ ci: 'green', files: ['a.ts'] })
  await repo.push({ files: ['broken.ts'] })
  await wait(CI_TAKES - SECOND)
  repo.quirks.checkLagMs = 15 * SECOND
  return { repo, pull }
}

test("a failure that a webhook told of stops landing before GitHub's API shows it", async () => {
  const { pull } = await beforeResult()
  await wait(2 * SECOND)
  await pull.approve('rita')
  await wait(MINUTE)
  expect(pull.mergeCalls).toEqual([])
  expect(await baseGate(pull)).toMatchObject({ code: 'base-red' })
})

test("a failure that GitHub's API never shows stops landing for about a minute", async () => {
  const { repo, pull } = await beforeResult()
  repo.quirks.checkLagMs = HOUR
  await wait(2 * SECOND)
  await pull.approve('rita')
  await wait(50 * SECOND)
  expect(pull.mergeCalls).toEqual([])
  await wait(40 * SECOND)
  expect(pull.merges).toHaveLength(1)
})

test("a failure on a fork's branch with the base's name delays nobody", async () => {
  const repo = await repoWith({ pause_on_red: true })
  const [pull, theirs] = [await repo.open({ ci: 'green' }), await repo.open({ fork: true })]
  const earlier = theirs.sha
  await theirs.push()
  await wait(MINUTE)
  await repo.checkRun(earlier, 'ci', 'red', { event: 'pull_request', branch: 'main' })
  await pull.approve('rita')
  await wait(15 * SECOND)
  expect(pull.merges).toHaveLength(1)
})

/** The base is read, and its run ends unannounced while the pull request's pass is held up. */
async function heldUp(merge, file) {
  const repo = await repoWith(merge)
  const pull = await repo.open({ ci: 'green', files: ['a.ts'] })
  await repo.push({ files: [file] })
  await wait(CI_TAKES - 5 * SECOND)
  const showsGreen = ({ path, body }) => /check-runs/.test(path) && body?.conclusion === 'success'
  repo.faults.delay(showsGreen, 8 * SECOND)
  await pull.approve('rita')
  await wait(4 * SECOND)
  repo.faults.webhooks = 'drop'
  return { repo, pull }
}

test('a failure whose webhook is lost stops a pull request that already had its turn', async () => {
  const { pull } = await heldUp({ pause_on_red: true }, 'broken.ts')
  await wait(MINUTE)
  expect(pull.mergeCalls).toEqual([])
  expect(await baseGate(pull)).toMatchObject({ code: 'base-red' })
})

test('a pull request that was held up lands as soon as a new read shows a green base', async () => {
  const { pull } = await heldUp({ pause_on_red: true }, 'fine.ts')
  await wait(10 * SECOND)
  expect(pull.merges).toHaveLength(1)
})

test('a pull request lands although every read of the base is old before it can be used', async () => {
  const repo = await repoWith({ pause_on_red: true })
  const pull = await repo.open({ ci: 'green' })
  await wait(MINUTE)
  repo.faults.latencyMs = 3 * SECOND
  await pull.approve('rita')
  await wait(3 * MINUTE)
  expect(pull.merges).toHaveLength(1)
})

test('without pause_on_red, a pull request that was held up needs no new read of the base', async () => {
  const { repo, pull } = await heldUp({ priority_labels: ['urgent'] }, 'broken.ts')
  const operations = []
  const note = ({ operation }) => void (pull.merges[0] || operations.push(operation))
  repo.faults.before('/graphql', note, { times: Infinity })
  await wait(10 * SECOND)
  expect(pull.merges).toHaveLength(1)
  expect(operations).toHaveLength(1)
})
