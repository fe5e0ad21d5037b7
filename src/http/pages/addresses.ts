/** Sends an address that is nearly right to the page that was meant. */
import type { MiddlewareHandler } from 'hono'
import type { AppEnv } from '../context.ts'
import { inboxPath } from './inbox/filters.ts'

export const correctAddress: MiddlewareHandler<AppEnv> = async (c, next) => {
  const { pathname, search } = new URL(c.req.url)
  const path = pathname
    .replace(/^(\/(?:repos|setup)(?:\/[^/]+)*)\/+$/, '$1')
    // GitHub's own address for a pull request has `pull`, and may go on to name a tab.
    .replace(/^(\/repos\/[^/]+\/[^/]+)\/pulls?\/(\d+)(?:\/.*)?$/, '$1/pulls/$2')
  const repo = /^\/repos\/([^/]+\/[^/]+)\/pulls?$/.exec(path)?.[1]
  if (c.req.method !== 'GET' || (path === pathname && !repo)) return next()
  return c.redirect(repo ? inboxPath({ repo }) : `${path}${search}`)
}
