import { Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { messageOf, servicesOf } from '../services/services.ts'
import { api } from './api/index.ts'
import type { AppEnv } from './context.ts'
import { health } from './health.ts'
import { mcp } from './mcp/index.ts'
import { pages } from './pages/index.tsx'
import { webhook } from './webhook.ts'

export const app = new Hono<AppEnv>()

app.use((c, next) => {
  c.set('services', servicesOf(c.env))
  return next()
})
app.route('/webhook', webhook)
app.route('/health', health)
app.route('/api', api)
app.route('/mcp', mcp)
app.route('/', pages)

app.notFound((c) => c.json({ error: 'No such route.' }, 404))
app.onError((error, c) => {
  if (error instanceof HTTPException) return c.json({ error: error.message }, error.status)
  const problem = messageOf(error)
  c.var.services.log('request-failed', { method: c.req.method, path: c.req.path, problem })
  return c.json({ error: `Clearhead could not answer: ${problem}` }, 503)
})
