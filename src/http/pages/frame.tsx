/** What every page has, and `/api` and `/webhook` do not: headers, the forgery check, errors in HTML. */

import type { ErrorHandler, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { csrf } from 'hono/csrf'
import { html } from 'hono/html'
import { HTTPException } from 'hono/http-exception'
import type { Child, PropsWithChildren } from 'hono/jsx'
import { secureHeaders } from 'hono/secure-headers'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { isRefusal } from '../../github/client/errors.ts'
import { webUrlOf } from '../../github/setup/oauth.ts'
import { messageOf } from '../../services/services.ts'
import { excerpt } from '../../text/quote.ts'
import { type AppEnv, originOf, type PageContext, refuse } from '../context.ts'
import { clientOf, endSession, loadSession, viewerOf } from './auth/session.ts'
import { STYLE_PATH } from './style.ts'
import { capital, plainProblem } from './views/shared/format.ts'

export const FRAME: MiddlewareHandler<AppEnv>[] = [
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      styleSrc: ["'self'"],
      imgSrc: ['data:'],
      // Setup posts the manifest to GitHub.
      formAction: ["'self'", (c) => webUrlOf(c.var.services.app.connection.apiUrl)],
      frameAncestors: ["'none'"],
      baseUri: ["'none'"],
    },
    xFrameOptions: 'DENY',
    // With the default, no-referrer, a browser sends "Origin: null" with our own forms.
    referrerPolicy: 'same-origin',
  }),
  async (c, next) => {
    await next()
    if (!c.res.headers.has('cache-control')) c.header('cache-control', 'no-store')
  },
  loadSession,
  csrf(),
  bodyLimit({ maxSize: 16_384, onError: () => refuse(413, 'The form is too large.') }),
]

export function formOf(c: PageContext): Promise<Record<string, unknown>> {
  return c.req.parseBody().catch(() => refuse(400, 'The form cannot be read. Load the page again.'))
}

export function show(
  c: PageContext,
  title: string,
  content: Child,
  status: ContentfulStatusCode = 200,
): Response | Promise<Response> {
  const login = status === 401 ? undefined : viewerOf(c)?.login
  const page = (
    <Layout title={title} login={login}>
      {content}
    </Layout>
  )
  return c.html(html`<!doctype html>${page}`, status)
}

/** The same for every address, so that it says nothing of what exists. */
export function welcome(c: PageContext, status: 200 | 401): Response | Promise<Response> {
  const on = !!clientOf(c.var.services.settings)
  const { pathname, search } = new URL(c.req.url)
  const unrevoked = c.req.query('signed-out') === 'unrevoked'
  const to = unrevoked ? pathname : `${pathname}${search}`
  const props = { on, to, posted: c.req.method === 'POST', unrevoked }
  return show(c, 'Sign in', <Welcome {...props} />, status)
}

export const showError: ErrorHandler<AppEnv> = async (error, c) => {
  const { log } = c.var.services
  const refused = error instanceof HTTPException
  if (refused ? error.status === 401 : isRefusal(error, 401)) {
    endSession(c)
    return welcome(c, 401)
  }
  if (!refused) log('page-failed', { path: c.req.path, problem: messageOf(error) })
  const status = refused ? error.status : 503
  const title =
    { 404: 'Not found', 503: 'Clearhead could not answer' }[status as number] ?? 'Refused'
  // Hono's forgery check gives no message.
  const message = plainProblem(messageOf(error)) || 'This form did not come from a Clearhead page.'
  const retry = !refused && c.req.method === 'GET' ? c.req.url.slice(originOf(c).length) : undefined
  const form = status >= 500 && c.req.method === 'POST' ? await formOf(c).catch(() => null) : null
  const failure = (
    <Failure title={title} message={message} retry={retry}>
      {!!form?.command && <PressAgain form={form} />}
      {retry && c.req.query('pressed') && <p>Your press is stored, so do not press again.</p>}
    </Failure>
  )
  return show(c, title, failure, status)
}

const LOGO = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2458c6"/><g fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round"><circle cx="12" cy="9.5" r="4"/><path d="M12 14v5.5"/></g></svg>',
)}`

function Layout({ title, login, children }: PropsWithChildren<{ title: string; login?: string }>) {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="robots" content="noindex" />
        <title>{`${excerpt(title, 100)} · Clearhead`}</title>
        <link rel="icon" href={LOGO} />
        <link rel="stylesheet" href={STYLE_PATH} />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to content
        </a>
        <header class="top">
          <nav class="wrap" aria-label="Site">
            <a class="brand" href="/">
              <img src={LOGO} alt="" width="22" height="22" />
              Clearhead
            </a>
            {login && (
              <form method="post" action="/auth/logout">
                <a href="/digest">Digest</a>
                <span class="muted">{login}</span>
                <button type="submit">Sign out</button>
              </form>
            )}
          </nav>
        </header>
        <main class="wrap" id="main">
          {children}
        </main>
      </body>
    </html>
  )
}

interface WelcomeProps {
  on: boolean
  to: string
  posted: boolean
  /** The person has just signed out, and GitHub did not revoke their token. */
  unrevoked: boolean
}

function Welcome({ on, to, posted, unrevoked }: WelcomeProps) {
  return (
    <div class="alone">
      <h1>See why a pull request can merge, or cannot</h1>
      {posted && (
        <p>
          <strong>You are not signed in, so nothing was done.</strong> To keep what you typed, sign
          in from another tab, then reload this one.
        </p>
      )}
      {unrevoked && (
        <p>
          <strong>You are signed out of Clearhead.</strong> GitHub did not confirm that it revoked
          the token of that session. You can revoke it in GitHub's settings, under Applications.
        </p>
      )}
      {on ? (
        <>
          <p class="muted">You will see only the repositories that you can read on GitHub.</p>
          <p>
            <a class="button primary" href={`/auth/login?${new URLSearchParams({ to })}`}>
              Sign in with GitHub
            </a>
          </p>
        </>
      ) : (
        <p class="muted">
          Sign-in is off. To open these pages, set <code>GITHUB_CLIENT_ID</code> and{' '}
          <code>GITHUB_CLIENT_SECRET</code> on the Worker.
        </p>
      )}
    </div>
  )
}

/** `retry` is the address to load again, if the failure may pass. */
function Failure({
  title,
  message,
  retry,
  children,
}: PropsWithChildren<{ title: string; message: string; retry?: string }>) {
  return (
    <div class="alone">
      <h1>{title}</h1>
      <p>{message}</p>
      {children}
      {retry && (
        <a class="button primary" href={retry}>
          Try again
        </a>
      )}
      <p>
        <a href="/">Back to the start</a>
      </p>
    </div>
  )
}

/** The form of a press that met an outage. It has the same nonce and reason, so the press acts at most once. */
function PressAgain({ form }: { form: Record<string, unknown> }) {
  const { reason, ...hidden } = form
  return (
    <form method="post">
      <p>
        <strong>Do not count on this press: Clearhead could not confirm it.</strong> Pressing again
        is safe.
      </p>
      {Object.entries(hidden).map(([name, value]) => (
        <input type="hidden" name={name} value={String(value)} />
      ))}
      {reason !== undefined && (
        <label>
          Reason
          <input name="reason" value={String(reason)} readonly />
        </label>
      )}
      <button type="submit" class="primary">
        Press {capital(excerpt(String(form.command), 20))} again
      </button>
    </form>
  )
}
