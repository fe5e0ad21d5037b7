/** Reading the state of a base branch. */
import { expect, test } from 'vitest'
import { CI_TAKES, MINUTE, useBase } from '../../e2e/base/support.ts'
import { costsOf } from '../costs.ts'
import { clientOf } from './client.ts'

const { world, worker, wait, repoWith, cleared } = useBase()
const call = clientOf(worker)

test('a base shows its batch and its line, and then what landed', async () => {
  const repo = await repoWith({
    pause_on_red: true,
    train: { enabled: true, batch: 2, parallel: 1 },
  })
  await cleared(repo, { files: ['a.ts'], title: 'First' }, 'b.ts', 'c.ts')
  const { body } = await call(repo, 'GET /bases/main')
  expect(body).toMatchObject({
    tracked: true,
    tip: repo.tip().sha,
    health: { state: 'green' },
    train: 'on',
    batch: { phase: 'testing', members: [{ number: 1 }, { number: 2 }] },
    waiting: [{ number: 3 }],
    titles: { 1: 'First' },
  })
  expect(body.batch.url).toContain(repo.tip(body.batch.branch).sha)
  expect((await call(repo, 'GET /bases')).body).toEqual([body])

  await wait(CI_TAKES + MINUTE)
  expect((await call(repo, 'GET /bases/main')).body.recent).toMatchObject([
    { members: [1, 2], outcome: 'landed' },
  ])
  const landings = (await call(repo, 'GET /receipts')).body.filter(({ kind }) => kind === 'landing')
  expect(
    landings.map(({ number, receipt }) => [number, receipt.found === receipt.expected]),
  ).toEqual([
    [1, true],
    [2, true],
  ])
})

test('a name may hold slashes, raw or encoded, and the list comes in pages', async () => {
  const repo = await repoWith({})
  const names = ['main', 'release/1/é%2F#']
  await repo.push({ branch: names[1] })
  for (const [key, base] of names.entries())
    await call(repo, `PUT /freezes/${key}`, { json: { base } })
  const { body } = await call(repo, `GET /bases/${encodeURIComponent(names[1])}`)
  expect(body).toMatchObject({ name: names[1], tracked: false, freezes: [{ by: '1' }] })
  const raw = await worker.api(`/api/repos/${repo.fullName}/bases/release/1/%C3%A9%252F%23`)
  expect(await raw.json()).toEqual(body)
  expect((await call(repo, 'GET /bases/a..b')).status).toBe(400)

  const first = await call(repo, 'GET /bases?limit=1')
  const second = await call(repo, `GET ${first.next}`)
  expect([...first.body, ...second.body].map(({ name }) => name)).toEqual(names)
  expect(second.next).toBeUndefined()
})

test("reading creates no object, and uses none of the App's requests", async () => {
  const repo = await repoWith({ pause_on_red: true }, { private: false })
  await wait(MINUTE)
  const before = costsOf(worker, repo)
  for (const route of ['GET /bases', 'GET /bases/main', 'GET /bases/invented'])
    expect((await call(repo, route, { token: world.userToken('stranger') })).status).toBe(200)
  expect(costsOf(worker, repo)).toEqual(before)
})

test("a stranger learns nothing about a private repository's bases", async () => {
  const repo = await repoWith({}, { private: true })
  const token = world.userToken('stranger')
  for (const route of ['GET /bases', 'GET /bases/main', 'GET /freezes', 'PUT /freezes/k'])
    expect((await call(repo, route, { token })).status).toBe(404)
  const headers = { authorization: `Bearer ${token}` }
  const raw = await worker.fetch(`/api/repos/${repo.fullName}/bases/release/1`, { headers })
  expect(raw.status).toBe(404)
})

test('if its object does not answer, a base is not called green, and its freezes still work', async () => {
  const repo = await repoWith({ pause_on_red: true })
  await repo.open()
  await wait(MINUTE)
  worker.beforeObjectCall((name) => {
    if (name.startsWith('base:')) throw new Error('overloaded')
  })
  await call(repo, 'PUT /freezes/deploy')
  expect((await call(repo, 'GET /bases/main')).body).toMatchObject({
    problem: expect.stringContaining('did not answer'),
    health: { state: 'unknown' },
    freezes: [{ by: 'deploy' }],
  })
})
