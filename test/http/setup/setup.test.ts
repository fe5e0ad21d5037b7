/** Registering the App, on a Worker that has none. */
import { test } from 'vitest'
import { Client, decode, hiddenFields } from '../pages/client.ts'
import { useSite } from '../pages/site.ts'

const WITHOUT_APP = Object.fromEntries(
  ['APP_ID', 'PRIVATE_KEY', 'WEBHOOK_SECRET', 'CLIENT_ID', 'CLIENT_SECRET'].map((name) => [
    `GITHUB_${name}`,
    undefined,
  ]),
)

const site = useSite({ bindings: WITHOUT_APP })

async function register(client, choices) {
  const { html } = await client.post('/setup', { name: 'gate', ...choices })
  const action = decode(/action="(https[^"]+)"/.exec(html)[1])
  const { manifest } = hiddenFields(html)
  const form = await site.world.fetch(action, {
    method: 'POST',
    body: new URLSearchParams({ manifest }),
  })
  const back = decode(/href="(http[^"]+)"/.exec(await form.text())[1]).replace(site.worker.url, '')
  return { action, manifest: JSON.parse(manifest), back }
}

test('setup registers an App, and hands over its secrets once', async ({ expect }) => {
  const client = new Client(site)
  expect((await client.request('/')).location).toBe('/setup')
  const { action, manifest, back } = await register(client, {})
  expect(action).toMatch(/^https:\/\/github.com\/settings\/apps\/new\?state=/)
  expect(manifest).toMatchObject({
    public: false,
    hook_attributes: { url: `${site.worker.url}/webhook` },
  })
  expect(manifest.default_permissions).not.toHaveProperty('workflows')
  expect(manifest.default_permissions.actions).toBe('read')

  const { cookie } = client
  const { html, headers } = await client.request(back)
  const secrets = JSON.parse(decode(/<textarea[^>]*>([^<]*)/.exec(html)[1]))
  expect(secrets).toEqual({
    ...site.world.settings,
    API_TOKEN: expect.stringMatching(/^[0-9a-f]{64}$/),
  })
  expect(headers.get('cache-control')).toBe('no-store')
  expect((await client.request(back)).status).toBe(400)
  expect((await client.request(back, { headers: { cookie } })).status).toBe(400)
  expect(site.worker.logs.join()).not.toContain(secrets.GITHUB_CLIENT_SECRET)
})

test('an organization can own it, and Workflows can be asked for', async ({ expect }) => {
  const client = new Client(site)
  const { action, manifest } = await register(client, {
    organization: 'acme',
    workflows: 'on',
    reruns: 'on',
  })
  expect(action).toContain('github.com/organizations/acme/settings/apps/new')
  expect(manifest.default_permissions).toMatchObject({ workflows: 'write', actions: 'write' })
  expect((await client.post('/setup', { name: 'gate', organization: '../x' })).status).toBe(400)
})

test("it does not hand over another browser's App", async ({ expect }) => {
  const [mine, theirs] = [new Client(site), new Client(site)]
  await register(mine, {})
  expect((await mine.request((await register(theirs, {})).back)).status).toBe(400)
})

test('a body that is no form is a 400', async ({ expect }) => {
  expect((await new Client(site).postMalformed('/setup')).status).toBe(400)
})

test('the pages say that sign-in is off', async ({ expect }) => {
  for (const path of ['/repos/a/b', '/auth/login'])
    expect((await new Client(site).request(path)).text).toContain('Sign-in is off')
})
