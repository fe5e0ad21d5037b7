import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { merging, times } from '../operation/support.ts'
import { cleared, queued } from './growth.ts'
import { MINUTE, SECOND } from './support.ts'

const rig = useVirtualClearhead()
const { world, worker, wait } = rig

async function open(mode = 'merge') {
  const repo = await world.repo({ policy: { ...merging(), mode } })
  const pull = await repo.open({ ci: 'green' })
  await wait(5 * MINUTE)
  return { repo, pull, object: worker.objects.get(`${repo.id}/${pull.number}`) }
}

function once(error: Error, when = (..._) => true) {
  let struck = false
  return (...args) => {
    if (struck || !when(...args)) return
    struck = true
    throw error
  }
}

test('health names the last run of the cron, and fails once that is overdue', async () => {
  const health = async () => (await worker.fetch('/health')).json()
  expect(await health()).toMatchObject({ ok: true, cron: null })
  await worker.cron()
  expect(worker.objects.has('scheduler')).toBe(true)
  expect(await health()).toMatchObject({ cron: { finished_at: expect.any(String), failed: [] } })
  await wait(31 * MINUTE)
  expect(await health()).toMatchObject({ ok: false, problems: [expect.stringMatching(/cron/)] })
})

test('a token that lacks a permission is replaced, though no webhook said that it was granted', async () => {
  const { repo, pull } = await open()
  const tokens = () => world.requests.filter(({ path }) => path.endsWith('/access_tokens')).length
  const old = tokens()
  const message = 'Resource not accessible by integration'
  const isOld = ({ path }) => path.includes('/check-runs') && tokens() === old
  repo.faults.fail(isOld, { status: 403, message, times: Infinity })
  await pull.approve('rita')
  await wait(10 * SECOND)
  expect(pull.merges).toHaveLength(1)
})

test('a refresh replaces a token that is more than a minute old', async () => {
  const { pull } = await open()
  const before = world.requests.length
  await pull.refresh()
  await pull.refresh()
  const made = world.requests.slice(before).filter(({ path }) => path.endsWith('/access_tokens'))
  expect(made).toHaveLength(1)
})

test.each([
  [{ retryable: true }, 202],
  [{ retryable: true, overloaded: true }, 503],
])('a webhook whose object fails once with %o gets %i', async (traits, status) => {
  const { repo, pull } = await open()
  worker.beforeObjectCall(once(Object.assign(new Error('internal error'), traits)))
  const before = repo.deliveries.length
  await pull.label('urgent')
  expect(repo.deliveries[before].status).toBe(status)
})

test('one lost connection to D1 leaves a green check green', async () => {
  const { repo, pull } = await open('check')
  await pull.approve('rita')
  await pull.until('cleared')
  const before = repo.writes.length
  worker.beforeQuery(once(new Error('D1_ERROR: Network connection lost.')))
  await pull.label('docs')
  await wait(10 * SECOND)
  expect(repo.writes.slice(before)).toEqual([])
  expect(worker.logs.join()).not.toContain('pass-failed')
})

test('an object that has been replaced writes no green check', async () => {
  const { repo, pull, object } = await open('check')
  // The old instance has read the approval, and is replaced while it stores its decision.
  repo.faults.after('Snapshot', () => {
    worker.beforeQuery(() => {
      if (!pull.labels[0] && ++queries === 3) object.restart()
    })
  })
  let queries = 0
  await pull.approve('rita')
  await wait(SECOND)
  expect(queries).toBeGreaterThanOrEqual(3)
  await pull.label('do-not-merge')
  await pull.until('blocked')
  expect(repo.writes.filter(({ body }) => body.conclusion === 'success')).toEqual([])
})

test("a merged pull request's object deletes its storage, and the status stays", async () => {
  const { pull, object } = await open()
  await pull.approve('rita')
  await wait(6 * MINUTE)
  expect([object.values.size, object.alarm]).toEqual([0, null])
  expect(await pull.refresh()).toMatchObject({ state: 'merged', problem: null })
  await wait(6 * MINUTE)
  expect([object.values.size, pull.mergeCalls.length]).toEqual([0, 1])
})

test('the cron empties the object of a pull request that merged under an earlier release', async () => {
  const { pull, object } = await open()
  await pull.approve('rita')
  await wait(MINUTE)
  delete object.values.get('memory').forgetAt
  object.restart()
  object.alarm = null
  await worker.cron()
  expect(object.values.size).toBe(0)
})

test.each([
  ['cleared pull requests on one base', cleared],
  ["members of GitHub's queue", queued],
])('eight %s cost little more each than two', async (_, load) => {
  const [few, many] = [await load(rig, 2), await load(rig, 8)]
  expect(many / few).toBeLessThan(4.6)
})

test("a member that waits in GitHub's queue is read after two minutes, and again five later", async () => {
  const repo = await world.repo({ policy: merging(), queue: true })
  await (await repo.open({ ci: 'green' })).approve('rita')
  await wait(30 * SECOND)
  const before = repo.requests.length
  const reads = () =>
    repo.requests.slice(before).filter(({ operation }) => operation === 'Snapshot')
  await wait(6 * MINUTE)
  expect(reads()).toHaveLength(1)
  await wait(MINUTE)
  expect(reads()).toHaveLength(2)
})

test('a life with ten checks and the default time to settle takes 15 requests', async () => {
  const repo = await world.repo({ policy: { mode: 'merge' }, required: ['job-9'] })
  await (await repo.open({ ci: 'green' })).approve('rita')
  await wait(15 * SECOND)
  repo.faults.latencyMs = 100
  const before = repo.requests.length
  const pull = await repo.open()
  for (const colour of ['pending', 'green'])
    for (const name of times(10, (i) => `job-${i}`))
      await wait(300).then(() => pull.checkRun(name, colour))
  await wait(300)
  await pull.approve('rita')
  await wait(60 * MINUTE)
  expect([pull.merges.length, repo.requests.length - before]).toEqual([1, 15])
})

test('a check that becomes required just before the approval still stops the merge', async () => {
  const repo = await world.repo({ policy: { mode: 'merge' } })
  const pull = await repo.open({ ci: 'green' })
  await wait(10 * SECOND)
  repo.setRules({ required: ['ci', 'audit'] })
  await pull.approve('rita')
  await wait(MINUTE)
  expect([pull.mergeCalls, (await pull.stored()).state]).toEqual([[], 'waiting'])
})
