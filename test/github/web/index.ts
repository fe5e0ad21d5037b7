// The parts of GitHub that take no token: its sign-in and App registration pages, and their calls.
import { Hono } from 'hono'
import type { Hub } from '../state/types.ts'
import { logs } from './logs.ts'
import { manifests } from './manifests.ts'
import { oauth } from './oauth.ts'
import type { WebEnv } from './page.ts'

const PATHS =
  /^(\/actions-results\/|\/login\/oauth\/|(\/organizations\/[^/]+)?\/settings\/apps|\/apps\/[^/]+\/installations\/|(\/api\/v3)?\/(app-manifests|applications)\/)/

const web = new Hono<WebEnv>({
  getPath: (request) => new URL(request.url).pathname.replace(/^\/api\/v3/, ''),
})
  .route('/', logs)
  .route('/', oauth)
  .route('/', manifests)

/** Undefined for a request to the API proper. */
export function serveWeb(hub: Hub, request: Request) {
  return PATHS.test(new URL(request.url).pathname) ? web.fetch(request, { hub }) : undefined
}
