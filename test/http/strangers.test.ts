/** Anyone can read a public repository, so some routes would let anyone spend the App's requests. */
import { expect, test } from 'vitest'
import { HOUR, MINUTE, useBase } from '../e2e/base/support.ts'
import { clientOf } from './api/client.ts'
import { costsOf } from './costs.ts'
import { Client } from './pages/client.ts'

const site = useBase()
const { world, worker, wait, repoWith } = site
const call = clientOf(worker)

async function asker(repo, route, login) {
  if (route !== 'the page') return () => call(repo, route, { token: world.userToken(login) })
  const client = await new Client(site).signIn(login)
  return () => client.request(`/repos/${repo.fullName}`)
}

async function spent(options?) {
  const repo = await repoWith({}, options)
  await repo.open()
  await wait(5 * MINUTE)
  const ask = await asker(repo, 'GET /audit', options?.private ? 'reader' : 'stranger')
  for (let count = 0; count < 30; count++) expect((await ask()).status).toBe(200)
  return repo
}

test.each([
  ['GET /doctor', 429],
  ['GET /audit', 429],
  ['POST /pulls/1/refresh', 200],
  ['the page', 429],
])('once strangers have had their share, %s costs the App nothing', async (route, status) => {
  const repo = await spent()
  const [stranger, writer] = [
    await asker(repo, route, 'stranger2'),
    await asker(repo, route, 'rita'),
  ]
  const before = costsOf(worker, repo)
  expect((await stranger()).status).toBe(status)
  expect(costsOf(worker, repo)).toEqual(before)

  expect((await writer()).status).toBe(200)
  expect(costsOf(worker, repo).requests).toBeGreaterThan(before.requests)
  await wait(HOUR)
  expect((await stranger()).status).toBe(200)
})

test("a private repository's readers have no such limit", async () => {
  const repo = await spent({ private: true, permissions: { reader: 'read' } })
  expect((await (await asker(repo, 'GET /audit', 'reader'))()).status).toBe(200)
})
