/**
 * Registers the GitHub App. Nothing is stored: the secrets take effect only when someone with the
 * Cloudflare account sets them, so a stranger who gets here first gains nothing.
 */
import { Hono } from 'hono'
import { isRefusal } from '../../github/client/errors.ts'
import { convertManifest, manifestOf, permissionsFor } from '../../github/setup/manifest.ts'
import { webUrlOf } from '../../github/setup/web.ts'
import { digest } from '../../util/digest.ts'
import { type AppEnv, refuse } from '../context.ts'
import { originOf, randomToken, readCookie, takeCookie, writeCookie } from '../cookies.ts'
import { formOf, show } from '../pages/frame.tsx'
import { Choose, Confirm, HandOver } from './views.tsx'

const STATE = 'clearhead-setup'

export const setup = new Hono<AppEnv>()
  .use((c, next) =>
    c.var.services.settings.GITHUB_APP_ID
      ? refuse(404, 'Setup is closed, because this Worker has a GitHub App already.')
      : next(),
  )
  // An App's name must be unique on all of GitHub.
  .get('/', (c) =>
    show(c, 'Setup', <Choose name={`clearhead-${digest(originOf(c)).slice(0, 6)}`} />),
  )
  .post('/', async (c) => {
    const form = await formOf(c)
    const field = (key: string): string => (typeof form[key] === 'string' ? form[key].trim() : '')
    const [name, organization] = [field('name'), field('organization')]
    if (!name || name.length > 34) refuse(400, "An App's name has 1 to 34 characters.")
    if (!/^([a-z\d][\w-]{0,38})?$/i.test(organization))
      refuse(400, "Give the organization's login, as in its address on GitHub.")

    const choices = { name, workflows: !!field('workflows') }
    const state = randomToken()
    writeCookie(c, STATE, state, 3600)
    const web = webUrlOf(c.var.services.app.connection.apiUrl)
    const account = organization && `/organizations/${organization}`
    return show(
      c,
      'Setup',
      <Confirm
        action={`${web}${account}/settings/apps/new?state=${state}`}
        manifest={manifestOf(originOf(c), choices)}
        permissions={permissionsFor(choices)}
      />,
    )
  })
  .get('/done', async (c) => {
    const state = readCookie(c, STATE)
    const code = c.req.query('code')
    if (!code || !state || state !== c.req.query('state'))
      refuse(
        400,
        'This setup did not start in this browser, or its secrets were shown already. Delete the App on GitHub if you did not save them, and start again.',
      )
    const { app } = c.var.services
    const made = await convertManifest(app.connection, code).catch((error) => {
      if (isRefusal(error)) refuse(400, 'GitHub no longer knows this code. Start the setup again.')
      throw error
    })
    // Only now, so that after an outage, loading the page again still gets the secrets.
    takeCookie(c, STATE)
    const secrets = {
      GITHUB_APP_ID: String(made.id),
      GITHUB_PRIVATE_KEY: made.pem,
      GITHUB_WEBHOOK_SECRET: made.webhook_secret ?? randomToken(32),
      GITHUB_CLIENT_ID: made.client_id,
      GITHUB_CLIENT_SECRET: made.client_secret,
      API_TOKEN: randomToken(32),
    }
    return show(c, 'Setup', <HandOver app={made} secrets={JSON.stringify(secrets, null, 2)} />)
  })
