/** The App's web flow. */

import { Hono } from 'hono'
import { isRefusal } from '../../../github/client/errors.ts'
import type { Schema } from '../../../github/client/schema.ts'
import { authorizeUrl, exchangeCode, revokeToken } from '../../../github/setup/oauth.ts'
import { asCaller } from '../../access.ts'
import {
  type AppEnv,
  isToken,
  originOf,
  randomToken,
  refuse,
  takeCookie,
  writeCookie,
} from '../../context.ts'
import {
  addEndedSession,
  clientOf,
  endSession,
  MAX_SECONDS,
  startSession,
  viewerOf,
} from './session.ts'

/** Each attempt has its own cookie, so that two tabs can sign in at once. */
const ATTEMPT = 'clearhead-sign-in'
const OFF = 'Sign-in is off: GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET are not both set.'

/** Only the addresses of our own pages, so that signing in cannot send anyone elsewhere. */
function returnPath(path = ''): string {
  // A branch's name may have many parts, or come encoded as one.
  const page =
    /^\/(digest|repos(\/(?!(\.|%2e){1,2}([/?]|$))[\w.%!'()*+,=@~$&-]{1,800}){0,20})?(\?[!-~]{0,1000})?$/i
  return page.test(path) ? path : '/'
}

export const signIn = new Hono<AppEnv>()
  .get('/login', (c) => {
    const { settings, app } = c.var.services
    const client = clientOf(settings) ?? refuse(503, OFF)
    const state = randomToken()
    writeCookie(c, `${ATTEMPT}-${state}`, returnPath(c.req.query('to')), 600)
    const redirectUrl = `${originOf(c)}/auth/callback`
    return c.redirect(authorizeUrl(app.connection, client, { redirectUrl, state }))
  })
  .get('/callback', async (c) => {
    const { services } = c.var
    const client = clientOf(services.settings) ?? refuse(503, OFF)
    const state = c.req.query('state')
    const to = isToken(state) && takeCookie(c, `${ATTEMPT}-${state}`)
    if (!to) refuse(400, 'This sign-in did not start in this browser, or took over ten minutes.')
    const code = c.req.query('code') || refuse(400, 'The sign-in was declined on GitHub.')
    const { token, seconds } = await exchangeCode(services.app.connection, client, code).catch(
      (error) => {
        if (isRefusal(error)) refuse(400, `GitHub refused the sign-in: ${error.apiMessage}`)
        throw error
      },
    )
    const user = asCaller(services, token).rest<Schema<'public-user'>>('GET /user')
    const { id, login } = await user
    await startSession(c, client, { id, login, token }, seconds)
    return c.redirect(returnPath(to))
  })
  .post('/logout', async (c) => {
    const { settings, app, db, log, now } = c.var.services
    const [client, viewer] = [clientOf(settings), viewerOf(c)]
    // Every page asks GitHub with this token, so a copy of the cookie dies with it.
    if (!client || !viewer || (await revokeToken(app.connection, client, viewer.token))) {
      endSession(c)
      return c.redirect('/', 303)
    }
    log('token-not-revoked', { login: viewer.login })
    await addEndedSession(db, viewer.token, now(), now() + MAX_SECONDS * 1000).catch(() =>
      refuse(
        503,
        "You are still signed in, because neither GitHub nor Clearhead's database could end the session. Sign out again in a minute.",
      ),
    )
    endSession(c)
    return c.redirect('/?signed-out=unrevoked', 303)
  })
