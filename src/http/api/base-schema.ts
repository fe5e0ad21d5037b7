/** `BaseStatus` for the OpenAPI description. The compiler holds the two together. */
import { z } from '@hono/zod-openapi'
import { time } from '../../clearance/decision.ts'
import type { Setback } from '../../clearance/messages/gates/base.ts'
import type { BaseStatus, ShownFreeze } from '../bases/status.ts'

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

const batch = z.object({
  id: z.int(),
  phase: z.enum(['boarding', 'building', 'testing', 'passed', 'rereading', 'landing']),
  members: z.array(pull.extend({ landed: z.boolean() })),
  branch: text.nullable(),
  commit: text.nullable(),
  url: text.nullable().describe('Its CI on GitHub.'),
  since: time,
})

const outcome = z.enum([
  'landed',
  'failed',
  'stalled',
  'refused',
  'conflict',
  'member-changed',
  'base-moved',
  'branch-moved',
  'branch-deleted',
  'other-tree',
  'interrupted',
])

export const base = z
  .object({
    name: text,
    tracked: z.boolean().describe('False if Clearhead keeps nothing but freezes for this name.'),
    freezes: z.array(freeze),
    tip: text.nullable(),
    read_at: time.nullable(),
    problem: text.nullable().describe("Why Clearhead cannot read the base's state."),
    health: z.object({
      state: z
        .enum(['green', 'red', 'unknown', 'unwatched'])
        .describe('`unwatched`: the policy has no `merge.pause_on_red`.'),
      failing: z.array(text),
      merges_since_green: z.array(text).describe('Each is `#12`, or a short commit id.'),
    }),
    train: z
      .enum(['on', 'off', 'strict', 'queue'])
      .describe(
        "`strict` and `queue`: the policy asks for it, but a rule of GitHub's prevents it.",
      ),
    batch: batch.nullable(),
    waiting: z
      .array(pull.extend({ priority: z.boolean(), since: time }))
      .describe('First in line first.'),
    set_aside: z.array(pull.extend({ code: setbackCode, reason: text })),
    update_turn: z.object({ number: z.int(), until: time, waiting: z.array(z.int()) }).nullable(),
    recent: z
      .array(
        z.object({
          id: z.int(),
          members: z.array(z.int()),
          outcome,
          url: text.nullable(),
          at: time,
        }),
      )
      .describe('The latest finished batches, newest first.'),
    titles: z.record(text, text).describe('The title of each pull request named here, by number.'),
  })
  .openapi('Base') satisfies z.ZodType<BaseStatus>
