/** Each MCP tool calls the API's own route with the caller's token, so both apply the same rules. */
import { type ExecutionContext, Hono } from 'hono'
import type { Env } from '../../env.ts'
import { servicesOf } from '../../services/services.ts'
import { api } from '../api/index.ts'
import type { AppEnv } from '../context.ts'

export type CallApi = <T extends object>(method: string, path: string, body?: object) => Promise<T>

const inner = new Hono<AppEnv>()
  .use((c, next) => {
    c.set('services', servicesOf(c.env))
    return next()
  })
  .route('/api', api)

export function apiFor(request: Request, env: Env, context: ExecutionContext): CallApi {
  const headers = {
    authorization: request.headers.get('authorization') ?? '',
    'content-type': 'application/json',
  }
  return async <T>(method: string, path: string, body?: object) => {
    const init = { method, headers, body: body && JSON.stringify(body) }
    const response = await inner.request(new URL(path, request.url).href, init, env, context)
    const answer = (await response.json()) as T & { error?: string }
    if (!response.ok) throw new Error(answer.error)
    return answer
  }
}
