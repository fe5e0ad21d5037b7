/**
 * The one value that the check run, comments, API, pages and command line all render. Its types come from
 * these schemas, and so does the OpenAPI description.
 */

import { z } from 'zod'
import { MERGE_METHODS } from '../policy/scopes.ts'
import { SEVERITIES } from '../reviewers/types.ts'
import { ACTORS, type Plan } from './gates/gate.ts'
import { GATE_IDS } from './gates/registry.ts'
import { STATES } from './inputs/snapshot.ts'
import type { Code } from './messages/gates/index.ts'

const text = z.string()
export const time = z.iso.datetime()
export const gateId = z.enum(GATE_IDS)
export const gateStatus = z.enum(['pass', 'wait', 'fail', 'off'])
export const stateSchema = z.enum(STATES)
export const laneSchema = z.enum(['internal', 'external'])
export const severitySchema = z.enum(SEVERITIES)
export const actorSchema = z.enum(ACTORS)
const headSource = z.enum(['activity', 'webhook', 'first-sight'])

export const gateSchema = z
  .object({
    id: gateId,
    status: gateStatus.describe('`off` means that the policy does not use the gate.'),
    // The API promises only a string, because later versions add codes.
    code: text.describe(
      'A stable name for the reason, such as `approval-stale`. Test this field, because sentences may be reworded. It is `unknown` in a status that version 0.1.0 stored, until the next decision.',
    ) as z.ZodType<Code | 'unknown'>,
    params: z
      .record(text, z.unknown())
      .optional()
      .describe(
        "The values in the reason's sentence, such as a login. `notes` holds any further reasons, each with its own `code`.",
      ),
    actor: actorSchema.nullable().describe('Who can make it pass. Null when it passes or is off.'),
    reason: text,
    next: text.nullable().describe('What to do about it.'),
  })
  .meta({ id: 'Gate' })

const headSchema = z.object({
  sha: text,
  base: text,
  arrived_at: time,
  source: headSource,
  pushed_by: text.nullable(),
  base_rewritten: z
    .literal(true)
    .optional()
    .describe('A force-push to the base made this commit a new head.'),
})

const signalSchema = z.object({
  kind: z.enum([
    'approval',
    'changes-requested',
    'clean',
    'findings',
    'reviewed',
    'progress',
    'unavailable',
    'request',
    'labeled',
    'unlabeled',
  ]),
  form: z.enum(['review', 'comment', 'reaction', 'check', 'label']),
  by: text,
  at: time,
  head: z.int().describe('An index into `heads`.'),
  status: z.enum(['counted', 'stale', 'ambiguous', 'ignored']),
  blocks: z
    .boolean()
    .optional()
    .describe('Of findings or a request for changes: whether it blocks now.'),
  note: text,
  url: text.nullable(),
})

const findingSchema = z.object({
  severity: severitySchema,
  title: text,
  by: text,
  path: text.nullable(),
  blocking: z.boolean(),
  url: text.nullable(),
  counts: z.boolean().optional().describe('Whether its source may hold a pull request.'),
  sha: text.optional().describe('The head that it was raised on.'),
})

const evidenceSchema = z
  .object({
    heads: z.array(headSchema).describe('The commits that have been the head.'),
    signals: z
      .array(signalSchema)
      .describe(
        'Reviews, reactions, labels and the like, each with its head and whether it counted.',
      ),
    findings: z.array(findingSchema).describe('The open ones, most severe first.'),
    failed_checks: z
      .array(z.object({ name: text, conclusion: text, id: z.int().nullable() }))
      .optional()
      .describe('The failed results that hold the `ci` gate. A commit status has no `id`.'),
    guard: z
      .object({ total: z.int(), lines: z.array(z.array(text)) })
      .optional()
      .describe('How many changes the guard found, and the lines of each that the status lists.'),
    open_threads: z.int().describe('The number of unresolved review threads.'),
    restricted: z
      .boolean()
      .optional()
      .describe('The base may restrict who can push, so only an owner may ask for a merge.'),
    obstacles: z.array(text).describe("What an owner's release would lift."),
    sources: z
      .array(text)
      .optional()
      .describe('Who raised those. Each can release their own on the page.'),
    requested: z
      .array(text)
      .optional()
      .describe('The logins and teams whose review is requested on GitHub.'),
    judged_by: z.array(text).optional().describe('The owners who have judged this head.'),
    github: z
      .object({
        requires_clearhead: z.boolean(),
        checks_unmet: z.array(text).describe('The other required checks that have not passed.'),
        reviews_unmet: z.boolean(),
      })
      .optional()
      .describe("What GitHub's own rules ask of an open pull request. No override waives them."),
    rounds: z.object({
      used: z.int().describe('The review rounds used so far.'),
      allowed: z.int(),
      grant: z
        .object({ delegate: text, grantor: text, left: z.int(), expires_at: time })
        .optional()
        .describe("Once the rounds are used up, a grant that the author's side can spend."),
    }),
    second_read: z
      .object({ verdict: text, confidence: z.number(), reason: text })
      .nullable()
      .describe("The model's opinion."),
    override: z
      .object({ by: text, reason: text, waived: z.array(gateId) })
      .nullable()
      .describe('Who overrode the gates, why, and which gates that waived.'),
    fixer: z
      .object({ calls: z.int(), allowed: z.int() })
      .optional()
      .describe('Absent if the policy has no fixer.'),
    other_apps: z
      .array(text)
      .optional()
      .describe('The Apps that raised findings, and that the policy does not name.'),
    unrecognised: z
      .array(z.object({ by: text, url: text.nullable() }))
      .optional()
      .describe('What awaited bots posted on this head that reads as no signal.'),
    inherited_from: z
      .array(z.object({ number: z.int(), url: text }))
      .optional()
      .describe('The other pull requests whose obstacles stand here.'),
    marks: z
      .array(text)
      .optional()
      .describe(
        "Short hashes of the state and of what holds it. A page's buttons send these back, so that a press acts only on what was shown.",
      ),
  })
  .meta({ id: 'Evidence' })

const scopeSchema = z.object({
  name: text,
  reason: text.describe('The file, label or other condition that matched it.'),
  effect: text.describe('What it requires or waives here.'),
  method: z
    .enum(MERGE_METHODS)
    .optional()
    .describe('Set on the one scope that chooses the merge method.'),
})

export const guardedSchema = z.object({
  kind: text.describe('instructions, ci, settings, tests-removed, tests-skipped or paths.'),
  path: text,
  text,
})

const decisionSchema = z.object({
  state: stateSchema.describe(
    '`blocked`: a gate fails, usually for the author to mend. `escalated`: an owner must decide. `cleared`: every gate passes.',
  ),
  lane: laneSchema.describe('`external` if the change needs an independent review.'),
  head: z
    .object({ sha: text, arrived_at: time, source: headSource })
    .describe(
      'The commit that was judged, when it became the head, and how Clearhead learned that time. Compare `sha` with the commit that you pushed.',
    ),
  gates: z.array(gateSchema).describe('The conditions for merging.'),
  scopes: z
    .array(scopeSchema)
    .optional()
    .describe('The scopes that matched, and why. Absent where the policy has none.'),
  guard: z
    .array(guardedSchema)
    .optional()
    .describe('The first 100 changes to what judges it. Absent where the guard is off.'),
  auto_merge: z
    .object({ eligible: z.boolean(), code: text, reason: text })
    .describe('Whether Clearhead itself merges the pull request once it is cleared, and why.'),
  actor: actorSchema
    .nullable()
    .describe(
      'Who must act now. `machine` is CI, a bot or the clock. Null once it has merged or closed.',
    ),
  next: text.nullable().describe('The one thing to do next, as a sentence.'),
  evidence: evidenceSchema,
})

export const statusSchema = z
  .object({
    number: z.int(),
    title: text,
    url: text,
    author: text,
    base: text,
    mode: z.enum(['observe', 'check', 'merge']),
    ...decisionSchema.shape,
    problem: text
      .nullable()
      .describe(
        'Why Clearhead cannot do its work right now. While there is a problem, the state is never `cleared`.',
      ),
    revision: text.describe('Changes whenever the decision does.'),
    decided_at: time,
  })
  .meta({ id: 'Status' })

export type Lane = z.infer<typeof laneSchema>
export type Gate = z.infer<typeof gateSchema>
export type Evidence = z.infer<typeof evidenceSchema>
export type EvidenceHead = z.infer<typeof headSchema>
export type EvidenceSignal = z.infer<typeof signalSchema>
export type EvidenceFinding = z.infer<typeof findingSchema>
export type ShownScope = z.infer<typeof scopeSchema>
export type Decision = z.infer<typeof decisionSchema> & { plan: Plan }
/** A decision as the API serves it. */
export type Status = z.infer<typeof statusSchema>

/** The part of a decision that a receipt holds. A change to it earns a new receipt. */
export type Verdict = Pick<
  Decision,
  'state' | 'lane' | 'head' | 'gates' | 'scopes' | 'guard' | 'auto_merge'
>

export function verdictOf({
  state,
  lane,
  head,
  gates,
  scopes,
  guard,
  auto_merge,
}: Verdict): Verdict {
  return {
    state,
    lane,
    head,
    gates: gates.map(({ params: _, ...gate }) => gate),
    ...(scopes && { scopes }),
    ...(guard?.[0] && { guard }),
    auto_merge,
  }
}
