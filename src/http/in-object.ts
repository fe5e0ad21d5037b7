/**
 * On the free plan the Worker may use 10 ms of CPU for a request, and a Durable Object 30 seconds. So the
 * requests that need more are answered by the same routes, in an object that stores nothing.
 */

import { z } from 'zod'
import type { Env } from '../env.ts'
import { messageOf, servicesOf } from '../services/services.ts'
import { app } from './app.ts'
import { apiFor } from './mcp/api.ts'
import { type Waited, waitForTurn, waiting } from './mcp/wait.ts'

const HEAVY = [
  /^\/(?:mcp|digest|api\/digest)$/,
  // The list of repositories parses their policies, and a repository's page builds its reports.
  /^\/repos(?:\/[^/]+){0,2}$/,
  /^\/api\/repos\/[^/]+\/[^/]+\/(?:simulate|metrics|audit|doctor|receipts)$/,
]

/** An object runs one thing at a time. */
const OBJECTS = 4
const MAX_WAIT_BYTES = 4096

type Serving = DurableObjectStub & { serve(request: Request, waited?: Waited): Promise<Response> }

export async function fetch(
  request: Request,
  env: Env,
  context: ExecutionContext,
): Promise<Response> {
  const { pathname } = new URL(request.url)
  const { headers } = request
  const anonymous = !headers.has('authorization') && !headers.has('cookie')
  if (anonymous || !HEAVY.some((path) => path.test(pathname)))
    return app.fetch(request, env, context)
  const waited = pathname === '/mcp' ? await waitFirst(request, env, context) : undefined
  const object = `web:${Math.floor(Math.random() * OBJECTS)}`
  try {
    return await (env.PULLS.getByName(object) as Serving).serve(request, waited)
  } catch (error) {
    servicesOf(env).log('object-unreachable', { object, problem: messageOf(error) })
    const problem = 'Clearhead could not answer: its Durable Object did not. Try again.'
    return headers.has('authorization')
      ? Response.json({ error: problem }, { status: 503 })
      : new Response(problem, { status: 503 })
  }
}

/** What the object runs. */
export async function serve(
  request: Request,
  env: Env,
  state: DurableObjectState,
  waited?: Waited,
): Promise<Response> {
  return app.fetch(request, env, {
    waitUntil: (work) => state.waitUntil(work),
    passThroughOnException() {},
    props: { waited },
  })
}

const callOfWait = z.object({
  method: z.literal('tools/call'),
  params: z.object({ name: z.literal('wait'), arguments: waiting }),
})

/** An object is billed for the time that a call is open, and the Worker only for its CPU. */
async function waitFirst(
  request: Request,
  env: Env,
  context: ExecutionContext,
): Promise<Waited | undefined> {
  const size = Number(request.headers.get('content-length') ?? Infinity)
  if (request.method !== 'POST' || size > MAX_WAIT_BYTES || request.headers.has('origin'))
    return undefined
  const { data } = callOfWait.safeParse(
    await request
      .clone()
      .json()
      .catch(() => null),
  )
  if (!data) return undefined
  return waitForTurn(apiFor(request, env, context), Date.now, data.params.arguments).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: messageOf(error) }),
  )
}
