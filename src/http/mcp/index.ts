/** `/mcp`: the API's tools for agents that speak the Model Context Protocol. */
import { Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { messageOf } from '../../services/services.ts'
import { authenticate } from '../api/auth.ts'
import type { ApiEnv } from '../api/route.ts'
import { refuse } from '../context.ts'

export const mcp = new Hono<ApiEnv>()

mcp.use(async (c, next) => {
  // Agents send no Origin. A browser does, and a page on another site must not reach this server.
  const origin = c.req.header('origin')
  if (origin !== undefined && origin !== new URL(c.req.url).origin)
    refuse(403, 'This server takes no requests from pages of another origin.')
  await next()
  c.header('Cache-Control', 'no-store')
})
mcp.use(authenticate)
// Loading the SDK builds hundreds of schemas, so it waits for the first call that needs it.
mcp.all('/', async (c) => (await import('./server.ts')).serve(c))

mcp.onError((error, c) => {
  const known = error instanceof HTTPException
  if (!known)
    c.var.services.log('request-failed', {
      method: c.req.method,
      path: c.req.path,
      problem: messageOf(error),
    })
  if (known && error.status === 401) c.header('WWW-Authenticate', 'Bearer')
  const failure = { code: known ? -32000 : -32603, message: messageOf(error) }
  return c.json({ jsonrpc: '2.0', id: null, error: failure }, known ? error.status : 503)
})
