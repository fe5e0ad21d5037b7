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
