// The App's web flow. There are no passwords: `?login=` on the authorize page picks the account.
import { Hono } from 'hono'
import { html } from 'hono/html'
import { account, CLIENT_ID, nextId } from '../state/hub.ts'
import { backTo, oneTimeCodes, page, type WebEnv } from './page.ts'

export const CLIENT_SECRET = 'simulated-client-secret'

const TOKEN_SECONDS = 8 * 3600
const CAST = {
  owen: 'an admin, and so an owner',
  rita: 'a reviewer with write access',
  alice: 'the author',
  stranger: 'has no access',
}
const codes = oneTimeCodes<string>()

export const oauth = new Hono<WebEnv>()
  .get('/login/oauth/authorize', (c) => {
    const { client_id, redirect_uri, state, login } = c.req.query()
    if (client_id !== CLIENT_ID || !redirect_uri) return c.html(page('No such App', ''), 404)
    if (login) return c.redirect(backTo(redirect_uri, codes.issue(c.env.hub, login), state))
    const choices = Object.entries(CAST).map(
      ([who, role]) => html`<li><a href="${c.req.url}&login=${who}">${who}</a>: ${role}</li>`,
    )
    return c.html(page('Choose an account', html`<ul>${choices}</ul>`))
  })
  .post('/login/oauth/access_token', async (c) => {
    const { hub } = c.env
    const { client_id, client_secret, code } = await c.req.json()
    if (client_id !== CLIENT_ID || client_secret !== CLIENT_SECRET) {
      const error_description = 'The client_id and/or client_secret passed are incorrect.'
      return c.json({ error: 'incorrect_client_credentials', error_description })
    }
    const login = codes.redeem(hub, code)
    if (!login) {
      const error_description = 'The code passed is incorrect or expired.'
      return c.json({ error: 'bad_verification_code', error_description })
    }
    const access_token = `ghu_simulated${nextId(hub)}`
    const expiresAt = hub.host.now() + TOKEN_SECONDS * 1000
    hub.tokens.set(access_token, { account: account(hub, login), expiresAt })
    return c.json({ access_token, expires_in: TOKEN_SECONDS, token_type: 'bearer', scope: '' })
  })
  .delete(`/applications/${CLIENT_ID}/token`, async (c) => {
    const known = c.req.header('authorization') === `Basic ${btoa(`${CLIENT_ID}:${CLIENT_SECRET}`)}`
    const revoked = known && c.env.hub.tokens.delete((await c.req.json()).access_token)
    return revoked ? c.body(null, 204) : c.json({ message: 'Not Found' }, 404)
  })
