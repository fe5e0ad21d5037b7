import { verify } from '@octokit/webhooks-methods'
import { Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { ZodError } from 'zod'
import { noteOrigin } from '../digest/daily.ts'
import { messageOf } from '../services/services.ts'
import { receive } from '../webhook/receive.ts'
import { type AppEnv, refuse } from './context.ts'

/** GitHub sends nothing larger. */
const MAX_BYTES = 25 * 1024 * 1024

export const webhook = new Hono<AppEnv>().post(
  '/',
  bodyLimit({ maxSize: MAX_BYTES, onError: () => refuse(413, 'The body is over 25 MB.') }),
  async (c) => {
    const { services } = c.var
    const secret = services.settings.GITHUB_WEBHOOK_SECRET
    const signature = c.req.header('x-hub-signature-256') ?? ''
    if (!secret) refuse(401, 'GITHUB_WEBHOOK_SECRET is not set, so no delivery can be verified.')
    if (!/^sha256=[0-9a-f]{64}$/.test(signature))
      refuse(401, 'The X-Hub-Signature-256 header is missing or malformed.')
    const body = await c.req.text()
    if (!body) refuse(400, 'The body is empty.')
    if (!(await verify(secret, body, signature))) refuse(401, 'The signature does not match.')

    const event =
      c.req.header('x-github-event') ?? refuse(400, 'The X-GitHub-Event header is missing.')
    const form = c.req
      .header('content-type')
      ?.toLowerCase()
      .startsWith('application/x-www-form-urlencoded')
    const payload = objectIn(form ? (new URLSearchParams(body).get('payload') ?? '') : body)
    try {
      const { stored, afterwards } = await receive(
        services,
        event,
        payload,
        new URL(c.req.url).origin,
      )
      const failed = (error: unknown): void =>
        services.log('follow-up-failed', { problem: messageOf(error) })
      for (const work of [afterwards?.(), noteOrigin(services, new URL(c.req.url).origin)])
        if (work) c.executionCtx.waitUntil(work.catch(failed))
      return c.json({ status: stored ? 'stored' : 'ignored' }, 202)
    } catch (error) {
      if (!(error instanceof ZodError)) throw error
      const [issue] = error.issues
      return refuse(
        400,
        `The ${event} payload is malformed at ${issue?.path.join('.')}: ${issue?.message}`,
      )
    }
  },
)

function objectIn(json: string): object {
  let value: unknown
  try {
    value = JSON.parse(json)
  } catch {
    refuse(400, 'The payload is not JSON.')
  }
  return value && typeof value === 'object' && !Array.isArray(value)
    ? value
    : refuse(400, 'The payload is not a JSON object.')
}
