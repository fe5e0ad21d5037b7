import { createRoute, z } from '@hono/zod-openapi'
import {
  gateSchema as gate,
  gateId,
  severitySchema as severity,
  time,
} from '../../core/decision.ts'
import { type Audit, readAudit } from '../../reports/audit.ts'
import { type Metrics, readMetrics } from '../../reports/metrics.ts'
import { DAY } from '../../util/time.ts'
import { spend } from '../access.ts'
import { accessOf, repoOf } from './auth.ts'
import { ERRORS, json, R, repoParams, router, SHARE_USED } from './route.ts'

export const sinceParam = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], 'expected an ISO 8601 date or time')
  .optional()
  .describe('An ISO 8601 date or time.')

const [text, int] = [z.string(), z.int()]
const counts = z.object({ cleared: int, overridden: int, raced: int, around: int })

const audit = z
  .object({
    since: time,
    until: time,
    known_since: time.describe(
      'When Clearhead first knew the repository. It knows of no earlier merge.',
    ),
    counts,
    merges: z.array(
      z.object({
        number: int,
        title: text,
        sha: text,
        merged_by: text,
        merged_at: time,
        outcome: counts
          .keyof()
          .describe(
            "`cleared`: every gate passed. `overridden`: an owner waived gates. `raced`: something blocking arrived during Clearhead's merge call. `around`: someone else merged while gates were not passing.",
          ),
        failing: z.array(gate).describe('The gates that were not passing at the merge.'),
        open_threads: int,
        admin_over_threads: z
          .boolean()
          .describe('An administrator merged it with threads unresolved.'),
        mode: z
          .enum(['observe', 'check', 'merge'])
          .nullable()
          .describe(
            'The mode at the merge. Like `commit` and `override`, it is null for a merge that version 0.1.0 recorded.',
          ),
        commit: text.nullable(),
        override: z.object({ by: text, reason: text }).nullable(),
      }),
    ),
    direct_pushes: z
      .array(
        z.object({
          branch: text,
          sha: text,
          before: text,
          by: text,
          at: time,
          forced: z.boolean(),
        }),
      )
      .describe('Pushes and force-pushes to the default branch, read live from GitHub.'),
    late_findings: z
      .array(
        z.object({ number: int, by: text, severity, title: text, url: text.nullable(), at: time }),
      )
      .describe('Findings that came after a merge.'),
    incomplete: z
      .array(text)
      .describe(
        'Why a list may be short: GitHub could not be read, or there were over 500 merges or findings, or 300 pushes of one kind. Empty when all are whole.',
      ),
  })
  .openapi('Audit') satisfies z.ZodType<Audit>

const measure = z.number().nullable()
const spread = z.object({ count: int, median: measure, p90: measure, max: measure })
const agreement = z.object({ judged: int, disagreed: int, too_lenient: int, too_strict: int })

const metrics = z
  .object({
    since: time,
    until: time,
    truncated: z
      .boolean()
      .describe(
        'The period holds more than the newest 10,000 receipts or answers from reviewers, which is all that is counted. `since` then says where they begin.',
      ),
    pulls: int.describe('Pull requests with a decision in the period.'),
    merges: counts.describe('Merges by outcome.'),
    closed: z
      .object({ cleared: int, held: int })
      .describe(
        'Those that closed without merging, by whether Clearhead had cleared or held them.',
      ),
    rounds: spread
      .extend({ histogram: z.array(int) })
      .describe('Review rounds for each pull request.'),
    held: z
      .array(spread.extend({ gate: gateId, seconds: z.number() }))
      .describe(
        'How long each gate waited or failed, in total and for each pull request. Several gates can count the same time, but `settle` counts only while it stands alone.',
      ),
    stops: z
      .array(z.object({ gate: gateId, blocked: int, escalated: int }))
      .describe('How often each gate began to fail.'),
    faults: int.describe('How often Clearhead could not decide.'),
    interventions: z
      .object({
        total: int,
        commands: z.record(text, int),
        merged_by_hand: int,
        delegated_rounds: int,
        refused: int,
      })
      .describe(
        'Accepted commands and merges by hand. Refused commands, and rounds added under a grant, are counted separately.',
      ),
    review_latency: spread
      .extend({ reviewers: z.array(spread.extend({ by: text })) })
      .describe("From a head's arrival to each reviewer's first answer on it."),
    calibration: z
      .object({ rules: agreement, second_read: agreement })
      .describe(
        "How often an owner's `judge` or `revert` disagreed with the gates or the model. `too_lenient`: they would have merged against the owner's judgement. `too_strict`: the reverse.",
      ),
    reverts: int.describe('Merges that an owner asked to revert.'),
    flakes: z
      .array(
        z.object({ check: text, count: int, on_train: int, actions: z.boolean(), last_at: time }),
      )
      .describe(
        'Flaky checks. A check counts once for each tree, and the newest 2,000 flakes count.',
      ),
  })
  .openapi('Metrics') satisfies z.ZodType<Metrics>

const request = { params: repoParams, query: z.object({ since: sinceParam }) }

const auditRoute = createRoute({
  method: 'get',
  path: `${R}/audit`,
  operationId: 'getAudit',
  summary: 'How each change landed, by default in the last 7 days',
  request,
  responses: { 200: json('The audit.', audit), ...ERRORS, 429: SHARE_USED },
})

const metricsRoute = createRoute({
  method: 'get',
  path: `${R}/metrics`,
  operationId: 'getMetrics',
  summary: 'How the review loop ran, by default in the last 30 days',
  request,
  responses: { 200: json('The metrics. Durations are in seconds.', metrics), ...ERRORS },
})

export const reports = router()
  .openapi(auditRoute, async (c) => {
    const [{ services }, { since }] = [c.var, c.req.valid('query')]
    const from = since ? Date.parse(since) : services.now() - 7 * DAY
    const caller = await accessOf(c)
    await spend(services, caller)
    return c.json(await readAudit(services, caller.repo, from), 200)
  })
  .openapi(metricsRoute, async (c) => {
    const [{ services }, { since }] = [c.var, c.req.valid('query')]
    const from = since ? Date.parse(since) : services.now() - 30 * DAY
    return c.json(await readMetrics(services, await repoOf(c), from), 200)
  })
