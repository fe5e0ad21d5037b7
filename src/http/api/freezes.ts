import { createRoute, z } from '@hono/zod-openapi'
import { excerpt } from '../../text/quote.ts'
import {
  defaultBranchOf,
  freeze,
  isBranchName,
  requireBranch,
  unfreeze,
} from '../bases/freezing.ts'
import { readBaseIndex, shownFreeze } from '../bases/status.ts'
import { refuse } from '../context.ts'
import { repoOf } from './auth.ts'
import { freeze as freezeSchema } from './bases.ts'
import {
  CONFLICT,
  ERRORS,
  FORBIDDEN,
  json,
  plainName,
  R,
  refuseBadInput,
  repoParams,
  router,
  TOO_LARGE,
} from './route.ts'

const WRITERS_ONLY = 'Freezing and unfreezing need write access to the repository.'
const MAX_REASON = 500

const params = repoParams.extend({
  key: plainName.describe('Your name for this freeze. Percent-encode any slash.'),
})
const TTL = 'must be a whole number of seconds, from 1 to 2592000 (30 days)'
const terms = z.strictObject(
  {
    reason: z
      .string()
      .max(MAX_REASON)
      .default('')
      .describe('Shown in the check of each pull request that waits.'),
    base: z
      .string()
      .refine(isBranchName, 'must be the name of a branch')
      .optional()
      .describe("The branch, which must exist. Default: the repository's default branch."),
    ttl_seconds: z
      .int(TTL)
      .min(1, TTL)
      .max(2_592_000, TTL)
      .optional()
      .describe('When the freeze ends by itself. Default: never.'),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `it has the unknown field "${excerpt(issue.keys[0] ?? '', 60)}". The fields are reason, base and ttl_seconds`
        : undefined,
  },
)

const list = createRoute({
  method: 'get',
  path: `${R}/freezes`,
  operationId: 'listFreezes',
  summary: 'The freezes that stand, whoever made them, oldest first',
  request: { params: repoParams },
  responses: { 200: json('The freezes.', z.array(freezeSchema)), ...ERRORS },
})

const put = createRoute({
  method: 'put',
  path: `${R}/freezes/{key}`,
  operationId: 'freezeBase',
  description:
    'A freeze stops pull requests from landing on one base, unless an owner overrides it. The body is optional. A second call with the same key replaces the whole freeze, so send `base` again when you renew, or the freeze moves to the default branch. A base stays frozen until its last freeze has ended. GitHub cannot recall a merge call that Clearhead has already sent, and in `observe` mode a freeze stops nothing.',
  summary: 'Stop landing on a base, or renew a freeze',
  request: { params, body: { required: false, ...json('Why, where, and for how long.', terms) } },
  responses: {
    200: json('The freeze as stored.', freezeSchema),
    ...ERRORS,
    403: FORBIDDEN,
    409: CONFLICT,
    413: TOO_LARGE,
  },
})

const lift = createRoute({
  method: 'delete',
  path: `${R}/freezes/{key}`,
  operationId: 'unfreezeBase',
  description:
    "Any caller with write access can lift any freeze that the API made, and so can an owner, by comment or on the base's page. Clearhead records the key, not the caller. It also succeeds if no freeze has that key.",
  summary: 'Lift a freeze that the API made',
  request: { params },
  responses: {
    200: json(
      'No freeze has this key now.',
      z.object({ key: z.string(), lifted: z.boolean().describe('False if none stood.') }),
    ),
    ...ERRORS,
    403: FORBIDDEN,
  },
})

const storedKey = (key: string): string => `api:${key}`

export const freezes = router()
  .openapi(list, async (c) => {
    const index = await readBaseIndex(c.var.services, (await repoOf(c)).id)
    return c.json(index.freezes.map(shownFreeze), 200)
  })
  .openapi(lift, async (c) => {
    const { services } = c.var
    const { key } = c.req.valid('param')
    const { id } = await repoOf(c, { write: WRITERS_ONLY })
    const standing = (await readBaseIndex(services, id)).freezes
    const own = standing.filter((one) => one.key === storedKey(key))
    if (own.length > 0) await unfreeze(services, id, own, { via: 'api', by: key })
    return c.json({ key, lifted: own.length > 0 }, 200)
  })

// The library drops an optional body that is not labelled as JSON, and the wrong base would be frozen.
freezes.openAPIRegistry.registerPath(put)
freezes.put(put.getRoutingPath(), async (c) => {
  const { services } = c.var
  const { key } = checked(params, c.req.param())
  const { reason, base: named, ttl_seconds } = checked(terms, parsed(await c.req.text()))
  const repo = await repoOf(c, { write: WRITERS_ONLY })
  if (!repo.active)
    refuse(409, 'The App no longer runs on this repository, so it can stop nothing.')
  const base = named ?? (await defaultBranchOf(services, repo))
  const index = await readBaseIndex(services, repo.id)
  if (named) await requireBranch(services, repo, index, named)
  const stored = await freeze(services, index, {
    key: storedKey(key),
    base,
    via: 'api',
    by: key,
    byId: null,
    reason: excerpt(reason, MAX_REASON),
    expiresAt: ttl_seconds ? services.now() + ttl_seconds * 1000 : null,
  })
  return c.json(shownFreeze(stored), 200)
})

function parsed(body: string): unknown {
  try {
    return JSON.parse(body.trim() || '{}')
  } catch {
    return refuse(400, 'Bad body: it is not JSON.')
  }
}

function checked<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input)
  return result.success ? result.data : refuseBadInput(result.error)
}
