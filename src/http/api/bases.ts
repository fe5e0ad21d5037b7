import { createRoute, z } from '@hono/zod-openapi'
import { time } from '../../core/decision.ts'
import type { Setback } from '../../core/messages/gates/base.ts'
import { LINE_WAITS, RUN_OUTCOMES, RUN_PHASES } from '../../services/base.ts'
import { isBranchName } from '../bases/freezing.ts'
import {
  type BaseStatus,
  namesIn,
  readBaseIndex,
  readBaseStatus,
  readBaseStatuses,
  type ShownFreeze,
} from '../bases/status.ts'
import { refuse } from '../context.ts'
import { repoOf } from './auth.ts'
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

// `BaseStatus` for the OpenAPI description. The compiler holds the two together.

const text = z.string()
const pull = z.object({ number: z.int(), sha: text })
const setbackCode = text.describe("The code of the pull request's `base` gate.") as z.ZodType<
  Setback['code']
>

export const freeze = z
  .object({
    base: text,
    via: z.enum(['comment', 'page', 'api']),
    by: text.describe('A login, or the key under which the API made it.'),
    reason: text,
    at: time,
    expires_at: time.nullable(),
  })
  .openapi('Freeze') satisfies z.ZodType<ShownFreeze>

const run = z.object({
  id: z.int(),
  phase: z.enum(RUN_PHASES),
  members: z.array(pull.extend({ landed: z.boolean() })),
  branch: text.nullable(),
  commit: text.nullable(),
  url: text.nullable().describe('Its CI on GitHub.'),
  since: time,
})

const inLine = pull.extend({ priority: z.boolean(), since: time })

const base = z
  .object({
    name: text,
    tracked: z
      .boolean()
      .describe(
        'False if Clearhead keeps nothing but freezes for this name. The branch may then not even exist.',
      ),
    freezes: z.array(freeze),
    tip: text.nullable().describe("The branch's newest commit when Clearhead last read it."),
    read_at: time.nullable().describe('The time of that read.'),
    problem: text.nullable().describe("Why Clearhead cannot read the base's state."),
    health: z.object({
      state: z
        .enum(['green', 'red', 'unknown', 'unwatched', 'untried'])
        .describe(
          '`unwatched`: the policy has no `merge.pause_on_red`. `untried`: CI has finished nothing there.',
        ),
      failing: z.array(text),
      merges_since_green: z.array(text).describe('Each is `#12`, or a short commit id.'),
    }),
    train: z
      .enum(['on', 'off', 'strict', 'queue'])
      .describe(
        '`strict` and `queue`: the policy asks for a train, but GitHub requires up-to-date branches or its own merge queue.',
      ),
    long_lived: z.boolean().nullable().describe('Only a long-lived base gets a train.'),
    line: z
      .array(inLine.extend({ run: z.int().nullable(), expected_at: time.nullable() }))
      .describe(
        'Everyone who waits to land, first in line first. `expected_at` is null until a run has passed, and while the line is stopped.',
      ),
    runs: z.array(run).describe('Shortest first. A control run has no members.'),
    waits_for: z
      .object({ code: z.enum(LINE_WAITS), reason: text })
      .nullable()
      .describe('Why nobody is landing.'),
    one_at_a_time: z
      .boolean()
      .describe('Runs have cancelled each other, so they go one at a time.'),
    untested_tip: z.boolean().describe('The tip lies between two members of a run.'),
    batch: run.nullable().describe('The run that is next to land.'),
    waiting: z.array(inLine).describe('The line behind that run.'),
    set_aside: z
      .array(pull.extend({ code: setbackCode, reason: text }))
      .describe('Those that cannot go on the train now, for example because they failed there.'),
    update_turn: z
      .object({ number: z.int(), until: time, waiting: z.array(z.int()) })
      .nullable()
      .describe(
        'Who has the turn to update their branch, when it ends at the latest, and who is next.',
      ),
    recent: z
      .array(
        z.object({
          id: z.int(),
          members: z.array(z.int()),
          outcome: z.enum(RUN_OUTCOMES),
          url: text.nullable(),
          at: time,
        }),
      )
      .describe('The latest finished runs, newest first.'),
    titles: z.record(text, text).describe('The title of each pull request named here, by number.'),
  })
  .openapi('Base') satisfies z.ZodType<BaseStatus>

/** Each is a call to a Durable Object. */
const MAX_PAGE = 25

const list = createRoute({
  method: 'get',
  path: `${R}/bases`,
  operationId: 'listBases',
  description: "It shows stored state, and uses none of the App's rate limit.",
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
  description: "It shows stored state, and uses none of the App's rate limit.",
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
