import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { launch } from './chromium.ts'
import { crowded, POLICY, staleThumb } from './scenes.ts'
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
  await page.getByRole('link', { name: 'Needs you' }).click()
  await page.waitForURL(`${worker.url}/`)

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

test('crowded pages fit a small phone, with everything unfolded', async () => {
  const { world, worker } = await started()
  const repo = await world.repo({ policy: POLICY, name: 'a-long-name-'.repeat(6) })
  await crowded(world, repo)
  const page = await newPage({ viewport: { width: 320, height: 640 } })
  await signIn(page, worker.url, 'owen')
  for (const path of ['/', `/repos/${repo.fullName}`, `/repos/${repo.fullName}/pulls/1`]) {
    expect((await page.goto(`${worker.url}${path}`)).status()).toBe(200)
    const width = await page.evaluate(() => {
      for (const details of document.querySelectorAll('details')) details.open = true
      return document.documentElement.scrollWidth
    })
    expect([path, width]).toEqual([path, 320])
  }
})
