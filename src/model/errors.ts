/** Reads what a provider says when it gives no completion. */

import { z } from 'zod'
import type { ModelFault } from '../clearance/messages/model-fixes.ts'
import { HOUR } from '../util/durations.ts'

/** The statuses that waiting will not mend. */
const FAULTS: Record<number, ModelFault> = {
  400: 'request',
  401: 'key',
  402: 'key',
  403: 'key',
  404: 'address',
  405: 'address',
  413: 'request',
  422: 'request',
}

const detail = z.object({ message: z.string(), code: z.unknown().optional() })
type Detail = z.output<typeof detail>
const error = z.union([detail, z.string().transform((message): Detail => ({ message }))])
const withError = z.object({ error }).transform((body) => body.error)
const firstOf = z.tuple([withError], z.unknown()).transform(([first]) => first)

/** The shapes of OpenAI and Ollama, Gemini, OpenRouter, Workers AI and vLLM, in that order. */
const errorBody = z.union([
  withError,
  firstOf,
  z.object({ choices: firstOf }).transform(({ choices }) => choices),
  z.object({ errors: z.tuple([detail], z.unknown()) }).transform(({ errors }) => errors[0]),
  detail,
])

export function errorIn(body: unknown): Detail | undefined {
  return errorBody.safeParse(body).data
}

/** An error inside a 200 gives its status as its code. OpenAI answers 429 when credit has run out. */
export function faultOf(status: number, code: unknown): ModelFault | undefined {
  return code === 'insufficient_quota' ? 'key' : FAULTS[status === 200 ? Number(code) : status]
}

/** The time that `Retry-After` names, in seconds or as a date. It is never more than a day away. */
export function retryTime(header: string | null, now: number): number | undefined {
  if (!header) return undefined
  const at = Number.isNaN(Number(header)) ? Date.parse(header) : now + Number(header) * 1000
  return at > now ? Math.min(at, now + 24 * HOUR) : undefined
}
