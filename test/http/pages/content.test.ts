/** What the pages show, and to whom. */
import { describe, test } from 'vitest'
import { Client } from './client.ts'
import { merging, useSite } from './site.ts'

const site = useSite()
const { world, worker, as, decided } = site

describe('what a page shows', () => {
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
    const { text } = await (await as('owen')).request('/?actor=all')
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
      'Where pull requests wait',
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
    expect(await (await worker.fetch('/api/openapi.json')).json()).toMatchObject({
      openapi: '3.1.0',
    })
  })

  test("a missed rename does not show the policy of the name's next holder", async ({ expect }) => {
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
