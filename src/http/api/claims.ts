import { createRoute, z } from '@hono/zod-openapi'
import { time } from '../../core/decision.ts'
import { type Claim, dropClaim, takeClaim } from '../../store/claims.ts'
import { iso } from '../../text/words.ts'
import { repoOf } from './auth.ts'
import {
  ERRORS,
  FORBIDDEN,
  json,
  NOT_JSON,
  plainName,
  R,
  repoParams,
  router,
  TOO_LARGE,
} from './route.ts'

const WRITERS_ONLY = 'A claim needs write access to the repository.'

const params = repoParams.extend({ key: plainName.describe('Percent-encode any slash.') })
const claim = z.object({ key: z.string(), holder: z.string(), expires_at: time }).openapi('Claim')
const terms = z.strictObject({
  holder: plainName,
  ttl_seconds: z.int().min(1).max(2_592_000).default(3600),
})
const errors = {
  ...ERRORS,
  403: FORBIDDEN,
  409: json('Someone else holds it.', claim.extend({ error: z.string() })),
  413: TOO_LARGE,
  415: NOT_JSON,
}

const take = createRoute({
  method: 'put',
  path: `${R}/claims/{key}`,
  operationId: 'takeClaim',
  description:
    'A claim lets agents agree on who does a piece of work. The key names the work, and the holder names the agent. A claim has no effect on any gate, and Clearhead does not check that the caller really is the holder. Any other field in the body gives a 400 that names the field.',
  summary: 'Take or renew a claim',
  request: {
    params,
    body: {
      required: true,
      ...json('Who holds it, and for how long.', terms),
    },
  },
  responses: { 200: json('The claim as stored.', claim), ...errors },
})

const drop = createRoute({
  method: 'delete',
  path: `${R}/claims/{key}`,
  operationId: 'releaseClaim',
  description: 'It also succeeds if nobody holds the claim.',
  summary: 'Give up a claim',
  request: {
    params,
    body: { required: true, ...json('Its holder. The same body as for PUT will do.', terms) },
  },
  responses: {
    200: json(
      'Nobody holds it now.',
      z.object({ key: z.string(), holder: z.string(), released: z.literal(true) }),
    ),
    ...errors,
  },
})

export const claims = router()
  .openapi(take, async (c) => {
    const { db, now } = c.var.services
    const [{ key }, { holder, ttl_seconds }] = [c.req.valid('param'), c.req.valid('json')]
    const { id: repoId } = await repoOf(c, { write: WRITERS_ONLY })
    const expiresAt = now() + ttl_seconds * 1000
    const stored = await takeClaim(db, { repoId, scope: 'api', key, holder, expiresAt }, now())
    return stored.holder === holder ? c.json(shown(stored), 200) : c.json(taken(stored), 409)
  })
  .openapi(drop, async (c) => {
    const { db, now } = c.var.services
    const [{ key }, { holder }] = [c.req.valid('param'), c.req.valid('json')]
    const { id: repoId } = await repoOf(c, { write: WRITERS_ONLY })
    const other = await dropClaim(db, { repoId, scope: 'api', key, holder }, now())
    return other ? c.json(taken(other), 409) : c.json({ key, holder, released: true as const }, 200)
  })

function shown({ key, holder, expiresAt }: Claim): z.output<typeof claim> {
  return { key, holder, expires_at: iso(expiresAt) }
}

function taken(stored: Claim): z.output<typeof claim> & { error: string } {
  const error = `${stored.holder} holds ${stored.key} until ${iso(stored.expiresAt)}.`
  return { error, ...shown(stored) }
}
