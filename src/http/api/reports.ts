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
        outcome: counts.keyof(),
        failing: z.array(gate),
        open_threads: int,
        admin_over_threads: z.boolean(),
        mode: z.enum(['observe', 'check', 'merge']).nullable(),
        commit: text.nullable(),
        override: z.object({ by: text, reason: text }).nullable(),
      }),
    ),
    direct_pushes: z.array(
      z.object({ branch: text, sha: text, before: text, by: text, at: time, forced: z.boolean() }),
    ),
    late_findings: z.array(
      z.object({ number: int, by: text, severity, title: text, url: text.nullable(), at: time }),
    ),
    incomplete: z.array(text).describe('Why a list may be short. Empty when all are whole.'),
  })
  .openapi('Audit') satisfies z.ZodType<Audit>

const measure = z.number().nullable()
const spread = z.object({ count: int, median: measure, p90: measure, max: measure })
const agreement = z.object({ judged: int, disagreed: int, too_lenient: int, too_strict: int })

const metrics = z
  .object({
    since: time,
    until: time,
    truncated: z.boolean(),
    pulls: int,
    merges: counts,
    closed: z.object({ cleared: int, held: int }),
    rounds: spread.extend({ histogram: z.array(int) }),
    held: z.array(spread.extend({ gate: gateId, seconds: z.number() })),
    stops: z.array(z.object({ gate: gateId, blocked: int, escalated: int })),
    faults: int,
    interventions: z.object({
      total: int,
      commands: z.record(text, int),
      merged_by_hand: int,
      delegated_rounds: int,
      refused: int,
    }),
    review_latency: spread.extend({ reviewers: z.array(spread.extend({ by: text })) }),
    calibration: z.object({ rules: agreement, second_read: agreement }),
    reverts: int,
    flakes: z.array(
      z.object({ check: text, count: int, on_train: int, actions: z.boolean(), last_at: time }),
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
