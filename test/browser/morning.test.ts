/** An owner's morning over HTTPS, with the Worker restarting between loading a page and pressing on it. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { launch } from './chromium.ts'
import { overHttps } from './https.ts'
import { everydayWork, POLICY } from './scenes.ts'
import { signIn, stage } from './stage.ts'

let browser, site, front, page
beforeAll(async () => {
  ;[browser, site] = await Promise.all([launch(), stage()])
  front = await overHttps(site.worker)
  page = await browser.newPage({ ignoreHTTPSErrors: true, viewport: { width: 390, height: 740 } })
  await signIn(page, front.url, 'owen')
})
afterAll(async () => {
  await browser?.close()
  front?.close()
  await site?.stop()
})

const shown = () => page.locator('main').innerText()
const width = () => page.evaluate(() => document.documentElement.scrollWidth)
const visit = (pull) => page.goto(`${front.url}/repos/${pull.repo.fullName}/pulls/${pull.number}`)
const form = () => page.locator('.decide details[open]')

async function submit(fields = {}) {
  for (const [label, value] of Object.entries(fields)) {
    const field = form().getByLabel(label)
    await (value === true ? field.check() : field.fill(value))
  }
  await site.worker.redeploy()
  await Promise.all([page.waitForEvent('load'), form().getByRole('button').click()])
  return page.locator('main > .notice').first().innerText()
}

async function press(title, fields?) {
  await page.locator('.decide summary', { hasText: new RegExp(`^${title}`) }).click()
  return submit(fields)
}

test('signing in over HTTPS sets only __Host- cookies', async () => {
  const cookies = await page.context().cookies(front.url)
  expect(cookies.map(({ name }) => name)).toContain('__Host-clearhead-session')
  for (const cookie of cookies)
    expect(cookie).toMatchObject({
      name: expect.stringMatching(/^__Host-/),
      secure: true,
      httpOnly: true,
    })
})

test('after time away the digest comes first, and the inbox leads to the button', async () => {
  const repo = await site.world.repo({ policy: POLICY })
  await everydayWork(repo)
  await site.worker.redeploy()
  const value = `${Date.now() - 9 * 3_600_000}`
  await page.context().addCookies([{ name: '__Host-clearhead-visited', value, url: front.url }])
  await page.goto(front.url)
  await page.waitForURL(/digest\?since=/)
  for (const title of ['Cache the exchange rates', 'Hotfix: restore', 'Drop support for the v1'])
    expect(await shown()).toContain(title)
  expect(await width()).toBe(390)

  await page.goto(front.url)
  expect(await shown()).toContain('For you as an owner')
  expect(await shown()).not.toContain('Retry uploads with backoff')
  expect(await width()).toBe(390)
  await page.getByRole('link', { name: /^Release/ }).click()
  expect(await submit()).toContain("Released rita's hold")
  // A look at the inbox does not bring a reply back.
  const answered = page.url()
  await page.goto(front.url)
  await page.goto(answered)
  expect(await page.locator('main > .notice').count()).toBe(0)
})

test('each button works across a restart', { timeout: 300_000 }, async () => {
  const merge = { ...POLICY.merge, rules: [{ name: 'labelled', labels: ['automerge'] }] }
  const repo = await site.world.repo({ policy: { ...POLICY, merge, review: { max_rounds: 1 } } })
  const pull = await repo.open({ ci: 'green' })
  await pull.codex.findings('P1', { inBody: true })
  await site.world.tick()
  await pull.push({ ci: 'green' })
  await site.world.tick()
  await pull.codex.clean()
  await pull.until('escalated')
  await visit(pull)
  for (const [name, title, fields] of [
    ['round', 'Add a round', { Reason: 'It is close' }],
    ['hold', 'Hold'],
    ['release', 'Release'],
    ['freeze', 'Freeze'],
    ['unfreeze', 'Unfreeze'],
    ['delegate', 'Delegate', { 'GitHub login': 'rita' }],
    ['revoke', 'Revoke'],
    ['judge', 'Judge', { merge: true }],
    ['approve', 'Approve'],
    ['merge', 'Merge'],
  ])
    expect(await press(title, fields)).toContain(`Done: ${name}`)
  await pull.until('merged')
  await visit(pull)
  expect(await press('Revert', { Reason: 'It was wrong' })).toContain('Opened #2')
  await repo.pulls[1].checkRun('ci', 'green')
  await repo.pulls[1].status()
  await visit(repo.pulls[1])
  expect(await press('Override', { Reason: 'Urgent' })).toContain('Done: override')
  await repo.pulls[1].until('merged')
})

test('Retry puts a blamed pull request back on the train', async () => {
  const merge = { ...POLICY.merge, train: { enabled: true } }
  const repo = await site.world.repo({ policy: { mode: 'merge', merge } })
  let flaky = true
  const passes = (tree) => !(flaky && tree.has('flaky.ts'))
  repo.runCi({ passes, takesMs: 100, pulls: false, branches: ['main', 'clearhead/**'] })
  const pull = await repo.open({ ci: 'green', files: ['flaky.ts'] })
  await repo.push()
  await pull.approve('rita')
  await expect
    .poll(async () => (await pull.status()).state, { timeout: 90_000, interval: 2000 })
    .toBe('blocked')
  flaky = false
  await visit(pull)
  expect(await press('Retry')).toContain('Done: retry')
  await expect.poll(() => pull.merges.length, { timeout: 90_000 }).toBe(1)
})

test('a press during an outage keeps its reason, and a double click acts once', async () => {
  const repo = await site.world.repo({ policy: POLICY })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  await visit(pull)
  await page.locator('.decide summary', { hasText: 'Hold' }).click()
  await form().getByLabel('Reason').fill('Wait for <legal>')
  const recover = repo.faults.fail(/./, { status: 502, times: Infinity })
  await form().getByRole('button').click()
  const again = page.getByRole('button', { name: 'Press Hold again' })
  await again.waitFor()
  expect(await page.getByLabel('Reason').inputValue()).toBe('Wait for <legal>')
  recover()
  await again.dblclick()
  await pull.until('escalated')
  expect((await pull.status()).evidence.obstacles).toEqual([`owen's hold ("Wait for <legal>")`])
})
