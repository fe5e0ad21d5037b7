// Pictures of every page, in both themes and at both widths:
//   npx tsx test/browser/screenshots.ts FOLDER
// Its timeline.png is the one in docs/images.
import { join } from 'node:path'
import { launch } from './chromium.ts'
import { crowded, everydayWork, POLICY, staleThumb } from './scenes.ts'
import { signIn, stage } from './stage.ts'

const [folder = '.wrangler/screenshots'] = process.argv.slice(2)
const browser = await launch()
const page = await browser.newPage()

async function shoot(name, url?) {
  if (url) await page.goto(url)
  for (const [size, width] of [
    ['desktop', 1280],
    ['phone', 390],
  ] as const) {
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.setViewportSize({ width, height: 720 })
      await page.emulateMedia({ colorScheme })
      await page.screenshot({
        path: join(folder, `${name}-${size}-${colorScheme}.png`),
        fullPage: true,
      })
    }
  }
}

const fresh = await stage({ GITHUB_APP_ID: undefined })
await shoot('setup-1', fresh.worker.url)
await page.getByRole('button', { name: 'Continue' }).click()
await shoot('setup-2')
await page.getByRole('button', { name: 'Create the App' }).click()
await page.getByRole('link', { name: 'Create GitHub App' }).click()
await shoot('setup-3')
await fresh.stop()

const { world, worker, stop } = await stage()
const pathOf = (pull) => `${worker.url}/repos/${pull.repo.fullName}/pulls/${pull.number}`
await shoot('sign-in', worker.url)
await signIn(page, worker.url, 'owen')
await shoot('home-empty')
const quiet = await world.repo({ owner: 'acme', name: 'handbook' })
await shoot('repo-empty', `${worker.url}/repos/${quiet.fullName}`)

const repo = await world.repo({ owner: 'acme', name: 'storefront', policy: POLICY })
const [stale, busy, { merged }] = await Promise.all([
  staleThumb(world, repo),
  crowded(world, repo),
  everydayWork(await world.repo({ owner: 'acme', name: 'mobile-app', policy: POLICY })),
])
await everydayWork(repo)
await shoot('home', worker.url)
await shoot('repo', `${worker.url}/repos/${repo.fullName}`)
await shoot('pull-merged', pathOf(merged))
await shoot('pull-crowded', pathOf(busy))
await page.goto(pathOf(stale))
await page.getByText('Override', { exact: true }).click()
await shoot('pull')

await page.setViewportSize({ width: 1280, height: 900 })
await page.emulateMedia({ colorScheme: 'light' })
await page.locator('.timeline').screenshot({ path: join(folder, 'timeline.png') })
await Promise.all([browser.close(), stop()])
