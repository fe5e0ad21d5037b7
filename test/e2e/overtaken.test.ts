// News that Clearhead acknowledges while a pass is under way.
import { expect, test } from 'vitest'
import { eventually, useClearhead } from '../harness/index.ts'
import { expectMerged, merging, receiptsOf } from './support.ts'

const { world, worker } = useClearhead()

const FINDING = 'Critical: this leaks the key.'
const HOLD = '/clearhead hold wait for me'
const isGreen = ({ body }) => body?.conclusion === 'success'

test.concurrent.each([
  ['a finding', 'the first read', FINDING, 'Snapshot', 0, 0],
  ['a hold', 'the first read', HOLD, 'Snapshot', 0, 0],
  ['a finding', 'the green check', FINDING, isGreen, 0, 1],
  ['a hold', 'the green check', HOLD, isGreen, 0, 1],
  ['a finding', 'the last read', FINDING, 'Snapshot', 1, 1],
])(
  '%s, announced and deleted ahead of %s, stops the merge',
  async (_, __, text, match, skip, greens) => {
    const repo = await world.repo({ policy: merging() })
    const pull = await repo.open({ ci: 'green' })
    await pull.status()
    const erase = async () => void (await pull.delete(await pull.comment('owen', text), 'alice'))
    repo.faults.before(match, erase, { skip })
    await pull.approve()
    await pull.until(({ state }) => state !== 'waiting' && state !== 'cleared')
    expect(pull.mergeCalls).toEqual([])
    expect(repo.requests.filter(isGreen)).toHaveLength(greens)
    const states = (await receiptsOf(worker, repo)).map(({ decision }) => decision?.state)
    expect(states.filter((state) => state === 'cleared')).toHaveLength(greens)
  },
)

test.concurrent('a hold that only its deletion announces stops the merge', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const hold = await pull.quietly(() => pull.comment('owen', HOLD))
  await pull.delete(hold, 'alice')
  await pull.approve()
  await pull.until(({ state }) => state !== 'waiting' && state !== 'cleared')
  expect(pull.mergeCalls).toEqual([])
})

test.concurrent('a label that is announced after the read keeps the check from turning green', async () => {
  const repo = await world.repo({ policy: merging({ mode: 'check' }) })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  repo.faults.after('Snapshot', () => pull.label('do-not-merge'))
  await pull.approve()
  await eventually(() => pull.check.conclusion === 'failure')
  expect(repo.requests.filter(isGreen)).toEqual([])
})

test.concurrent("a hold during the read of the queue keeps the group's check from turning green", async () => {
  const repo = await world.repo({ policy: merging(), required: ['ci', 'clearhead'], queue: true })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.before('Queue', async () => {
    await pull.groupCi('green')
    await pull.comment('owen', HOLD)
  })
  await pull.approve()
  await pull.until(({ state }) => state !== 'waiting' && state !== 'cleared')
  await eventually(() => !pull.queued)
  expect(pull.merges).toEqual([])
})

test.concurrent('a hold on a pull request with the same head stops a merge that has begun', async () => {
  const rules = [{ name: 'labelled', labels: ['go'] }]
  const repo = await world.repo({ policy: merging({ merge: { rules } }) })
  const pull = await repo.open({ ci: 'green', label: 'go' })
  const twin = await repo.open({ head: pull.sha })
  await twin.approve()
  await twin.until('cleared')
  repo.faults.before(isGreen, async () => {
    await twin.comment('owen', HOLD)
    await twin.until('escalated')
    await twin.status()
  })
  await pull.approve()
  await twin.until('escalated')
  await twin.refresh()
  await pull.status()
  expect(pull.mergeCalls).toEqual([])
})

test.concurrent.each([
  ['as the check turns green', 1, isGreen, 0],
  ['in a pass that runs out of requests', 60, '/permission', 20],
])('a parent policy that changes %s stops the merge', async (_, approvers, match, skip) => {
  const parent = await world.repo({ policy: merging() })
  const logins = Array.from({ length: approvers }, (_, i) => `reviewer-${i}`)
  const repo = await world.repo({
    owner: parent.owner,
    policy: { extends: parent.fullName },
    permissions: Object.fromEntries(logins.map((login) => [login, 'write'])),
  })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const due = () => worker.query('select 1 from pulls where repo_id = ? and due', repo.id)
  const change = async () => {
    await parent.setPolicy({ mode: 'observe' })
    await eventually(async () => (await due()).length === 0)
  }
  // Without the list of collaborators, each approver's access takes a request of its own.
  repo.faults.fail('GET /collaborators', { status: 403, times: Infinity })
  repo.faults.before(match, change, { skip })
  await pull.quietly(() => Promise.all(logins.map((login) => pull.approve(login))))
  await pull.approve()
  await pull.until(({ mode, state }) => mode === 'observe' || state === 'merged')
  expect(pull.mergeCalls).toEqual([])
})

test.concurrent('a refresh during every read does not keep the merge off', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const asked = []
  const ask = async () => {
    asked.push(pull.refresh())
    await world.tick()
  }
  const stop = repo.faults.before('Snapshot', ask, { times: Infinity })
  await pull.approve()
  await expectMerged(pull)
  stop()
  await Promise.all(asked)
})
