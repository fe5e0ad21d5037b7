/** Setup loses nothing when it is interrupted, repeated or given a loose answer. */
import { expect, test } from 'vitest'
import { Client, decode, hiddenFields } from '../pages/client.ts'
import { useOutage } from '../pages/outage.ts'
import { useSite } from '../pages/site.ts'

const { hosts, failOnce } = useOutage(() => site.world)
const site = useSite({ hosts, bindings: { GITHUB_APP_ID: undefined } })

/** Creates the App on GitHub, and gives the path that GitHub sends the browser back to. */
async function register(client) {
  const { html } = await client.post('/setup', { name: 'gate' })
  const action = decode(/action="(https[^"]+)"/.exec(html)[1])
  const body = new URLSearchParams(hiddenFields(html))
  const form = await site.world.fetch(action, { method: 'POST', body })
  return decode(/href="(http[^"]+)"/.exec(await form.text())[1]).replace(site.worker.url, '')
}

test('until the secrets are set, the first page asks for them and not for another App', async () => {
  const client = new Client(site)
  await client.request(await register(client))
  const { text, html } = await client.request('/setup')
  expect(text).toContain('wrangler secret bulk')
  expect(html).not.toContain('name="organization"')
  expect((await client.request('/setup?again=1')).html).toContain('name="organization"')
  expect((await new Client(site).request('/setup')).text).toContain('Already created the App?')
})

test('an outage at the last step offers a retry, which gets the secrets', async () => {
  const client = new Client(site)
  const back = await register(client)
  failOnce(/\/conversions$/)
  const { status, html } = await client.request(back)
  expect(status).toBe(503)
  const retry = decode(/href="([^"]+)"[^>]*>Try again/.exec(html)[1])
  expect((await client.request(retry)).text).toContain('GITHUB_PRIVATE_KEY')
})

test('a second tab does not spoil the first', async () => {
  const client = new Client(site)
  for (const back of [await register(client), await register(client)])
    expect((await client.request(back)).text).toContain('GITHUB_PRIVATE_KEY')
})

test.each([
  '@acme',
  'https://github.com/acme',
  'github.com/acme/shop?tab=readme',
  'https://github.com/orgs/acme/people',
  'https://github.com/organizations/acme/settings/profile',
])('%s names the organization acme', async (organization) => {
  const { html } = await new Client(site).post('/setup', { name: 'gate', organization })
  expect(html).toContain('/organizations/acme/settings/apps/new')
})

test('the form keeps its input after an error', async () => {
  const fields = { name: 'my-gate', organization: 'Acme Inc.', workflows: 'on' }
  const { status, html } = await new Client(site).post('/setup', fields)
  expect(status).toBe(400)
  for (const kept of ['value="my-gate"', 'value="Acme Inc."', 'checked'])
    expect(html).toContain(kept)
})
