import { createRoute, z } from '@hono/zod-openapi'
import { time } from '../../core/decision.ts'
import type { ReceiptKind } from '../../receipts/format.ts'
import { readLines, withParts } from '../../store/receipts/read.ts'
import { seal } from '../../store/receipts/write.ts'
import { refuse } from '../context.ts'
import { repoOf } from './auth.ts'
import { ERRORS, FORBIDDEN, LINK, linkNext, R, repoParams, router, whole } from './route.ts'

/** Each costs two of an invocation's 50 queries. */
const MAX_SEALS = 10
/** Typed loosely, or the library would take it for one JSON document. */
const JSON_LINES: string = 'application/x-ndjson'

const WRITERS_ONLY =
  "inputs=true needs write access to the repository: inputs list team members and people's access."

const KINDS: { [Kind in ReceiptKind]: Kind } = {
  decision: 'decision',
  merge: 'merge',
  outcome: 'outcome',
  command: 'command',
  action: 'action',
  landing: 'landing',
  freeze: 'freeze',
  push: 'push',
  'late-finding': 'late-finding',
  fault: 'fault',
}

const line = z
  .object({
    seq: z.int(),
    kind: z.enum(KINDS),
    number: z.int().describe('The pull request. It is 0 for a `freeze`.'),
    at: time,
    keyed: z.boolean().describe('A keyed receipt never expires.'),
    digest: z.string().describe('SHA-256 of the JSON of `receipt`.'),
    hash: z.string().describe('Its link in the chain.'),
    receipt: z.looseObject({ format: z.int() }).nullable().describe('Null once it has expired.'),
    parts: z.record(z.string(), z.string()).optional().describe('Inputs new to this page.'),
  })
  .openapi('ReceiptLine')

const list = createRoute({
  method: 'get',
  path: `${R}/receipts`,
  operationId: 'listReceipts',
  summary: 'Receipts as JSON Lines, oldest first',
  request: {
    params: repoParams,
    query: z.object({
      after: whole(0).default(0).describe('The last `seq` that you have.'),
      limit: whole(1, 500).default(200),
      inputs: z
        .enum(['true', 'false'])
        .default('false')
        .describe(
          'Include what a replay needs. It needs write access, because inputs show who is in a team and what access each person has.',
        ),
    }),
  },
  responses: {
    200: { description: 'One a line.', content: { [JSON_LINES]: { schema: line } }, headers: LINK },
    ...ERRORS,
    403: FORBIDDEN,
  },
})

export const receipts = router().openapi(list, async (c) => {
  const { db } = c.var.services
  const { after, limit, inputs } = c.req.valid('query')
  const { id } = await repoOf(c, { write: inputs === 'true' ? WRITERS_ONLY : undefined })
  let behind = true
  for (let step = 0; behind && step < MAX_SEALS; step++) behind = await seal(db, id)

  const found = await readLines(db, id, { after, limit: limit + 1 })
  // What was appended since the seal waits for the next request.
  const sealed = found.slice(0, found.findLastIndex(({ hash }) => hash) + 1)
  if (behind && found[0] && sealed.length === 0)
    refuse(503, 'Older receipts are being sealed. Ask again.')
  const first = sealed.slice(0, limit)
  const page = inputs === 'true' ? await withParts(db, id, first) : first
  if (page.length < found.length) linkNext(c, page.at(-1)?.seq ?? null)
  const text = page.map((one) => `${JSON.stringify(one)}\n`).join('')
  return c.body(text, 200, { 'content-type': JSON_LINES })
})
