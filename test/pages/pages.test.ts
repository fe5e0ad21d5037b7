import { describe, test } from 'vitest'
import { API_TOKEN, eventually, useClearhead } from '../harness/index.ts'
import { Client, decode, hiddenFields, pathOf } from './client.ts'

function useSite(bindings = {}) {
  const site = useClearhead({
    bindings,
    hosts: { 'github.com': (request) => site.world.fetch(request) },
  })
  return site
}

describe('with an App', () => {
  const site = useSite()
  const { world, worker } = site
  const as = (login) => new Client(site).signIn(login)
  const merging = { mode: 'merge', merge: { settle_seconds: 0 } }

  async function decided(options = {}, about = {}) {
    const repo = await world.repo({ policy: merging, ...options })
    const pull = await repo.open({ ci: 'green', ...about })
    await pull.status()
    return pull
  }
  const presses = async ({ repo }) =>
    (await worker.query("select key from facts where repo_id = ? and key like 'button:%'", repo.id))
      .length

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

    test('refuses a callback that another browser started, or that was used', async ({
      expect,
    }) => {
      const [first, second] = [new Client(site), new Client(site)]
      const callback = await first.authorize('alice')
      expect((await second.request(callback)).status).toBe(400)
      await second.authorize('owen')
      expect((await second.request(callback)).status).toBe(400)
      expect(second.cookie).toBe('')

      const before = first.cookie
      expect((await first.request(callback)).status).toBe(302)
      const again = await second.request(callback, { headers: { cookie: before } })
      expect(again.text).toContain('The code passed is incorrect or expired.')
    })

    test('keeps the token where neither a script nor its holder can read it', async ({
      expect,
    }) => {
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

  describe.concurrent('what a page shows', () => {
    test('markup in a title, label, branch, finding or reason stays text', async ({ expect }) => {
      const mark = (name) => `"><b-${name}>&amp;`
      const [base, label] = [mark('branch'), mark('label')]
      const repo = await world.repo({
        defaultBranch: base,
        policy: { ...merging, labels: { block: [label] } },
      })
      const pull = await repo.open({
        title: `</title>${mark('title')}`,
        label,
        files: [mark('path')],
      })
      await pull.thread('rita', `P1: \`${mark('finding')}\``)
      await pull.status()
      const owen = await as('owen')
      const { forms } = await owen.open(pull)
      const pages = [
        await owen.press(pull, { ...forms.hold, reason: mark('reason') }),
        await owen.request('/'),
        await owen.request(`/repos/${repo.fullName}`),
      ]
      for (const { html, text } of pages) {
        expect(html).not.toContain('<b-')
        expect(text).toContain(mark('title'))
      }
      for (const name of ['branch', 'label', 'path', 'reason'])
        expect(pages[0].text).toContain(mark(name))
      expect(pages[0].text).toContain('<b-finding>')
    })

    test('a stranger cannot tell a private repository from a missing one', async ({ expect }) => {
      const pull = await decided({ private: true }, { title: 'The secret plan' })
      const { fullName } = pull.repo
      const [stranger, owen] = await Promise.all([as('stranger'), as('owen')])
      const { forms } = await owen.open(pull)
      const seen = (client, name) =>
        Promise.all(
          [
            client.request(`/repos/${name}`),
            client.request(`/repos/${name}/pulls/1`),
            client.post(`/repos/${name}/pulls/1`, forms.hold),
          ].map(async (asked) => {
            const { status, html } = await asked
            return { status, html: html.replace(encodeURIComponent(name), '') }
          }),
        )
      for (const [client, status] of [
        [stranger, 404],
        [new Client(site), 401],
      ]) {
        const answers = await seen(client, fullName)
        expect(answers).toEqual(await seen(client, 'acme/missing'))
        expect(answers).toMatchObject([{ status }, { status }, { status }])
      }
      const home = await stranger.request('/')
      expect(home.status).toBe(200)
      expect(home.html).not.toMatch(new RegExp(`secret plan|${fullName}\\b`))
      expect((await owen.request(`/repos/${fullName}`)).text).toContain('The secret plan')
    })

    test('escalated pull requests come first, the longest wait first', async ({ expect }) => {
      await decided({}, { title: 'Order: waiting' })
      await decided({}, { title: 'Order: blocked', ci: 'red' })
      const [newer, older] = [
        await decided({}, { title: 'Order: newer' }),
        await decided({}, { title: 'Order: older' }),
      ]
      for (const pull of [older, newer]) {
        await pull.comment('rita', '/clearhead hold')
        await pull.until('escalated')
      }
      const { text } = await (await as('owen')).request('/')
      expect(text.match(/(?<=Order: )\w+/g)).toEqual(['older', 'newer', 'blocked', 'waiting'])
    })

    test('a 👍 from before the push is marked stale, on the head that it was for', async ({
      expect,
    }) => {
      const pull = await decided(
        { policy: { bots: { codex: { role: 'clears' } } } },
        { files: ['auth/key.ts'] },
      )
      const first = pull.sha.slice(0, 7)
      await world.tick()
      await pull.codex.thumbsUp()
      await world.tick()
      await pull.push({ ci: 'green' })
      await pull.status()
      const { text } = await (await as('rita')).open(pull)
      expect(text).toMatch(
        new RegExp(
          `${first} Replaced .* Stale Codex gave 👍 .* ${pull.sha.slice(0, 7)} Current head .* No review of this head yet`,
        ),
      )
    })

    test("a repository's page has its doctor, policy and audit, and owns up to an outage", async ({
      expect,
    }) => {
      const pull = await decided({ policy: { mode: 'check', review: { approvals: 2 } } })
      await pull.merge('owen')
      await pull.until('merged')
      const owen = await as('owen')
      const page = async () => (await owen.request(`/repos/${pull.repo.fullName}`)).text
      const text = await page()
      for (const words of [
        '2. Check Current mode',
        'check is not required on main',
        '2 from anyone',
        'Around the gate 1',
        'Time held by each gate',
      ])
        expect(text).toContain(words)
      pull.repo.faults.fail('/rules/branches/main')
      expect(await page()).toContain("could not read the default branch's rules")
    })

    test('pages allow no script or framing, and the API and webhook are left alone', async ({
      expect,
    }) => {
      const { headers } = await worker.fetch('/')
      expect(headers.get('content-security-policy')).toMatch(
        /^default-src 'none'; .*frame-ancestors 'none'/,
      )
      expect(headers.get('content-security-policy')).not.toMatch(/script|unsafe/)
      expect(headers.get('cache-control')).toBe('no-store')
      for (const path of ['/webhook', '/api/repos/a/b/pulls/1/refresh']) {
        const answer = await worker.fetch(path, { method: 'POST', body: 'x' })
        expect([answer.status, answer.headers.get('content-security-policy')]).toEqual([401, null])
      }
      expect(await (await worker.fetch('/openapi.json')).json()).toMatchObject({ openapi: '3.1.0' })
    })

    test("a missed rename does not show the policy of the name's next holder", async ({
      expect,
    }) => {
      const { repo } = await decided({ owner: 'renaming', name: 'first' })
      await repo.quietly(() => repo.rename('second'))
      const policy = { labels: { block: ['secret-label'] } }
      await world.repo({ owner: 'renaming', name: 'first', private: true, policy })
      const { text } = await (await as('stranger')).request('/repos/renaming/second')
      expect(text).toContain('Policy in force')
      expect(text).not.toContain('secret-label')
    })

    test('setup is closed', async ({ expect }) => {
      const client = new Client(site)
      const answers = [
        client.request('/setup'),
        client.post('/setup', { name: 'x' }),
        client.request('/setup/done'),
      ]
      for (const { status, text } of await Promise.all(answers))
        expect([status, text]).toEqual([404, expect.stringContaining('Setup is closed')])
    })
  })

  describe.concurrent('buttons', () => {
    test('an owner overrides their own pull request, and then reverts it', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided({}, { author: 'owen' }), as('owen')])
      const { forms } = await owen.open(pull)
      const { text } = await owen.press(pull, { ...forms.override, reason: 'Production is down' })
      expect(text).toContain('Done: override, from the page (owen).')
      await pull.until('merged')
      expect(pull.merges).toMatchObject([{ sha: pull.sha }])
      const after = (await owen.open(pull)).forms
      expect(Object.keys(after)).toEqual(['revert', 'judge'])
      expect((await owen.press(pull, { ...after.revert, reason: 'Worse' })).text).toContain(
        'Opened #2.',
      )
    })

    test('hold, release, judge, delegate and revoke appear in turn, and work', async ({
      expect,
    }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const steps = [
        ['hold', {}, 'override hold judge delegate'],
        ['release', {}, 'release judge delegate'],
        ['judge', { call: 'close' }, 'override hold judge delegate'],
        ['delegate', { login: 'rita', rounds: '1', hours: '1' }, 'override hold judge delegate'],
        ['revoke', { login: 'rita' }, 'override hold judge delegate revoke'],
      ]
      for (const [name, fields, offered] of steps) {
        const { forms } = await owen.open(pull)
        expect(Object.keys(forms).join(' ')).toBe(offered)
        expect((await owen.press(pull, { ...forms[name], ...fields })).text).toContain(
          `Done: ${name}`,
        )
      }
    })

    test('a delegate adds a round, and a double click adds no second', async ({ expect }) => {
      const policy = { ...merging, bots: { codex: {} }, review: { max_rounds: 1 } }
      const pull = await decided({ policy, permissions: { dee: 'read' } })
      await pull.codex.findings()
      await pull.comment('owen', '/clearhead delegate @dee rounds=5 hours=1')
      await pull.status()
      const dee = await as('dee')
      const { forms } = await dee.open(pull)
      expect(Object.keys(forms)).toEqual(['round'])
      const click = () => dee.press(pull, { ...forms.round, reason: 'Nearly there' })
      for (const { text } of await Promise.all([click(), click()]))
        expect(text).toContain('(4 left)')
      expect((await pull.status()).evidence.rounds.allowed).toBe(2)
    })

    test("the policy's owners get the buttons, by name or team, and an admin does not", async ({
      expect,
    }) => {
      const policy = { ...merging, authority: { owners: ['Rita', '@owning/leads'] } }
      const pull = await decided({ owner: 'owning', policy, teams: { leads: ['tess'] } })
      const offered = async (login) => 'override' in (await (await as(login)).open(pull)).forms
      expect(await Promise.all(['rita', 'tess', 'owen'].map(offered))).toEqual([true, true, false])
    })

    test('a form from another site is refused', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const fields = { ...(await owen.open(pull)).forms.override, reason: 'Forged' }
      for (const headers of [{}, { origin: 'https://other.test', 'sec-fetch-site': 'same-site' }])
        expect((await owen.post(pathOf(pull), fields, headers)).status).toBe(403)
      expect((await owen.post('/auth/logout', {}, {})).status).toBe(403)
      expect(await presses(pull)).toBe(0)
    })

    test('no token reaches them, as a header or made into a cookie', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const fields = { ...(await owen.open(pull)).forms.override, reason: 'An agent' }
      const token = world.userToken('owen')
      const session = JSON.stringify({
        id: world.account('owen').id,
        login: 'owen',
        token,
        until: 9e15,
      })
      const altered = Buffer.from(owen.cookies.get('clearhead-session'), 'base64url')
      altered[altered.length - 2] ^= 1
      const cookies = [
        token,
        Buffer.from(session).toString('base64url'),
        altered.toString('base64url'),
      ]
      for (const headers of [
        ...[token, API_TOKEN].map((bearer) => ({ authorization: `Bearer ${bearer}` })),
        ...cookies.map((value) => ({ cookie: `clearhead-session=${value}` })),
      ]) {
        const { status } = await new Client(site).post(pathOf(pull), fields, {
          origin: worker.url,
          ...headers,
        })
        expect(status).toBe(401)
      }
      expect(await presses(pull)).toBe(0)
    })

    test('a press is refused once the head or the base has moved', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const { forms } = await owen.open(pull)
      await pull.quietly(() => pull.push({ ci: 'green' }))
      for (const form of [forms.override, forms.hold]) {
        const { text } = await owen.press(pull, { ...form, reason: 'Looks fine' })
        expect(text).toContain(`The page showed ${form.sha.slice(0, 7)}, but the head is now`)
      }

      const { override } = (await owen.open(pull)).forms
      await pull.repo.push({ branch: 'release' })
      await pull.retarget('release')
      await pull.status()
      await world.tick()
      const { text } = await owen.press(pull, { ...override, reason: 'Looks fine' })
      expect(text).toContain('The base branch is now release')
      expect((await pull.status()).evidence.override).toBeNull()
    })

    test("a non-owner is offered none of an owner's, and is refused them", async ({ expect }) => {
      const [pull, rita, stranger] = await Promise.all([decided(), as('rita'), as('stranger')])
      const { forms } = await rita.open(pull)
      expect(Object.keys(forms)).toEqual(['hold'])
      expect(await stranger.open(pull)).toMatchObject({
        status: 200,
        html: expect.not.stringContaining('name="command"'),
      })
      const fields = { ...forms.hold, command: 'override', reason: 'Trust me' }
      expect((await stranger.press(pull, fields)).status).toBe(403)
      expect(await presses(pull)).toBe(0)
      expect((await rita.press(pull, fields)).text).toContain('Only an owner may override')
      expect(pull.merges).toEqual([])
    })

    test('a bad form says what is wrong, and records nothing', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const { forms } = await owen.open(pull)
      for (const [fields, words] of [
        [{ ...forms.override, reason: ' ' }, 'The reason is missing'],
        [
          { ...forms.delegate, login: 'rita', rounds: '99', hours: '1' },
          'Rounds must be from 1 to 20',
        ],
        [{ ...forms.hold, command: 'constructor' }, 'no such button'],
        [{ ...forms.hold, sha: '' }, 'incomplete'],
      ])
        expect(await owen.press(pull, fields)).toMatchObject({
          status: 400,
          text: expect.stringContaining(words),
        })
      expect(await presses(pull)).toBe(0)
    })

    test('a press during an outage is kept, and answered afterwards', async ({ expect }) => {
      const [pull, owen] = await Promise.all([decided(), as('owen')])
      const { forms } = await owen.open(pull)
      const recover = pull.repo.faults.fail('Snapshot', { times: Infinity })
      const { location } = await owen.post(pathOf(pull), forms.hold)
      expect((await owen.request(location)).text).toContain('No answer yet')
      recover()
      await eventually(async () => (await pull.status()).state === 'escalated')
      expect((await owen.request(location)).text).toContain('Done: hold')
    })
  })

  test('the first page fails rather than hide a repository that GitHub could not check', async ({
    expect,
  }) => {
    const owen = await as('owen')
    const errors = [{ type: 'SERVICE_UNAVAILABLE', path: ['r0'], message: 'hidden/name' }]
    world.faults.before('Readable', () => Response.json({ data: { r0: null }, errors }))
    expect(await owen.request('/')).toMatchObject({
      status: 503,
      html: expect.not.stringContaining('hidden/name'),
    })
  })

  test('the first page stays within 50 requests, however many repositories there are', async ({
    expect,
  }) => {
    await decided({}, { title: 'Among thousands' })
    await worker.query(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 6000)
      insert into repos (id, installation_id, owner, name, slug, known_since)
      select i, 1, 'a', 'r' || i, 'a/r' || i, 0 from n`)
    const { text } = await (await as('counted')).request('/')
    expect(text).toContain('Among thousands')
    expect(text).toContain('covers the 2000 busiest repositories')
    expect(world.requests.filter(({ by }) => by === 'counted').length).toBeLessThan(50)
  })
})

describe('with no App yet', () => {
  const site = useSite(
    Object.fromEntries(
      ['APP_ID', 'PRIVATE_KEY', 'WEBHOOK_SECRET', 'CLIENT_ID', 'CLIENT_SECRET'].map((name) => [
        `GITHUB_${name}`,
        undefined,
      ]),
    ),
  )

  async function register(client, choices) {
    const { html } = await client.post('/setup', { name: 'gate', ...choices })
    const action = decode(/action="(https[^"]+)"/.exec(html)[1])
    const { manifest } = hiddenFields(html)
    const form = await site.world.fetch(action, {
      method: 'POST',
      body: new URLSearchParams({ manifest }),
    })
    const back = decode(/href="(http[^"]+)"/.exec(await form.text())[1]).replace(
      site.worker.url,
      '',
    )
    return { action, manifest: JSON.parse(manifest), back }
  }

  test.concurrent('setup registers an App, and hands over its secrets once', async ({ expect }) => {
    const client = new Client(site)
    expect((await client.request('/')).location).toBe('/setup')
    const { action, manifest, back } = await register(client, {})
    expect(action).toMatch(/^https:\/\/github.com\/settings\/apps\/new\?state=/)
    expect(manifest).toMatchObject({
      public: false,
      hook_attributes: { url: `${site.worker.url}/webhook` },
    })
    expect(manifest.default_permissions).not.toHaveProperty('workflows')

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

  test.concurrent('an organization can own it, and Workflows can be asked for', async ({
    expect,
  }) => {
    const client = new Client(site)
    const { action, manifest } = await register(client, { organization: 'acme', workflows: 'on' })
    expect(action).toContain('github.com/organizations/acme/settings/apps/new')
    expect(manifest.default_permissions.workflows).toBe('write')
    expect((await client.post('/setup', { name: 'gate', organization: '../x' })).status).toBe(400)
  })

  test.concurrent("it does not hand over another browser's App", async ({ expect }) => {
    const [mine, theirs] = [new Client(site), new Client(site)]
    await register(mine, {})
    expect((await mine.request((await register(theirs, {})).back)).status).toBe(400)
  })

  test.concurrent('the pages say that sign-in is off', async ({ expect }) => {
    for (const path of ['/repos/a/b', '/auth/login'])
      expect((await new Client(site).request(path)).text).toContain('Sign-in is off')
  })
})
