import { createRoute, z } from '@hono/zod-openapi'
import { accepts } from 'hono/accepts'
import { toMarkdown } from '../../brief/markdown.ts'
import { liveBrief, sharedBrief } from '../../brief/read.ts'
import { briefSchema } from '../../brief/schema.ts'
import { type Status, stateSchema as state, statusSchema as status } from '../../core/decision.ts'
import { stalled, unread } from '../../core/status/status.ts'
import type { Services } from '../../services/services.ts'
import { whileWriterWaits } from '../../services/waiting.ts'
import type { Report } from '../../services/wake.ts'
import type { PullKey } from '../../store/db.ts'
import { listStatuses, OPEN, readStatus } from '../../store/pulls.ts'
import { addressOf, type Repo } from '../../store/repos.ts'
import { pauseAfter } from '../../util/retry.ts'
import { asCaller, maySpend } from '../access.ts'
import { refuse } from '../context.ts'
import { accessOf, adopt, repoOf } from './auth.ts'
import { ERRORS, json, LINK, linkNext, R, repoParams, router, whole } from './route.ts'

/** How long a question that follows hard on a webhook waits for the first pass. */
const FIRST_PASS = 10_000
/** That pass is also what stores a new repository. */
const REPO_PAUSES = [50, 150, 300, 500]

const params = repoParams.extend({ number: whole(1, 2 ** 31 - 1) })

const show = createRoute({
  method: 'get',
  path: `${R}/pulls/{number}`,
  operationId: 'getStatus',
  description:
    'This route never makes Clearhead decide. If the first decision is under way, it waits up to 10 seconds for it. To wait for a change, pass `wait`, and the last revision that you saw as `since`, so that you miss no change between two requests. If the time runs out, the answer is a 200 with the unchanged status. For a merged pull request, it comes at once.',
  summary: 'The stored decision on a pull request',
  request: {
    params,
    query: z.object({
      wait: whole(0, 300).default(0).describe('Seconds to hold until the decision changes.'),
      since: z
        .string()
        .min(1)
        .optional()
        .describe('The revision to wait on. Default: the current.'),
    }),
  },
  responses: { 200: json('The decision.', status), ...ERRORS },
})

const refresh = createRoute({
  method: 'post',
  path: `${R}/pulls/{number}/refresh`,
  operationId: 'refreshStatus',
  description:
    'It works even if Clearhead has never had a webhook for the repository or the pull request. It also retries a refused merge at once. A caller without write access gets the stored status once such callers have used up their share.',
  summary: 'Look at GitHub now, and decide again',
  request: { params },
  responses: { 200: json('The new decision.', status), ...ERRORS },
})

const list = createRoute({
  method: 'get',
  path: `${R}/pulls`,
  operationId: 'listStatuses',
  description:
    'The list shows only what the database holds. If the database itself is failing, that `problem` cannot be stored, so the list does not show it.',
  summary: 'Stored decisions, by number',
  request: {
    params: repoParams,
    query: z.object({
      state: z.enum([...state.options, 'open', 'all']).default('open'),
      after: whole(0).default(0).describe('The `next` of the page before.'),
      limit: whole(1, 100).default(50),
    }),
  },
  responses: {
    200: {
      ...json('A page.', z.object({ pulls: z.array(status), next: z.int().nullable() })),
      headers: LINK,
    },
    ...ERRORS,
  },
})

export const pulls = router()
  .openapi(show, async (c) => {
    const { services } = c.var
    const { wait, since } = c.req.valid('query')
    const { repo, access } = await accessOf(c, { otherwise: awaitRepo })
    const key = { repoId: repo.id, number: c.req.valid('param').number }

    const first = await currentStatus(services, key)
    const next = () => nextStatus(services, key, first, since ?? first.revision, wait)
    if (access === 'read') return c.json(await next(), 200)
    return c.json(await whileWriterWaits(services, key, first, wait, next), 200)
  })
  .openapi(refresh, async (c) => {
    const { services } = c.var
    const { owner, repo: name, number } = c.req.valid('param')
    const caller = await accessOf(c, {
      otherwise: (find) => adopt(services, owner, name).then(find),
    })
    const { repo } = caller
    // `wait` begins with a refresh, and must go on working for the author of a fork.
    const status = (await maySpend(services, caller))
      ? await refreshedStatus(services, repo, number)
      : await currentStatus(services, { repoId: repo.id, number })
    return c.json(status, 200)
  })
  .openapi(list, async (c) => {
    const { state: wanted, after, limit } = c.req.valid('query')
    const states = wanted === 'open' ? OPEN : wanted === 'all' ? state.options : [wanted]
    const { id } = await repoOf(c)
    const found = await listStatuses(c.var.services.db, id, { states, after, limit: limit + 1 })
    const next = found[limit] ? (found[limit - 1]?.number ?? null) : null
    linkNext(c, next)
    return c.json({ pulls: found.slice(0, limit), next }, 200)
  })

async function refreshedStatus(services: Services, repo: Repo, number: number): Promise<Status> {
  const key = { repoId: repo.id, number }
  const report = await services.pull(key).refresh({ address: addressOf(repo), number })
  if (report.missing) refuse(404, `GitHub has no pull request #${number} in this repository.`)
  return answer(services, key, await readStatus(services.db, key), report)
}

async function currentStatus(services: Services, key: PullKey): Promise<Status> {
  const stored = await readStatus(services.db, key)
  if (stored?.state === 'merged') return stored
  const report = await services.pull(key).watch(null, stored ? 0 : FIRST_PASS)
  return answer(services, key, stored ?? (await readStatus(services.db, key)), report)
}

/** Waits up to `seconds` for a status whose revision is not `revision`. */
async function nextStatus(
  services: Services,
  key: PullKey,
  first: Status,
  revision: string,
  seconds: number,
): Promise<Status> {
  const deadline = services.now() + seconds * 1000
  const left = (): number => Math.max(0, deadline - services.now())
  let latest = first
  for (let round = 0; left() > 0; round++) {
    if (latest.revision !== revision || latest.state === 'merged') break
    // The object answers at once while its revision is not D1's: in the middle of a pass, or after a
    // fault that could not be stored. The growing pause keeps that within the limit on queries.
    if (round > 0) await scheduler.wait(Math.min(left(), pauseAfter('watch', round)))
    const report = await services.pull(key).watch(revision, left())
    latest = answer(services, key, await readStatus(services.db, key), report)
  }
  return latest
}

async function awaitRepo(find: () => Promise<Repo | undefined>): Promise<Repo | undefined> {
  for (const pause of REPO_PAUSES) {
    const repo = await find()
    if (repo) return repo
    await scheduler.wait(pause)
  }
  return find()
}

/** While the object cannot work, a stored "cleared" must not be served as if it still held. */
function answer({ now }: Services, key: PullKey, stored: Status | null, report: Report): Status {
  if (report.problem) return stalled(stored ?? unread(key.number, '', now()), report.problem, now())
  return stored ?? refuse(404, `Clearhead has no decision on #${key.number}. A refresh makes one.`)
}

const route = createRoute({
  method: 'get',
  path: `${R}/pulls/{number}/brief`,
  operationId: 'getBrief',
  description:
    "Clearhead reads the texts from GitHub for each brief, and does not store them. That takes one request, and a second if a finding was edited. It searches the first 500 threads, reviews, comments and checks. If GitHub shows something that the stored decision lacks, Clearhead first decides again. Callers without write access get the stored decision, and share one brief for up to a minute within one instance of the Worker. When there is none to share, Clearhead reads with the caller's own token.",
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
  const caller = githubToken ? asCaller(services, githubToken) : null
  const made =
    caller && access === 'read'
      ? await sharedBrief(services, caller, repo, status)
      : await liveBrief(services, caller, repo, status, () =>
          refreshedStatus(services, repo, number),
        )

  const supports = ['application/json', 'text/markdown']
  const type = accepts(c, { header: 'Accept', supports, default: 'application/json' })
  c.header('Vary', 'Accept')
  if (type !== 'text/markdown') return c.json(made, 200)
  return c.text(toMarkdown(made), 200, {
    'Content-Type': 'text/markdown; charset=utf-8',
    'X-Content-Type-Options': 'nosniff',
  })
})
