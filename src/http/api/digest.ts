import { createRoute, z } from '@hono/zod-openapi'
import { MAX_DAYS } from '../../digest/read.ts'
import { digestSchema } from '../../digest/schema.ts'
import { digestFor } from '../digest.ts'
import { ERRORS, json, router } from './route.ts'

const route = createRoute({
  method: 'get',
  path: '/digest',
  operationId: 'getDigest',
  summary: 'What happened in every repository that the token can read, by default in the last day',
  request: {
    query: z.object({
      since: z
        .string()
        .optional()
        .describe(`An ISO 8601 date or time, at most ${MAX_DAYS} days ago.`),
    }),
  },
  responses: { 200: json('The digest.', digestSchema), ...ERRORS },
})

export const digestRoutes = router().openapi(route, async (c) =>
  c.json(
    await digestFor(c.var.services, { token: c.var.githubToken }, c.req.valid('query').since),
    200,
  ),
)
