import { z } from 'zod'
import {
  createRun,
  type RunFields,
  rerunFailedJobs,
  suiteFor,
  updateRun,
} from '../actions/checks.ts'
import { checkRunJson, statusJson, workflowRunJson } from '../shapes/repos.ts'
import { resolveRef } from '../state/git.ts'
import { found, Refusal } from '../state/hub.ts'
import { listedRuns } from '../state/rules.ts'
import { logAddress } from '../web/logs.ts'
import { type Ctx, paged, R, reply, repoOf, router, stringField } from './context.ts'

const markdown = z.string().refine((text) => Buffer.byteLength(text) <= 65_535, {
  error: 'exceeds a maximum bytesize of 65535',
})

const runBody = z.object({
  name: z.string().optional(),
  status: z.enum(['queued', 'in_progress', 'completed']).optional(),
  conclusion: z
    .enum(['action_required', 'cancelled', 'failure', 'neutral', 'success', 'skipped', 'timed_out'])
    .optional(),
  external_id: z.string().optional(),
  details_url: z.url().optional(),
  output: z.object({ title: z.string(), summary: markdown, text: markdown.optional() }).optional(),
})

function fieldsOf(c: Ctx): RunFields {
  if (!c.env.installation) throw new Refusal(403, 'You must authenticate via a GitHub App.')
  const { data, error } = runBody.safeParse(c.env.call.body)
  if (!data) throw new Refusal(422, `Invalid request.\n\n${z.prettifyError(error)}`)
  if (data.status === 'completed') stringField(data, 'conclusion')
  const { output, external_id: externalId, details_url: detailsUrl, ...rest } = data
  return { ...rest, ...output, externalId, detailsUrl }
}

function runOf(c: Ctx, need: 'checks:read' | 'checks:write') {
  const { hub, repo } = repoOf(c, need)
  const run = found(repo.checkRuns.find(({ id }) => id === Number(c.req.param('id'))))
  return { hub, repo, run }
}

export const checks = router()
  .post(`${R}/check-runs`, (c) => {
    const { hub, repo, body } = repoOf(c, 'checks:write')
    const fields = { ...fieldsOf(c), name: stringField(body, 'name') }
    const sha = stringField(body, 'head_sha')
    if (!hub.commits.has(sha)) throw new Refusal(422, `No commit found for SHA: ${sha}`)
    const run = createRun(hub, repo, suiteFor(hub, repo, { sha, app: hub.app }), fields)
    return reply(c, checkRunJson(repo, run), 201)
  })
  .patch(`${R}/check-runs/:id`, (c) => {
    const { hub, repo, run } = runOf(c, 'checks:write')
    if (run.suite.app !== hub.app) throw new Refusal(403, 'Resource not accessible by integration')
    return reply(c, checkRunJson(repo, updateRun(hub, repo, run, fieldsOf(c))))
  })
  .get(`${R}/check-runs/:id`, (c) => {
    const { repo, run } = runOf(c, 'checks:read')
    return reply(c, checkRunJson(repo, run))
  })
  .get(`${R}/commits/:ref/check-runs`, (c) => {
    const { hub, repo, query } = repoOf(c, 'checks:read')
    const { sha } = found(resolveRef(hub, repo, c.req.param('ref')))
    const [name, appId] = [query.get('check_name'), Number(query.get('app_id'))]
    const all = repo.checkRuns.filter(({ suite }) => suite.sha === sha)
    const runs = (query.get('filter') === 'all' ? all : listedRuns(repo, sha))
      .filter((run) => (!name || run.name === name) && (!appId || run.suite.app.id === appId))
      .reverse()
    return paged(c, runs, (page) => ({
      total_count: runs.length,
      check_runs: page.map((run) => checkRunJson(repo, run)),
    }))
  })
  .get(`${R}/commits/:ref/statuses`, (c) => {
    const { hub, repo } = repoOf(c, 'statuses:read')
    const { sha } = found(resolveRef(hub, repo, c.req.param('ref')))
    // Unlike the rollup, this lists the statuses that a later one replaced.
    const statuses = repo.statuses.filter((status) => status.sha === sha).reverse()
    return paged(c, statuses, (page) => page.map((status) => statusJson(repo, status)))
  })
  .post(`${R}/actions/runs/:id/rerun-failed-jobs`, (c) => {
    const { hub, repo, by } = repoOf(c, 'actions:write')
    const suite = repo.suites.find(
      ({ id, workflow }) => workflow && id === Number(c.req.param('id')),
    )
    rerunFailedJobs(hub, repo, found(suite), by)
    return reply(c, {}, 201)
  })
  .get(`${R}/actions/jobs/:id/logs`, (c) => {
    const { repo } = repoOf(c, 'actions:read')
    // The simulated fine-grained token may read pull requests, and nothing of CI.
    if (c.env.fineGrained)
      throw new Refusal(403, 'Resource not accessible by personal access token')
    const job = found(
      repo.checkRuns.find(({ id, suite }) => id === Number(c.req.param('id')) && suite.workflow),
    )
    if (typeof job.log === 'object') throw new Refusal(410, 'Gone')
    return new Response(null, { status: 302, headers: { location: logAddress(c.env.root, job) } })
  })
  .get(`${R}/actions/runs`, (c) => {
    const { hub, repo, query } = repoOf(c, 'actions:read')
    const sha = query.get('head_sha')
    const id = Number(query.get('check_suite_id'))
    const runs = repo.suites.filter(
      (suite) => suite.workflow && (!sha || suite.sha === sha) && (!id || suite.id === id),
    )
    return paged(c, runs.reverse(), (page) => ({
      total_count: runs.length,
      workflow_runs: page.map((run) => workflowRunJson(repo, run, found(hub.commits.get(run.sha)))),
    }))
  })
