// Pictures of every page, in both themes and at both widths:
//   npx tsx test/browser/screenshots.ts FOLDER
// Its timeline.png, inbox.png, checklist.png and plots.png are the ones in docs/images.
// test/night/picture.ts takes digest.png.
import { join } from 'node:path'
import { launch } from './chromium.ts'
import { observedMonth } from './month.ts'
import { busyBase, crowded, everydayWork, multiply, POLICY, staleThumb } from './scenes.ts'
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

/** One part of the page, or its top `height` pixels, for the docs. */
async function picture(name, selector, height?) {
  await page.setViewportSize({ width: 1280, height: 900 })
  await page.emulateMedia({ colorScheme: 'light' })
  await page.evaluate(() => scrollTo(0, 0))
  const box = await page.locator(selector).first().boundingBox()
  const clip = {
    x: box.x - 8,
    y: box.y - 8,
    width: box.width + 16,
    height: height ?? box.height + 16,
  }
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true, clip })
}

const fresh = await stage({ GITHUB_APP_ID: undefined })
await shoot('setup-1', fresh.worker.url)
await page.getByRole('button', { name: 'Continue' }).click()
await shoot('setup-2')
await page.getByRole('button', { name: 'Create the App' }).click()
await page.getByRole('link', { name: 'Create GitHub App' }).click()
await shoot('setup-3')
await shoot('setup-waiting', fresh.worker.url)
await fresh.stop()

const { world, worker, stop } = await stage()
const pathOf = (pull) => `${worker.url}/repos/${pull.repo.fullName}/pulls/${pull.number}`
await shoot('sign-in', worker.url)
await signIn(page, worker.url, 'owen')
await shoot('home-empty')
const quiet = await world.repo({ owner: 'acme', name: 'handbook' })
await shoot('repo-empty', `${worker.url}/repos/${quiet.fullName}`)
await picture('checklist', 'section:has(.step)')

const repo = await world.repo({ owner: 'acme', name: 'storefront', policy: POLICY })
const [stale, busy, { around }] = await Promise.all([
  staleThumb(world, repo),
  crowded(world, repo),
  everydayWork(await world.repo({ owner: 'acme', name: 'mobile-app', policy: POLICY })),
])
await everydayWork(repo)
await world.repo({ owner: 'acme', name: 'billing', policy: 'mode: marge' })
await shoot('home', worker.url)
await picture('inbox', 'main', 760)
await shoot('digest', `${worker.url}/digest`)
await shoot('repo', `${worker.url}/repos/${repo.fullName}`)
await around.thread('rita', 'P0: The button charges the card twice')
await around.comment('owen', '/clearhead revert it charges twice')
await around.status()
await shoot('pull-merged', pathOf(around))
await shoot('pull-crowded', pathOf(busy))
await page.goto(pathOf(stale))
await page.getByText('Override', { exact: true }).click()
await shoot('pull')
await picture('timeline', '.timeline')
await multiply(worker, 30)
await shoot('home-crowded', `${worker.url}/?actor=all&page=2`)
await shoot('repos', `${worker.url}/repos`)
await shoot('base-quiet', `${worker.url}/repos/${quiet.fullName}/bases/main`)
const base = await busyBase(world, worker, { owner: 'acme', name: 'checkout' })
await shoot('base', `${worker.url}${base.path}`)
await shoot('repo-train', `${worker.url}/repos/${base.repo.fullName}`)
await shoot('not-found', `${worker.url}/nowhere`)
await stop()

await page.goto('about:blank')
await page.setContent(await observedMonth())
await shoot('repo-observed')
await picture('plots', '.charts')
await browser.close()
process.exit()
