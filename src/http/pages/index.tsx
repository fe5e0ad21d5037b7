import { Hono } from 'hono'
import type { AppEnv } from '../context.ts'
import { setup } from '../setup/index.tsx'
import { signIn } from './auth/sign-in.ts'
import { FRAME, showError } from './frame.tsx'
import { needsYou } from './needs-you.tsx'
import { pullPage } from './pull.tsx'
import { repoPage } from './repo.tsx'
import { STYLE, STYLE_PATH } from './style/index.ts'

export const pages = new Hono<AppEnv>().onError(showError)

for (const path of ['/', '/auth/*', '/repos/*', '/setup/*']) pages.use(path, ...FRAME)
pages.route('/', needsYou)
pages.route('/auth', signIn)
pages.route('/repos/:owner/:repo', repoPage)
pages.route('/repos/:owner/:repo/pulls/:number{[0-9]+}', pullPage)
pages.route('/setup', setup)

pages.get(STYLE_PATH, (c) =>
  c.body(STYLE, 200, {
    'content-type': 'text/css; charset=utf-8',
    'cache-control': 'public, max-age=31536000, immutable',
  }),
)
