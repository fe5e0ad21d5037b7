/** `npx tsx test/night/picture.ts` plays one night, and saves the top of its digest as the README's picture. */
import { STYLE } from '../../src/http/pages/style.ts'
import { DAY, HOUR } from '../../src/util/time.ts'
import { virtual } from '../bench/virtual.ts'
import { launch } from '../browser/chromium.ts'
import { Client } from '../http/pages/client.ts'
import { OWNER, playNight } from './night.ts'
import { preparedFiles } from './project.ts'

const BEDTIME = 23 * HOUR
const ROWS = 4
const MARGIN = 20

const files = await preparedFiles()
const { html } = await virtual(async (rig) => {
  await rig.wait(BEDTIME - (rig.now() % DAY))
  const { began } = await playNight(rig, { files, seed: 1 })
  const owner = await new Client(rig).signIn(OWNER)
  return owner.request(`/digest?since=${new Date(began).toISOString()}`)
})

const browser = await launch()
const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, colorScheme: 'light' })
await page.setContent(html.replace(/<link rel="stylesheet"[^>]*>/, () => `<style>${STYLE}</style>`))
const top = await page.locator('.masthead').boundingBox()
const last = await page.locator(`li.line >> nth=${ROWS - 1}`).boundingBox()
const [x, y] = [top.x - MARGIN, top.y - MARGIN]
await page.screenshot({
  path: 'docs/images/digest.png',
  clip: { x, y, width: top.width + 2 * MARGIN, height: last.y + last.height - y },
})
await browser.close()
