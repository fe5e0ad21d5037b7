import { beforeEach, expect, test } from 'vitest'
import { Receiver } from '../../harness/receiver.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { command, expectMerged, merging, said } from '../support.ts'

const receiver = new Receiver()
const { world, worker, wait } = useVirtualClearhead({
  bindings: { NOTIFY_URL: Receiver.url },
  hosts: receiver.hosts,
})
beforeEach(() => receiver.reset())

const [MINUTE, HOUR] = [60_000, 3_600_000]
const events = () => receiver.heard.map(({ event }) => event)
async function held(policy = merging()) {
  const repo = await world.repo({ policy })
  const pull = await repo.open({ ci: 'green', title: 'Tidy up' })
  await pull.comment('rita', '/clearhead hold ask @everyone')
  await wait(1000)
  return { repo, pull }
}
async function doctorSays(repo) {
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  return problems.filter(({ id }) => id.startsWith('notify'))
}

test('an owner hears of a hold once, and of the next hold again', async () => {
  const { repo, pull } = await held()
  expect(receiver.heard).toEqual([
    {
      id: expect.any(String),
      event: 'needs-owner',
      repo: repo.fullName,
      number: pull.number,
      title: 'Tidy up',
      text: expect.stringContaining("rita's hold"),
      url: expect.stringMatching(/\/pulls\/1$/),
    },
  ])
  await pull.push({ ci: 'green' })
  await wait(5 * HOUR)
  expect(events()).toEqual(['needs-owner'])
  await command(pull, 'owen', 'release')
  await command(pull, 'rita', 'hold')
  await wait(1000)
  expect(events()).toEqual(['needs-owner', 'needs-owner'])
})

test('a merge that GitHub refuses for good stays cleared and green, and calls an owner', async () => {
  const repo = await world.repo({ policy: merging(), allowedMethods: ['merge'] })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await wait(HOUR)
  expect(await pull.stored()).toMatchObject({ state: 'cleared', actor: 'owner' })
  expect(pull.check.conclusion).toBe('success')
  expect(receiver.heard).toMatchObject([
    { event: 'needs-owner', text: expect.stringMatching(/refused/) },
  ])
})

test('a pull request that nobody moves is stuck once, and a draft never is', async () => {
  const repo = await world.repo({ policy: merging({ notify: { mention: ['@acme/core'] } }) })
  const pull = await repo.open({ ci: 'green' })
  await repo.open({ draft: true })
  await wait(119 * MINUTE)
  expect(events()).toEqual([])
  await wait(2 * MINUTE)
  expect(receiver.heard).toMatchObject([{ event: 'stuck', number: pull.number }])
  await wait(12 * HOUR)
  expect(events()).toEqual(['stuck'])
  expect(said(pull)).toEqual([expect.stringMatching(/^@acme\/core\n\n.*a reviewer/)])
})

test('a finding after the merge is told', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await expectMerged(pull)
  await wait(MINUTE)
  await pull.thread('rita', 'P1: this leaks the key')
  await wait(MINUTE)
  await pull.status()
  expect(receiver.heard).toMatchObject([
    { event: 'late-finding', text: expect.stringContaining('leaks the key') },
  ])
})

test('a finding in the second of the merge is told, although the API showed it only later', async () => {
  const repo = await world.repo({ policy: merging(), quirks: { threadLagMs: 20_000 } })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.before('PUT /merge', () =>
    pull.quietly(() => pull.thread('rita', 'P1: this leaks the key')),
  )
  await pull.approve('rita')
  await wait(MINUTE)
  await pull.refresh()
  await wait(MINUTE)
  expect(pull.merges).toHaveLength(1)
  expect(events()).toEqual(['late-finding'])
})

test('a raced merge is told', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.before('PUT /merge', async () => {
    await pull.label('do-not-merge', 'rita')
    await wait(2000)
  })
  await pull.approve('rita')
  await wait(MINUTE)
  expect(events()).toEqual(['raced'])
})

test('a fault that lasts is told once, even if it is the database', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.fail('/graphql')
  await pull.push({ ci: 'green' })
  await wait(MINUTE)
  expect(events()).toEqual([])
  const repair = await worker.breakDatabase()
  await pull.push()
  await wait(HOUR)
  await repair()
  expect(receiver.heard).toMatchObject([
    { event: 'fault', text: expect.stringMatching(/no such table/) },
  ])
})

test("an outsider's pushes notify nobody again, and observe mode notifies nobody", async () => {
  await held({ mode: 'observe' })
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green', author: 'stranger', fork: true })
  for (let push = 0; push < 3; push++) {
    await wait(MINUTE)
    await pull.push({ ci: 'green', by: 'stranger' })
  }
  await wait(MINUTE)
  expect(receiver.heard).toMatchObject([{ event: 'needs-owner', repo: repo.fullName }])
})

test('a failing receiver shows in the doctor, and gets the same id until it accepts', async () => {
  receiver.answer = () => 500
  const { repo } = await held()
  await wait(20 * HOUR)
  expect(await doctorSays(repo)).toMatchObject([{ problem: expect.stringContaining('500') }])
  expect(JSON.stringify([await doctorSays(repo), worker.logs])).not.toContain('secret-path')
  receiver.answer = () => 204
  await wait(2 * HOUR)
  expect(events()).toEqual(['needs-owner'])
  expect(new Set(receiver.attempts.map(({ body }) => body)).size).toBe(1)
  expect(await doctorSays(repo)).toEqual([])
})

test('the retries end after a day', async () => {
  receiver.answer = () => 500
  await held()
  await wait(26 * HOUR)
  const { length } = receiver.attempts
  await wait(12 * HOUR)
  expect(receiver.attempts).toHaveLength(length)
})

test('a hanging receiver does not delay the merge', async () => {
  receiver.answer = () => wait(HOUR).then(() => 500)
  const { pull } = await held()
  await pull.approve('rita')
  await pull.comment('owen', '/clearhead release')
  await expectMerged(pull, { timeout: 2000 })
  expect(receiver.attempts).toHaveLength(1)
})

test('a writer can send a test notification, and a reader cannot', async () => {
  const repo = await world.repo({ policy: merging() })
  const path = `/api/repos/${repo.fullName}/doctor/notify`
  const as = (login) => ({
    method: 'POST',
    headers: { authorization: `Bearer ${world.userToken(login)}` },
  })
  expect((await worker.fetch(path, as('stranger'))).status).toBe(403)
  expect(await (await worker.fetch(path, as('owen'))).json()).toEqual({ ok: true, problem: null })
  expect(events()).toEqual(['test'])
})
