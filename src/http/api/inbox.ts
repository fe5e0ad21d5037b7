/** Lists statuses across every repository that the token may read. */

import { createRoute, z } from '@hono/zod-openapi'
import {
  actorSchema as actor,
  stateSchema as state,
  statusSchema as status,
} from '../../core/decision.ts'
import { OPEN, reposWithPulls } from '../../store/pulls.ts'
import { listTurns } from '../../store/turns.ts'
import { chunks } from '../../util/lists.ts'
import { asCaller } from '../access.ts'
import { readableAmong } from '../readable.ts'
import { ERRORS, json, LINK, linkNext, router, whole } from './route.ts'

const route = createRoute({
  method: 'get',
  path: '/pulls',
  operationId: 'listAllStatuses',
  summary: 'Stored decisions in every repository that the token can read',
  request: {
    query: z.object({
      // An empty value, as in `?actor=&state=`, means the same as none.
      actor: z
        .enum([...actor.options, ''])
        .optional()
        .describe('Whose turn it is.'),
      state: z.enum([...state.options, 'open', 'all', '']).default('open'),
      after: z
        .string()
        .regex(/^\d{1,15}-\d{1,10}$/, 'must be the "next" of the page before')
        .optional()
        .describe('The `next` of the page before.'),
      limit: whole(1, 100).default(50),
    }),
  },
  responses: {
    200: {
      ...json(
        'A page.',
        z.object({
          pulls: z.array(status.extend({ repo: z.string().describe('As owner/name.') })),
          next: z.string().nullable(),
        }),
      ),
      headers: LINK,
    },
    ...ERRORS,
  },
})

export const inbox = router().openapi(route, async (c) => {
  const { services, githubToken } = c.var
  const { actor, state: given, after: cursor, limit } = c.req.valid('query')
  const wanted = given || 'open'
  const states = wanted === 'open' ? OPEN : wanted === 'all' ? state.options : [wanted]
  const [repoId = 0, number = 0] = cursor?.split('-').map(Number) ?? []
  const query = { states, actors: actor ? [actor] : undefined, after: { repoId, number } }

  const all = await reposWithPulls(services.db, states, repoId)
  const github = githubToken && asCaller(services, githubToken)
  const found = []
  for (const some of github && all[0] ? chunks(all, 100) : [all]) {
    const readable = github ? await readableAmong(github, some) : some
    const names = new Map(readable.map(({ id, owner, name }) => [id, `${owner}/${name}`]))
    const page = { ...query, repoIds: [...names.keys()], limit: limit + 1 - found.length }
    const { turns } = await listTurns(services.db, page)
    for (const turn of turns) found.push({ ...turn, repo: names.get(turn.repoId) as string })
    if (found.length > limit) break
  }
  const last = found[limit] && found[limit - 1]
  const next = last ? `${last.repoId}-${last.number}` : null
  linkNext(c, next)
  const pulls = found.slice(0, limit).map(({ repo, status }) => ({ repo, ...status }))
  return c.json({ pulls, next }, 200)
})
