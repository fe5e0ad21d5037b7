import { createRoute, z } from '@hono/zod-openapi'
import { and, gte, inArray, sql } from 'drizzle-orm'
import {
  gateId,
  gateStatus,
  laneSchema as lane,
  stateSchema as state,
  time,
} from '../../core/decision.ts'
import { Lookups } from '../../github/client/lookups.ts'
import { resolvePolicy } from '../../github/repo/policy-file.ts'
import { simulate as decideAgain } from '../../reports/simulate.ts'
import { readLines, seqBefore, withParts } from '../../store/receipts/read.ts'
import { receipts } from '../../store/schema.ts'
import { asCaller } from '../access.ts'
import { refuse } from '../context.ts'
import { repoOf } from './auth.ts'
import { sinceParam } from './reports.ts'
import {
  type ApiContext,
  ERRORS,
  FORBIDDEN,
  json,
  LINK,
  linkNext,
  R,
  repoParams,
  router,
  TOO_LARGE,
  whole,
} from './route.ts'

const WRITERS_ONLY =
  "Simulating needs write access to the repository: it can reveal team members and people's access."

const wrapped = z.object({ policy: z.string() })
const gist = z.object({
  state,
  lane,
  eligible: z.boolean(),
  reason: z.string(),
  method: z.string().optional().describe('Set where a scope chooses the merge method.'),
})
const about = { seq: z.int(), number: z.int() }

const simulation = z
  .object({
    checked: z.int(),
    changed: z.array(
      z.object({
        ...about,
        kind: z.string(),
        at: time,
        was: gist,
        would: gist,
        gates: z.array(
          z.object({ id: gateId, was: gateStatus, would: gateStatus, reason: z.string() }),
        ),
      }),
    ),
    lacking: z.array(z.object({ ...about, needs: z.array(z.string()) })),
    next: z.int().nullable(),
  })
  .openapi('Simulation')

const route = createRoute({
  method: 'post',
  path: `${R}/simulate`,
  operationId: 'simulatePolicy',
  description:
    'Send the policy as the body, or as `{ "policy": "the YAML as text" }` in JSON. A broken policy gives a 400. It needs write access, because it can reveal who is in a team and what access each person has.',
  summary: 'The past decisions that a proposed policy would have changed',
  request: {
    params: repoParams,
    query: z.object({
      since: sinceParam,
      after: whole(0).default(0).describe('The `next` of the page before.'),
      limit: whole(1, 500).default(200),
    }),
  },
  // Described but not validated here: YAML comes under many content types, curl's default among them.
  requestBody: {
    required: true,
    content: {
      'application/yaml': { schema: { type: 'string' } },
      'application/json': {
        schema: {
          type: 'object',
          required: ['policy'],
          properties: { policy: { type: 'string' } },
        },
      },
    },
  },
  responses: {
    200: { ...json('A page.', simulation), headers: LINK },
    ...ERRORS,
    403: FORBIDDEN,
    413: TOO_LARGE,
  },
})

export const simulate = router().openapi(route, async (c) => {
  const { services, githubToken } = c.var
  const { db, app, now } = services
  const { since, after, limit } = c.req.valid('query')
  const repo = await repoOf(c, { write: WRITERS_ONLY })
  // The caller names the parent policy, so it is read with the caller's access and not the App's.
  const github = githubToken
    ? asCaller(services, githubToken)
    : app.asInstallation(repo.installationId)
  const file = { text: await policyIn(c) }
  const { policy, problem, fullProblem } = await resolvePolicy(github, new Lookups(now), file, null)
  if (problem) refuse(400, `The proposed policy is broken. ${fullProblem ?? problem}`)

  const from = since ? Date.parse(since) : 0
  const where = and(inArray(receipts.kind, ['decision', 'merge']), gte(sql`+${receipts.at}`, from))
  const start = sql`max(${after}, ${seqBefore(repo.id, from)})`
  const found = await readLines(db, repo.id, { after: start, limit: limit + 1, where })
  const page = await withParts(db, repo.id, found.slice(0, limit))
  const next = page.length < found.length ? (page.at(-1)?.seq ?? null) : null
  linkNext(c, next)
  return c.json({ ...decideAgain(page, policy), next }, 200)
})

async function policyIn(c: ApiContext): Promise<string> {
  if (!/^application\/json\b/i.test(c.req.header('content-type') ?? '')) {
    return (await c.req.text()) || refuse(400, 'Send the proposed policy as the body.')
  }
  const body = wrapped.safeParse(await c.req.json().catch(() => null))
  return body.data?.policy ?? refuse(400, 'A JSON body must be { "policy": "the YAML as text" }.')
}
