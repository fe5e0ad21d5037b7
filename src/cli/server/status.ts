import { z } from 'zod'

/** The server's answer about one pull request. Fields that we do not read pass through. */
export const statusSchema = z.looseObject({
  number: z.int(),
  title: z.string().nullish(),
  url: z.string().nullish(),
  state: z.enum(['waiting', 'blocked', 'escalated', 'cleared', 'merged', 'closed']),
  actor: z.string().nullish(),
  lane: z.string().nullish(),
  head: z.looseObject({ sha: z.string() }).nullish(),
  gates: z.array(
    z.looseObject({
      id: z.string(),
      status: z.enum(['pass', 'wait', 'fail', 'off']),
      reason: z.string(),
      next: z.string().nullish(),
    }),
  ),
  scopes: z
    .array(z.looseObject({ name: z.string(), reason: z.string(), effect: z.string() }))
    .optional(),
  auto_merge: z.looseObject({ eligible: z.boolean(), reason: z.string().nullish() }).nullish(),
  next: z.string().nullish(),
  revision: z.string(),
  /** While this is set, the rest may be out of date. */
  problem: z.string().nullish(),
})

export type Status = z.output<typeof statusSchema>
