/** A Worker is slow to start, so the topics share two: one with an App, and one without. */
import { describe } from 'vitest'
import { testButtons } from './buttons.ts'
import { testContent } from './content.ts'
import { testFirstPage } from './first-page.ts'
import { testSetup } from './setup.ts'
import { testSignIn } from './sign-in.ts'
import { useSite } from './site.ts'
import { testStalePresses } from './stale-presses.ts'

describe('with an App', () => {
  const site = useSite()
  testSignIn(site)
  testContent(site)
  testButtons(site)
  testStalePresses(site)
  testFirstPage(site)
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
  testSetup(site)
})
