/** What every page has, and `/api` and `/webhook` do not: headers, the forgery check, errors in HTML. */
import type { ErrorHandler, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { csrf } from 'hono/csrf'
import { html } from 'hono/html'
import { HTTPException } from 'hono/http-exception'
import type { Child } from 'hono/jsx'
import { secureHeaders } from 'hono/secure-headers'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { isRefusal } from '../../github/client/errors.ts'
import { webUrlOf } from '../../github/setup/web.ts'
import { messageOf } from '../../services/services.ts'
import { type AppEnv, type PageContext, refuse } from '../context.ts'
import { originOf } from '../cookies.ts'
import { clientOf, endSession, loadSession, viewerOf } from './auth/session.ts'
import { Layout } from './views/layout.tsx'
import { Failure, Welcome } from './views/notices.tsx'
import { plainProblem } from './views/shared/format.ts'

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
    c.header('cache-control', 'no-store')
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

export const showError: ErrorHandler<AppEnv> = (error, c) => {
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
  return show(c, title, <Failure title={title} message={message} retry={retry} />, status)
}
