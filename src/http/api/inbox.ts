/** Lists statuses across every repository that the token may read. */
import { createRoute, z } from '@hono/zod-openapi'
import {
  actorSchema as actor,
  stateSchema as state,
  statusSchema as status,
} from '../../core/decision.ts'
import type { GitHub } from '../../github/client/client.ts'
import { GitHubError, isRefusal } from '../../github/client/errors.ts'
import { OPEN, reposWithPulls } from '../../store/pulls.ts'
import { listTurns } from '../../store/turns.ts'
import { chunks } from '../../util/lists.ts'
import { asCaller } from '../access.ts'
import { refuse } from '../context.ts'
import { ERRORS, json, LINK, linkNext, router, whole } from './route.ts'

type Named = { id: number; owner: string; name: string }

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
        .optional(),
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
  // GitHub is asked even about no repository, so that a rejected token never gets an empty list.
  for (const some of github && all[0] ? chunks(all, 100) : [all]) {
    const readable = github ? await withReadablePulls(github, some) : some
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

interface Answer {
  data?: Record<string, { databaseId: number } | null>
  errors?: { type?: string; path?: unknown[] }[]
}

/** A fine-grained token can be allowed a repository's metadata and none of its pull requests. */
async function withReadablePulls(github: GitHub, some: Named[]): Promise<Named[]> {
  const fields = some.map(
    ({ owner, name }, i) =>
      `r${i}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { databaseId pullRequests(first: 1) { nodes { number } } }`,
  )
  const url = `${github.connection.apiUrl.replace(/\/v3$/, '')}/graphql`
  const query = `query ReadablePulls { __typename ${fields.join('\n')} }`
  const { text } = await github.text(`POST ${url}`, { query }, 'GraphQL').catch((error) => {
    if (isRefusal(error, 401)) refuse(401, 'The token is not API_TOKEN, and GitHub rejects it.')
    throw error
  })
  const { data, errors = [] } = JSON.parse(text) as Answer
  // GitHub's own words are left out, since they may name a repository that the caller cannot see.
  if (!data || errors.some(({ type }) => type !== 'NOT_FOUND' && type !== 'FORBIDDEN'))
    throw new GitHubError('GraphQL', 502, 'it could not say which repositories you can read')
  const refused = new Set(errors.map(({ path }) => path?.[0]))
  // By id: a name can pass to another repository.
  return some.filter(({ id }, i) => data[`r${i}`]?.databaseId === id && !refused.has(`r${i}`))
}
