/**
 * Registers the GitHub App. Nothing is stored: the secrets take effect only when someone with the
 * Cloudflare account sets them, so a stranger who gets here first gains nothing.
 */
import { Hono } from 'hono'
import { isRefusal } from '../../github/client/errors.ts'
import { convertManifest, manifestOf, permissionsFor } from '../../github/setup/manifest.ts'
import { webUrlOf } from '../../github/setup/oauth.ts'
import { digest } from '../../util/digest.ts'
import {
  type AppEnv,
  isToken,
  originOf,
  randomToken,
  readCookie,
  refuse,
  takeCookie,
  writeCookie,
} from '../context.ts'
import { formOf, show } from '../pages/frame.tsx'
import { AwaitingSecrets, type Choices, Choose, Confirm, HandOver } from './views.tsx'

/** Each attempt has its own cookie, so that a second tab does not spoil the first. */
const STATE = 'clearhead-setup'
/** The name of the App that this browser created, whose secrets the Worker does not have yet. */
const CREATED = 'clearhead-created'
const CREATED_SECONDS = 7 * 24 * 3600

/** Takes a login, `@login`, or the address of one of the organization's pages on GitHub. */
function loginIn(text: string): string {
  const address =
    /^(?:https?:\/\/[^/]+|(?:www\.)?github\.com)\/(?:orgs\/|organizations\/)?([^/?#]+)/i
  return address.exec(text)?.[1] ?? text.replace(/^@(?=.)/, '')
}

function problemWith({ name, organization }: Choices): string | null {
  if (!name || name.length > 34) return "An App's name has 1 to 34 characters."
  if (/^([a-z\d][\w-]{0,38})?$/i.test(loginIn(organization))) return null
  return "Give the organization's login, as in its address on GitHub: acme for github.com/acme."
}

export const setup = new Hono<AppEnv>()
  .use((c, next) =>
    c.var.services.settings.GITHUB_APP_ID
      ? refuse(404, 'Setup is closed, because this Worker has a GitHub App already.')
      : next(),
  )
  .get('/', (c) => {
    const created = readCookie(c, CREATED)
    if (created && !c.req.query('again')) return show(c, 'Setup', <AwaitingSecrets app={created} />)
    // An App's name must be unique on all of GitHub.
    const name = `clearhead-${digest(originOf(c)).slice(0, 6)}`
    return show(
      c,
      'Setup',
      <Choose choices={{ name, organization: '', workflows: false, reruns: false }} />,
    )
  })
  .post('/', async (c) => {
    const form = await formOf(c)
    const field = (key: string): string => (typeof form[key] === 'string' ? form[key].trim() : '')
    const choices = {
      name: field('name'),
      organization: field('organization'),
      workflows: !!field('workflows'),
      reruns: !!field('reruns'),
    }
    const problem = problemWith(choices)
    if (problem) return show(c, 'Setup', <Choose choices={choices} problem={problem} />, 400)

    const organization = loginIn(choices.organization)
    const state = randomToken()
    writeCookie(c, `${STATE}-${state}`, state, 3600)
    // Back, from GitHub's page, can show the answer to a POST only if the browser was let keep it.
    c.header('cache-control', 'private, max-age=3600')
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
    const { code, state } = c.req.query()
    if (!code || !isToken(state) || !readCookie(c, `${STATE}-${state}`))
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
    takeCookie(c, `${STATE}-${state}`)
    writeCookie(c, CREATED, made.slug, CREATED_SECONDS)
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
