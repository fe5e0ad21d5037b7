/** `/api`: everything that an agent or a script may ask. None of it carries an owner's authority. */

import { bodyLimit } from 'hono/body-limit'
import { HTTPException } from 'hono/http-exception'
import { messageOf } from '../../services/services.ts'
import { refuse } from '../context.ts'
import { authenticate } from './auth.ts'
import { bases } from './bases.ts'
import { claims } from './claims.ts'
import { digestRoutes } from './digest.ts'
import { doctor } from './doctor.ts'
import { freezes } from './freezes.ts'
import { inbox } from './inbox.ts'
import { OVERVIEW } from './overview.ts'
import { brief, pulls } from './pulls.ts'
import { receipts } from './receipts.ts'
import { reports } from './reports.ts'
import { router } from './route.ts'
import { simulate } from './simulate.ts'

const MAX_BYTES = 256 * 1024

export const api = router()

api.get('/openapi.json', (c) => c.json(describeApi()))
api.use(async (c, next) => {
  c.header('Cache-Control', 'no-store')
  await next()
})
api.use(authenticate)
api.use(bodyLimit({ maxSize: MAX_BYTES, onError: () => refuse(413, 'The body is over 256 KiB.') }))
for (const resource of [
  pulls,
  brief,
  inbox,
  digestRoutes,
  claims,
  bases,
  freezes,
  receipts,
  simulate,
  reports,
  doctor,
])
  api.route('/', resource)
api.all('*', () => refuse(404, 'No such route. /api/openapi.json lists them.'))

api.onError((error, c) => {
  if (error instanceof HTTPException) {
    if (error.status === 401) c.header('WWW-Authenticate', 'Bearer')
    const hint = error.status === 415 ? ': send "Content-Type: application/json".' : ''
    return c.json({ error: error.message + hint }, error.status)
  }
  const problem = messageOf(error)
  c.var.services.log('request-failed', { method: c.req.method, path: c.req.path, problem })
  return c.json({ error: `Clearhead could not answer: ${problem}` }, 503)
})

api.openAPIRegistry.registerComponent('securitySchemes', 'token', {
  type: 'http',
  scheme: 'bearer',
  description: 'API_TOKEN, or a GitHub token for the repositories that it can read.',
})

let description: object | undefined

/** The OpenAPI description, made from the schemas that the routes validate with. */
export function describeApi(): object {
  if (!description) {
    const info = { title: 'Clearhead', version: '1', description: OVERVIEW }
    const made = api.getOpenAPI31Document({ openapi: '3.1.0', info, security: [{ token: [] }] })
    const paths = Object.entries(made.paths ?? {}).map(([path, item]) => [`/api${path}`, item])
    description = { ...made, paths: Object.fromEntries(paths) }
  }
  return description
}
