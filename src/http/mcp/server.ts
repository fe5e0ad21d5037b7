/** Serves one MCP request. The server keeps no session, so any isolate can answer any call. */

import type { ApiContext } from '../api/route.ts'
import { apiFor } from './api.ts'
import { addTools } from './tools.ts'
import { type Wait, type Waited, waitForTurn } from './wait.ts'

const MAX_BYTES = 64 * 1024

const INSTRUCTIONS = `Clearhead decides when a pull request may merge. After you open or push to one, call "wait". When it is the author's turn, call "brief", do its steps for the author, push, and wait again. Stop when it is cleared or merged. When it is an owner's turn, tell your user.`

export async function serve(c: ApiContext): Promise<Response> {
  // The package's build would move a static import to the top of the Worker, and slow its start.
  const { createMcpHandler, McpServer } = await import('@modelcontextprotocol/server')
  const { services } = c.var
  const call = apiFor(c.req.raw, c.env, c.executionCtx)
  const { waited } = (c.executionCtx.props ?? {}) as { waited?: Waited }
  const wait = async (input: Wait): Promise<object> => {
    if (!waited) return waitForTurn(call, services.now, input)
    if ('error' in waited) throw new Error(waited.error)
    return waited.value
  }
  const handler = createMcpHandler(
    () => {
      const server = new McpServer(
        { name: 'clearhead', version: '1' },
        { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
      )
      addTools(server, call, wait)
      return server
    },
    { maxRequestBodySize: MAX_BYTES },
  )
  return handler.fetch(c.req.raw)
}
