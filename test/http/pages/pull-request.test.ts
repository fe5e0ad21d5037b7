/** A pull request's page: replies, history, the timeline and errors. */
import { expect, test } from 'vitest'
import { pathOf } from './client.ts'
import { merging, useSite } from './site.ts'

const { world, worker, as, decided } = useSite()

test('in observe mode it says what Clearhead would do, and that a hold stops nothing', async () => {
  const pull = await decided({ policy: { mode: 'observe' } })
  const owen = await as('owen')
  const { text, forms } = await owen.open(pull)
  expect(text).toContain('Clearhead would hold this pull request')
  const held = await owen.press(pull, forms.hold)
  expect(held.text).toContain('does not stop anyone from merging')
  expect(`${text} ${held.text}`).not.toContain('Nothing merges')
  await pull.merge('owen')
  await pull.status()
  expect((await owen.open(pull)).text).toContain('Clearhead would have held it')
})

test('a reply is shown once', async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  const { location } = await owen.post(pathOf(pull), (await owen.open(pull)).forms.hold)
  expect((await owen.request(location)).text).toContain('Done: hold')
  expect((await owen.request(location)).text).not.toContain('Done: hold')
})

test('a merged pull request shows who merged it, what came later and every command', async () => {
  const pull = await decided({}, { ci: 'red' })
  for (const command of ['hold check the totals', 'release', 'delegate @rita rounds=1 hours=1']) {
    await pull.comment('owen', `/clearhead ${command}`)
    await pull.status()
    await world.tick()
  }
  await pull.comment('rita', '/clearhead round one more try')
  await pull.status()
  await pull.merge('owen')
  await pull.status()
  await world.tick()
  await pull.thread('rita', 'P0: This drops the orders table')
  await pull.comment('owen', '/clearhead revert it loses data')
  await pull.status()
  const { text, html } = await (await as('owen')).open(pull)
  expect(text).toContain('owen merged it around the gate')
  expect(text).toMatch(/Late finding .*This drops the orders table/)
  expect(text).toMatch(/Hold .*check the totals.* Release .* Delegate .* Round .* Merged .* Revert/)
  expect(html).toMatch(/href="[^"]*\/pull\/2"/)
  expect(html).toMatch(/href="[^"]*#issuecomment-\d+"/)
  expect(text).not.toContain('Next:')
})

test('the timeline stresses the review that blocks, however old, and no other', async () => {
  const pull = await decided({ policy: { ...merging, bots: { codex: {} } } })
  await world.tick()
  await pull.codex.findings(['P1'])
  await world.tick()
  await pull.push({ ci: 'green' })
  await world.tick()
  await pull.codex.findings(['P3'])
  await pull.status()
  const { html } = await (await as('owen')).open(pull)
  const [old, recent] = html.split('<li class="band').slice(1)
  expect(old).toContain('Still blocks')
  expect(recent.split('</section>')[0]).not.toMatch(/Still blocks|disc bad/)
})

test('an outage is told once, and the mode of an unread pull request is unknown', async () => {
  const pull = await decided()
  pull.repo.faults.fail('Snapshot', { times: Infinity, message: 'Unicorn' })
  const unread = await pull.repo.open()
  const owen = await as('owen')
  for (const one of [pull, unread]) {
    await one.refresh().catch(() => {})
    expect((await owen.open(one)).text.match(/Unicorn/g)).toHaveLength(1)
  }
  expect((await owen.open(unread)).text).toContain('Mode Unknown')
})

test("a database failure is told in plain words, and the log has the database's own", async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  const repair = await worker.breakDatabase('grants')
  const { status, text } = await owen.open(pull)
  await repair()
  expect([status, text]).toEqual([503, expect.stringContaining('could not use its database')])
  expect(text).not.toMatch(/SQLITE|no such table/)
  expect(worker.logs.join()).toContain('no such table')
})

test('a form keeps its input after an error, and after a refusal', async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  const { forms } = await owen.open(pull)
  const bad = await owen.press(pull, { ...forms.delegate, login: 'rita', rounds: '99', hours: '7' })
  expect(bad.status).toBe(400)
  for (const value of ['rita', '99', '7']) expect(bad.html).toContain(`value="${value}"`)

  await pull.push({ ci: 'green' })
  const stale = await owen.press(pull, { ...forms.override, reason: 'A long reason' })
  expect(stale.text).toContain('Refused')
  expect(stale.html).toContain('value="A long reason"')

  // The hold removes the Override form, so the text has to be shown elsewhere.
  await pull.comment('rita', '/clearhead hold')
  await pull.status()
  const gone = await owen.press(pull, { ...forms.override, reason: 'Another reason' })
  expect(gone.text).toContain('Another reason')
})

test.each([true, false])(
  'an account with no access gets no grant (private: %s)',
  async (hidden) => {
    const [pull, owen] = [await decided({ private: hidden }), await as('owen')]
    const grant = { ...(await owen.open(pull)).forms.delegate, rounds: '1', hours: '1' }
    const { text } = await owen.press(pull, { ...grant, login: 'stranger' })
    expect(text).toContain('stranger has no access')
    expect(await worker.query('select * from grants')).toEqual([])
  },
)

test('an address that is nearly right leads to its page, and a wrong one to a page', async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  const repo = `/repos/${pull.repo.fullName}`
  for (const [from, to] of [
    [`${repo}/?days=7`, `${repo}?days=7`],
    [`${repo}/pulls/1/`, `${repo}/pulls/1`],
    [`${repo}/pull/1`, `${repo}/pulls/1`],
    [`${repo}/pull/1/files`, `${repo}/pulls/1`],
    [`${repo}/pulls`, `/?repo=${encodeURIComponent(pull.repo.fullName)}`],
  ])
    expect((await owen.request(from)).location).toBe(to)
  const account = await owen.request(repo.replace(/\/[^/]+$/, ''))
  expect(account.text).toContain(pull.repo.fullName)
  for (const path of [`${repo}/issues`, '/nowhere', '//other.test/'])
    expect(await owen.request(path, { headers: { accept: 'text/html' } })).toMatchObject({
      status: 404,
      html: expect.stringContaining('<h1>Not found'),
    })
  expect(await (await worker.fetch('/nowhere')).json()).toEqual({ error: 'No such route.' })
})
