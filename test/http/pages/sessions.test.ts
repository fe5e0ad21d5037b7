/** Signing in and out when something else is going on. */
import { expect, test } from 'vitest'
import { Client, decode, pathOf } from './client.ts'
import { useOutage } from './outage.ts'
import { useSite } from './site.ts'

const { hosts, failOnce } = useOutage(() => site.world)
const site = useSite({ hosts })
const { worker, as, decided } = site

test('signing out ends the session even if GitHub does not revoke the token', async () => {
  const [pull, owen, elsewhere] = [await decided(), await as('owen'), await as('owen')]
  const { cookie } = owen
  failOnce(/\/token$/)
  const { location } = await owen.post('/auth/logout', {})
  for (const path of ['/', '/repos', pathOf(pull)])
    expect((await owen.request(path, { headers: { cookie } })).status).toBe(401)
  expect((await owen.request(location)).text).toContain('GitHub did not confirm')
  expect((await elsewhere.request('/')).status).toBe(200)
})

test('signing out says that it failed if the session could not be ended at all', async () => {
  const owen = await as('owen')
  failOnce(/\/token$/)
  const repair = await worker.breakDatabase('ended_sessions')
  const { status, text } = await owen.post('/auth/logout', {})
  await repair()
  expect([status, text]).toEqual([503, expect.stringContaining('You are still signed in')])
})

test('two sign-ins at once both work', async () => {
  const client = new Client(site)
  const paths = ['/repos/a/one', '/repos/a/two']
  const callbacks = [
    await client.authorize('owen', paths[0]),
    await client.authorize('owen', paths[1]),
  ]
  for (const [i, callback] of callbacks.entries())
    expect((await client.request(callback)).location).toBe(paths[i])
})

test.each([
  '/repos/a/b?days=7',
  '/repos/a/b/bases/release%2F1',
  '/repos/a/b/bases/x/y/z',
  '/digest',
  '/?actor=owner&q=a+b',
])('sign-in returns to %s', async (path) => {
  const client = new Client(site)
  const link = decode(/href="(\/auth\/login[^"]*)"/.exec((await client.request(path)).html)[1])
  const to = new URL(link, worker.url).searchParams.get('to')
  expect((await client.request(await client.authorize('owen', to))).location).toBe(path)
})
