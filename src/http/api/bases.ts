import { createRoute, z } from '@hono/zod-openapi'
import { isBranchName } from '../bases/branches.ts'
import {
  type BaseStatus,
  namesIn,
  readBaseIndex,
  readBaseStatus,
  readBaseStatuses,
} from '../bases/status.ts'
import { refuse } from '../context.ts'
import { repoOf } from './auth.ts'
import { base } from './base-schema.ts'
import {
  type ApiContext,
  ERRORS,
  json,
  LINK,
  linkNext,
  R,
  repoParams,
  router,
  whole,
} from './route.ts'

/** Each is a call to a Durable Object. */
const MAX_PAGE = 25

const list = createRoute({
  method: 'get',
  path: `${R}/bases`,
  operationId: 'listBases',
  summary: 'The base branches that Clearhead tracks or that are frozen, by name',
  request: {
    params: repoParams,
    query: z.object({
      after: z.string().default('').describe('The last name that you have.'),
      limit: whole(1, MAX_PAGE).default(MAX_PAGE),
    }),
  },
  responses: { 200: { ...json('The bases.', z.array(base)), headers: LINK }, ...ERRORS },
})

const one = createRoute({
  method: 'get',
  path: `${R}/bases/{name}`,
  operationId: 'getBase',
  summary: "A base branch's health, freezes, line and train",
  request: {
    params: repoParams.extend({ name: z.string().describe('A slash may be raw or encoded.') }),
  },
  responses: { 200: json('The base.', base), ...ERRORS },
})

async function statusOf(c: ApiContext, name: string): Promise<BaseStatus> {
  const { services } = c.var
  if (!isBranchName(name)) refuse(400, 'Bad name: must be the name of a branch.')
  return readBaseStatus(services, await readBaseIndex(services, (await repoOf(c)).id), name)
}

export const bases = router()
  .openapi(list, async (c) => {
    const { services } = c.var
    const { after, limit } = c.req.valid('query')
    const index = await readBaseIndex(services, (await repoOf(c)).id)
    const names = namesIn(index).filter((name) => name > after)
    const page = names.slice(0, limit)
    if (names.length > limit) linkNext(c, page.at(-1) ?? null)
    return c.json(await readBaseStatuses(services, index, page), 200)
  })
  .openapi(one, async (c) => c.json(await statusOf(c, c.req.valid('param').name), 200))

// OpenAPI cannot describe a parameter that holds raw slashes.
bases.get('/repos/:owner/:repo/bases/:name{.+}', async (c) =>
  c.json(await statusOf(c, c.req.param('name'))),
)
