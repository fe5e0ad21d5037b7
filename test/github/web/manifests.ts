// Registering an App from a manifest. Whatever it asks for, the result is the world's one App.
import { Hono } from 'hono'
import { html } from 'hono/html'
import { appKey, WEBHOOK_SECRET } from '../credentials.ts'
import { appJson } from '../shapes/accounts.ts'
import { CLIENT_SECRET } from './oauth.ts'
import { backTo, oneTimeCodes, page, type WebEnv } from './page.ts'

const codes = oneTimeCodes<{
  name: string
  default_permissions: object
  default_events: string[]
}>()

export const manifests = new Hono<WebEnv>()
  .on('POST', ['/settings/apps/new', '/organizations/:org/settings/apps/new'], async (c) => {
    const manifest = JSON.parse(String((await c.req.parseBody()).manifest ?? '{}'))
    if (!manifest.url || !manifest.redirect_url || manifest.name?.length > 34) {
      return c.html(page('Invalid GitHub App configuration', ''), 422)
    }
    const back = backTo(
      manifest.redirect_url,
      codes.issue(c.env.hub, manifest),
      c.req.query('state'),
    )
    const owner = c.req.param('org') ?? 'your account'
    const body = html`<p>${manifest.name} sends webhooks to ${manifest.hook_attributes?.url}.</p>
      <p><a href="${back}">Create GitHub App for ${owner}</a></p>`
    return c.html(page('Create GitHub App', body))
  })
  .post('/app-manifests/:code/conversions', (c) => {
    const { hub } = c.env
    const manifest = codes.redeem(hub, c.req.param('code'))
    if (!manifest) return c.json({ message: 'Not Found' }, 404)
    const body = {
      ...appJson(hub.app),
      name: manifest.name,
      html_url: `${new URL(c.req.url).origin.replace('//api.', '//')}/apps/${hub.app.slug}`,
      permissions: manifest.default_permissions,
      events: manifest.default_events,
      pem: appKey().pem,
      webhook_secret: WEBHOOK_SECRET,
      client_secret: CLIENT_SECRET,
    }
    hub.host.inspect?.({ method: 'POST', route: c.req.routePath, status: 201, body })
    return c.json(body, 201)
  })
  .get('/apps/:slug/installations/new', (c) =>
    c.html(page('Install', html`<p>Simulated repositories have the App installed already.</p>`)),
  )
