/** Signing in and out, and the cookie, with workerd's own cryptography. */
import { describe, test } from 'vitest'
import { useClearhead } from '../../harness/index.ts'
import { Client, pathOf } from './client.ts'
import { useSite } from './site.ts'

const site = useSite({}, useClearhead)
const { worker, as, decided } = site

describe.concurrent('signing in', () => {
  test('returns to the page that was asked for, and to no other site', async ({ expect }) => {
    const landing = async (to) => {
      const client = new Client(site)
      return (await client.request(await client.authorize('owen', to))).location
    }
    expect(await landing('/repos/acme/a.b/pulls/7')).toBe('/repos/acme/a.b/pulls/7')
    for (const to of ['//other.test', 'https://other.test', '/\\other.test', '/repos/../..'])
      expect(await landing(to)).toBe('/')
  })

  test('refuses a callback that another browser started, or that was used', async ({ expect }) => {
    const [first, second] = [new Client(site), new Client(site)]
    const callback = await first.authorize('alice')
    expect((await second.request(callback)).status).toBe(400)
    await second.authorize('owen')
    expect((await second.request(callback)).status).toBe(400)
    expect(second.cookie).not.toContain('clearhead-session')

    const before = first.cookie
    expect((await first.request(callback)).status).toBe(302)
    const again = await second.request(callback, { headers: { cookie: before } })
    expect(again.text).toContain('The code passed is incorrect or expired.')
  })

  test('keeps the token where neither a script nor its holder can read it', async ({ expect }) => {
    const client = new Client(site)
    const { headers } = await client.request(await client.authorize('owen'))
    const line = headers.getSetCookie().find((cookie) => cookie.startsWith('clearhead-session'))
    expect(line).toMatch(/Max-Age=28800; Path=\/; HttpOnly; SameSite=Lax/)
    const value = client.cookies.get('clearhead-session')
    expect(`${value} ${Buffer.from(value, 'base64url')}`).not.toMatch(/ghu_|owen/)
  })

  test('over HTTPS, takes only a cookie that this host set', async ({ expect }) => {
    const get = (path, cookie = '') =>
      worker.miniflare.dispatchFetch(`https://clearhead.test${path}`, {
        redirect: 'manual',
        headers: { cookie },
      })
    expect((await get('/auth/login')).headers.get('set-cookie')).toMatch(/^__Host-.*Secure/)
    const { cookie } = await as('owen')
    expect(await (await get('/', cookie)).text()).not.toContain('Sign out')
    expect(await (await get('/', `__Host-${cookie}`)).text()).toContain('Sign out')
  })

  test('signing out kills a copy of the cookie too', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const { cookie } = owen
    await owen.post('/auth/logout', {})
    expect(owen.cookie).toBe('')
    for (const path of ['/', pathOf(pull)])
      expect((await owen.request(path, { headers: { cookie } })).status).toBe(401)
  })
})
