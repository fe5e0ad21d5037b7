/** The digest, which answers "what happened while I was away?" Its types and its OpenAPI description come from here. */
import { z } from 'zod'
import { time } from '../core/decision.ts'

const text = z.string()
const repo = text.describe('As owner/name.')
const pull = { repo, number: z.int(), title: text, url: text }

const open = z.object({
  ...pull,
  author: text,
  since: time.describe('When this wait began.'),
  reason: text,
  next: text.nullable(),
})

const merged = z.object({
  ...pull,
  merged_by: text,
  merged_at: time,
  outcome: z.enum(['cleared', 'overridden', 'raced', 'around']),
})

const look = z.object({
  ...pull,
  number: z.int().nullable().describe('Null for a direct push.'),
  at: time,
  kinds: z.array(
    z.enum([
      'around',
      'push',
      'raced',
      'override',
      'guard',
      'rebuttal',
      'warnings',
      'late-finding',
    ]),
  ),
  reason: text,
})

const base = z.object({
  repo,
  name: text,
  health: z
    .enum(['green', 'red', 'unknown', 'unwatched', 'untried'])
    .describe('`unwatched`: the policy has no `pause_on_red`.'),
  failing: z.array(text),
  frozen: z.boolean(),
  problem: text.nullable(),
})

export const digestSchema = z
  .object({
    since: time,
    until: time,
    needs_you: z
      .array(open)
      .describe(
        'What waits for the caller, as in the inbox. For API_TOKEN, what waits for any owner.',
      ),
    merged: z.array(merged).describe('Every merge in the period, newest first.'),
    look_at: z.array(look).describe('What reached a branch and deserves a look.'),
    abandoned: z.array(open).describe('What has waited for its author for over an hour.'),
    bases: z
      .array(base)
      .describe('Each base that is frozen or watched. Those in trouble come first.'),
    left_out: z
      .array(text)
      .describe(
        'What did not fit: a list holds 100 items, and `bases` 50. Empty when every list is whole.',
      ),
  })
  .meta({ id: 'Digest' })

export type Digest = z.infer<typeof digestSchema>
export type OpenItem = z.infer<typeof open>
export type LookItem = z.infer<typeof look>
export type BaseItem = z.infer<typeof base>
