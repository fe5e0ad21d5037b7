import { Hono } from 'hono'
import { type AppEnv, refuse } from '../context.ts'
import { setup } from '../setup/index.tsx'
import { correctAddress } from './addresses.ts'
import { signIn } from './auth/sign-in.ts'
import { basePage } from './base.tsx'
import { FRAME, showError } from './frame.tsx'
import { inbox } from './inbox/index.tsx'
import { pullPage } from './pull.tsx'
import { repoPage } from './repo.tsx'
import { STYLE, STYLE_PATH } from './style/index.ts'

export const pages = new Hono<AppEnv>().onError(showError)

for (const path of ['/', '/auth/*', '/repos/*', '/setup/*'])
  pages.use(path, correctAddress, ...FRAME)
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
