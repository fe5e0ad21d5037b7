/** Serves one MCP request. The server keeps no session, so any isolate can answer any call. */
import { Hono } from 'hono'
import { servicesOf } from '../../services/services.ts'
import { api } from '../api/index.ts'
import type { ApiContext } from '../api/route.ts'
import type { AppEnv } from '../context.ts'
import { addTools, type CallApi } from './tools.ts'

const MAX_BYTES = 64 * 1024

const INSTRUCTIONS = `Clearhead decides when a pull request may merge. After you open or push to one, call "wait". When it is the author's turn, call "brief", do its steps for the author, push, and wait again. Stop when it is cleared or merged. When it is an owner's turn, tell your user.`

const inner = new Hono<AppEnv>()
  .use((c, next) => {
    c.set('services', servicesOf(c.env))
    return next()
  })
  .route('/api', api)

export async function serve(c: ApiContext): Promise<Response> {
  // The package's build would move a static import to the top of the Worker, and slow its start.
  const { createMcpHandler, McpServer } = await import('@modelcontextprotocol/server')
  const { services } = c.var
  // Each tool calls the API's own route with the caller's token, so both apply the same rules.
  const call: CallApi = async <T>(method: string, path: string, body?: object) => {
    const headers = {
      authorization: c.req.header('authorization') ?? '',
      'content-type': 'application/json',
    }
    const init = { method, headers, body: body && JSON.stringify(body) }
    const response = await inner.request(new URL(path, c.req.url).href, init, c.env, c.executionCtx)
    const answer = (await response.json()) as T & { error?: string }
    if (!response.ok) throw new Error(answer.error)
    return answer
  }
  const handler = createMcpHandler(
    () => {
      const server = new McpServer(
        { name: 'clearhead', version: '1' },
        { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
      )
      addTools(server, call, services.now)
      return server
    },
    { maxRequestBodySize: MAX_BYTES },
  )
  return handler.fetch(c.req.raw)
}
