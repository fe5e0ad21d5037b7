import { Hono, type MiddlewareHandler } from 'hono'
import { type AppEnv, refuse } from '../context.ts'
import { setup } from '../setup/index.tsx'
import { signIn } from './auth/sign-in.ts'
import { basePage } from './base.tsx'
import { digestPage } from './digest.tsx'
import { FRAME, showError } from './frame.tsx'
import { inbox } from './inbox/index.tsx'
import { inboxPath } from './inbox/pulls.ts'
import { pullPage } from './pull.tsx'
import { repoPage } from './repo.tsx'
import { STYLE, STYLE_PATH } from './style.ts'

/** Sends an address that is nearly right to the page that was meant. */
const correctAddress: MiddlewareHandler<AppEnv> = async (c, next) => {
  const { pathname, search } = new URL(c.req.url)
  const path = pathname
    .replace(/^(\/(?:repos|setup)(?:\/[^/]+)*)\/+$/, '$1')
    // GitHub's own address for a pull request has `pull`, and may go on to name a tab.
    .replace(/^(\/repos\/[^/]+\/[^/]+)\/pulls?\/(\d+)(?:\/.*)?$/, '$1/pulls/$2')
  const repo = /^\/repos\/([^/]+\/[^/]+)\/pulls?$/.exec(path)?.[1]
  if (c.req.method !== 'GET' || (path === pathname && !repo)) return next()
  return c.redirect(repo ? inboxPath({ repo }) : `${path}${search}`)
}

export const pages = new Hono<AppEnv>().onError(showError)

for (const path of ['/', '/digest', '/auth/*', '/repos/*', '/setup/*'])
  pages.use(path, correctAddress, ...FRAME)
pages.route('/', digestPage)
pages.route('/', inbox)
pages.route('/auth', signIn)
pages.route('/repos/:owner/:repo', repoPage)
pages.route('/repos/:owner/:repo/pulls/:number{[0-9]+}', pullPage)
pages.route('/repos/:owner/:repo/bases', basePage)
pages.route('/setup', setup)

pages.get(STYLE_PATH, (c) =>
  c.body(STYLE, 200, {
    'content-type': 'text/css; charset=utf-8',
    'cache-control': 'public, max-age=31536000, immutable',
  }),
)

// A person gets a page for a wrong address. A program gets the API's JSON error.
const missing = () => refuse(404, 'There is no page at this address.')
pages.get('/repos/*', missing)
pages.get(
  '*',
  async (c, next) => {
    const person = c.req.header('accept')?.includes('text/html') && !c.req.path.startsWith('/api/')
    return person ? next() : c.notFound()
  },
  ...FRAME,
  missing,
)
