import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { launch } from './chromium.ts'
import { busyBase, crowded, everydayWork, multiply, POLICY, staleThumb } from './scenes.ts'
import { signIn, stage } from './stage.ts'

let browser
beforeAll(async () => {
  browser = await launch()
})
afterAll(() => browser?.close())

/** A page that fails its test if the content security policy blocks anything on it. */
async function newPage(options = {}) {
  const page = await browser.newPage(options)
  const blocked = []
  page.on(
    'console',
    (line) => /Content Security Policy/.test(line.text()) && blocked.push(line.text()),
  )
  onTestFinished(() => expect(blocked).toEqual([]))
  return page
}

async function started(bindings?) {
  const site = await stage(bindings)
  onTestFinished(async () => void (await site.stop()))
  return site
}

const shown = (page) => page.locator('main').innerText()

async function tabTo(page, name) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press('Tab')
    const focused = page.locator(':focus')
    if ((await focused.count()) && (await focused.innerText()) === name)
      return focused.evaluate((element) => getComputedStyle(element).outlineStyle)
  }
  throw new Error(`Tab never reached "${name}"`)
}

test('from setup to an override by button', async () => {
  const page = await newPage()
  const names = ['APP_ID', 'PRIVATE_KEY', 'WEBHOOK_SECRET', 'CLIENT_ID', 'CLIENT_SECRET']
  const unset = Object.fromEntries(names.map((name) => [`GITHUB_${name}`, undefined]))
  await page.goto((await started(unset)).worker.url)
  await page.getByLabel('Organization').fill('acme')
  await page.getByRole('button', { name: 'Continue' }).click()
  await page.getByRole('button', { name: 'Create the App on GitHub' }).click()
  await page.getByRole('link', { name: 'Create GitHub App for acme' }).click()
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ])
  const secrets = JSON.parse(readFileSync(await download.path(), 'utf8'))

  // This Worker has nothing but what the setup handed over.
  const { world, worker } = await started({ ...unset, ...secrets })
  const repo = await world.repo({ policy: POLICY })
  const pull = await staleThumb(world, repo)
  await signIn(page, pull.check.detailsUrl, 'owen')
  expect(await page.locator('.band').count()).toBe(3)
  expect(await page.locator('.mark', { hasText: '👍' }).innerText()).toContain('Stale')

  await page.getByRole('link', { name: repo.fullName }).click()
  await page.getByRole('heading', { name: 'Doctor' }).waitFor()
  expect(await shown(page)).toContain('The clearhead check is not required on main')
  await page.getByRole('link', { name: 'Inbox', exact: true }).click()
  await page.waitForURL(`${worker.url}/`)
  await page.goto(`${worker.url}/?actor=all`)

  // From here on, the keyboard alone.
  expect(await tabTo(page, 'Rotate session keys without signing everyone out')).toBe('solid')
  await page.keyboard.press('Enter')
  await page.waitForURL(/pulls\/1$/)
  expect(await tabTo(page, 'Override')).toBe('solid')
  await page.keyboard.press('Enter')
  await page.keyboard.press('Tab')
  await page.keyboard.type('The fix is one line')
  await page.keyboard.press('Enter')
  await page.waitForURL(/pressed=/)
  expect(await shown(page)).toContain(`Overridden for ${pull.sha.slice(0, 7)} alone.`)
  await pull.until('merged')
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])

  await tabTo(page, 'Sign out')
  await page.keyboard.press('Enter')
  await page.getByRole('link', { name: 'Sign in with GitHub' }).waitFor()
})

test('setup keeps a mistyped form, works from two tabs, and then asks for the secrets', async () => {
  const { worker } = await started({ GITHUB_APP_ID: undefined })
  const context = await browser.newContext()
  const [first, second] = [await context.newPage(), await context.newPage()]
  await first.goto(worker.url)
  await first.getByLabel('Organization').fill('Acme Inc.')
  await first.getByLabel("The App's name").fill('acme-gate')
  await first.getByLabel('Let it merge changes to workflows').check()
  await first.getByRole('button', { name: 'Continue' }).click()
  await first.getByText("Give the organization's login").waitFor()
  await first.getByLabel('Organization').fill('https://github.com/acme')
  await first.getByRole('button', { name: 'Continue' }).click()
  await first.getByRole('heading', { name: 'What acme-gate may do' }).waitFor()
  expect(await shown(first)).toContain('Workflows: write')

  await second.goto(worker.url)
  await second.getByRole('button', { name: 'Continue' }).click()
  await second.getByRole('button', { name: 'Create the App on GitHub' }).waitFor()
  await first.getByRole('button', { name: 'Create the App on GitHub' }).click()
  await first.getByRole('link', { name: 'Create GitHub App for acme' }).waitFor()
  await first.goBack()
  await first.getByRole('button', { name: 'Create the App on GitHub' }).click()
  await first.getByRole('link', { name: 'Create GitHub App for acme' }).click()
  expect(await first.getByLabel('Secrets').inputValue()).toContain('GITHUB_PRIVATE_KEY')
  await second.goto(worker.url)
  expect(await shown(second)).toContain('the Worker needs its secrets')
})

test('two tabs sign in at once, and signing out of one ends both', async () => {
  const { world, worker } = await started()
  const repo = await world.repo()
  const context = await browser.newContext()
  const urls = [`${worker.url}/repos/${repo.fullName}?days=7`, `${worker.url}/?actor=owner`]
  const tabs = [await context.newPage(), await context.newPage()]
  for (const [i, tab] of tabs.entries()) {
    await tab.goto(urls[i])
    await tab.getByRole('link', { name: 'Sign in with GitHub' }).click()
    await tab.getByRole('link', { name: 'owen', exact: true }).waitFor()
  }
  for (const [i, tab] of tabs.entries()) {
    await tab.getByRole('link', { name: 'owen', exact: true }).click()
    await tab.waitForURL(urls[i])
  }
  const cookies = await context.cookies()
  await tabs[1].getByRole('button', { name: 'Sign out' }).click()
  await tabs[1].getByRole('link', { name: 'Sign in with GitHub' }).waitFor()
  await context.addCookies(cookies)
  expect((await tabs[0].reload()).status()).toBe(401)
})

test('every button works on a phone, with scripts turned off', async () => {
  const { world, worker } = await started()
  const policy = { ...POLICY, review: { max_rounds: 1 } }
  const repo = await world.repo({ policy })
  const pull = await repo.open({ ci: 'green' })
  await pull.codex.findings('P1', { inBody: true })
  await world.tick()
  await pull.push({ ci: 'green' })
  await world.tick()
  await pull.codex.findings('P1', { inBody: true })
  await pull.until('escalated')
  const page = await newPage({ javaScriptEnabled: false, viewport: { width: 390, height: 740 } })
  await signIn(page, worker.url, 'owen')

  const form = page.locator('.decide details[open]')
  const reply = page.locator('main > .notice')
  const submit = async () => {
    await Promise.all([page.waitForEvent('load'), form.getByRole('button').click()])
    return reply.innerText()
  }
  const press = async (title, fields = {}) => {
    await page.locator('.decide summary', { hasText: title }).click()
    for (const [label, value] of Object.entries(fields)) {
      const field = form.getByLabel(label)
      await (value === true ? field.check() : field.fill(value))
    }
    return submit()
  }

  await page.getByRole('link', { name: 'Add a round' }).click()
  await form.getByLabel('Reason').fill('It is close')
  expect(await submit()).toContain('Done: round')
  await page.reload()
  expect(await reply.count()).toBe(0)

  expect(await press('Hold', { Reason: 'Not today' })).toContain('Done: hold')
  expect(await press('Release')).toContain('Done: release')
  expect(await press('Judge', { changes: true })).toContain('Done: judge')
  const grant = { 'GitHub login': 'stranger', Hours: '4' }
  expect(await press('Delegate rounds', grant)).toContain('stranger has no access')
  await form.getByLabel('GitHub login').fill('rita')
  expect(await submit()).toContain('rita may add 2 review rounds in this repository within 4 hours')
  expect(await press('Revoke a grant')).toContain("rita's grant is revoked")
  expect(await press('Approve')).toContain('Done: approve')

  // An open finding forbids an override, so that needs another pull request.
  const urgent = await repo.open({ ci: 'green' })
  await urgent.status()
  await page.goto(`${worker.url}/repos/${repo.fullName}/pull/2`)
  expect(await press('Override', { Reason: 'A false alarm' })).toContain('Done: override')
  await urgent.until('merged')
  await page.reload()
  expect(await press('Revert', { Reason: 'It was real' })).toContain('Opened #3')
  expect(await page.getByRole('link', { name: '#3' }).getAttribute('href')).toMatch(/\/pull\/3$/)
})

test("a base's page shows its train, and freezes and unfreezes on a small phone", async () => {
  const { world, worker } = await started()
  const { repo, pulls, path } = await busyBase(world, worker)
  const page = await newPage({ viewport: { width: 320, height: 640 } })
  const width = () => page.evaluate(() => document.documentElement.scrollWidth)
  await signIn(page, `${worker.url}/repos/${repo.fullName}`, 'owen')
  expect(await page.locator('pre.lines').innerText()).toContain('\n      - clearhead/train/**')
  expect(await width()).toBe(320)
  await page.getByRole('link', { name: 'main', exact: true }).last().click()
  await page.waitForURL(`${worker.url}${path}`)
  const [run] = repo.ciRuns
  const links = await page.getByRole('link', { name: 'See its CI' }).all()
  const targets = await Promise.all(links.map((link) => link.getAttribute('href')))
  expect(targets).toContainEqual(expect.stringContaining(run.sha))
  expect(await shown(page)).toContain('Use <dialog> for the cookie notice')

  await page.getByLabel('Reason').fill('Waiting for <i>support</i>')
  await page.getByRole('button', { name: 'Freeze', exact: true }).click()
  await page.waitForURL(/pressed=freeze/)
  expect(await page.locator('#freezes').innerText()).toContain('Waiting for <i>support</i>')
  expect(await width()).toBe(320)
  for (const button of await page.locator('#freezes button').all())
    expect((await button.boundingBox()).height).toBeGreaterThanOrEqual(44)

  await run.finish(true)
  await page.getByRole('button', { name: 'Unfreeze: deploy-production' }).click()
  await page.getByText('main is still frozen by owen').waitFor()
  expect(pulls.flatMap(({ merges }) => merges)).toEqual([])
  await page.getByRole('button', { name: 'Unfreeze: owen' }).click()
  await page.getByText('main is no longer frozen').waitFor()
  await expect
    .poll(() => pulls.flatMap(({ merges }) => merges).length, { timeout: 60_000 })
    .toBeGreaterThan(0)
})

test('hundreds of pull requests can be paged, searched and filtered on a phone', async () => {
  const { world, worker } = await started()
  const repo = await world.repo({ policy: POLICY })
  await everydayWork(repo)
  await multiply(worker, 80)
  const page = await newPage({ viewport: { width: 360, height: 740 } })
  await signIn(page, worker.url, 'owen')
  await page.getByRole('link', { name: 'All', exact: true }).click()
  expect(await page.locator('.pager').innerText()).toContain('1 to 25 of 405')
  await page.getByRole('link', { name: /^Author/ }).click()
  await page.getByRole('link', { name: 'Next', exact: true }).click()
  await page.getByText(/^26 to 50 of/).waitFor()
  await page.getByLabel('Search').fill('backoff')
  await page.getByLabel('State').selectOption('blocked')
  await page.getByRole('button', { name: 'Search' }).click()
  await page.getByText('1 to 25 of 81').waitFor()
  for (const target of await page.locator('.tabs a, .act a, .pager a, .search > :visible').all())
    expect((await target.boundingBox()).height).toBeGreaterThanOrEqual(44)

  await page.goto(`${worker.url}/repos/${repo.fullName}`)
  const period = page.getByRole('link', { name: '7 days' })
  expect((await period.boundingBox()).height).toBeGreaterThanOrEqual(44)
  await period.click()
  await page.waitForURL(/days=7/)
  await expect.poll(async () => (await period.boundingBox()).y).toBeLessThan(200)
})

test('crowded pages fit a small phone, with everything unfolded', async () => {
  const { world, worker } = await started()
  const repo = await world.repo({ policy: POLICY, name: 'a-long-name-'.repeat(6) })
  await crowded(world, repo)
  const page = await newPage({ viewport: { width: 320, height: 640 } })
  await signIn(page, worker.url, 'owen')
  for (const path of [
    '/',
    '/?actor=all',
    '/digest',
    '/repos',
    `/repos/${repo.fullName}`,
    `/repos/${repo.fullName}/pulls/1`,
  ]) {
    expect((await page.goto(`${worker.url}${path}`)).status()).toBe(200)
    const width = await page.evaluate(() => {
      for (const details of document.querySelectorAll('details')) details.open = true
      return document.documentElement.scrollWidth
    })
    expect([path, width]).toEqual([path, 320])
  }
})
