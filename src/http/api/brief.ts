import { createRoute, z } from '@hono/zod-openapi'
import { accepts } from 'hono/accepts'
import { toMarkdown } from '../../brief/markdown.ts'
import { liveBrief, sharedBrief } from '../../brief/read.ts'
import { briefSchema } from '../../brief/schema.ts'
import { asCaller } from '../access.ts'
import { accessOf } from './auth.ts'
import { awaitRepo, currentStatus, refreshedStatus } from './pulls.ts'
import { ERRORS, R, repoParams, router, whole } from './route.ts'

const route = createRoute({
  method: 'get',
  path: `${R}/pulls/{number}/brief`,
  operationId: 'getBrief',
  summary: 'What must be done, with the text of each finding and failed check',
  request: { params: repoParams.extend({ number: whole(1, 2 ** 31 - 1) }) },
  responses: {
    200: {
      description: 'The brief. Send "Accept: text/markdown" for Markdown.',
      content: {
        'application/json': { schema: briefSchema },
        'text/markdown': { schema: z.string() },
      },
    },
    ...ERRORS,
  },
})

export const brief = router().openapi(route, async (c) => {
  const { services, githubToken } = c.var
  const { number } = c.req.valid('param')
  const { repo, access } = await accessOf(c, { otherwise: awaitRepo })
  const status = await currentStatus(services, { repoId: repo.id, number })
  const made =
    githubToken && access === 'read'
      ? await sharedBrief(services, asCaller(services, githubToken), repo, status)
      : await liveBrief(services, repo, status, () => refreshedStatus(services, repo, number))

  const supports = ['application/json', 'text/markdown']
  const type = accepts(c, { header: 'Accept', supports, default: 'application/json' })
  c.header('Vary', 'Accept')
  if (type !== 'text/markdown') return c.json(made, 200)
  return c.text(toMarkdown(made), 200, {
    'Content-Type': 'text/markdown; charset=utf-8',
    'X-Content-Type-Options': 'nosniff',
  })
})
