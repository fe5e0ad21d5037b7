/** The `wait` tool. It does without the MCP library, so that the Worker can run it outside an object. */
import { z } from 'zod'
import type { Status } from '../../core/decision.ts'
import type { CallApi } from './api.ts'

/** Each wait on the API checks the token again, and a Worker may make only 50 requests. */
const MAX_WAITS = 10

export const repo = z
  .string()
  .regex(/^[\w-]{1,100}\/(?!\.\.?$)[\w.-]{1,100}$/, 'must be owner/name')
  .describe('The repository, as owner/name.')
export const pull = z.strictObject({
  repo,
  number: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .describe("The pull request's number."),
})
export const waiting = pull.extend({
  timeout_seconds: z.int().min(0).max(300).default(50).describe('Give up after this long.'),
  since: z
    .string()
    .min(1)
    .max(100)
    .optional()
    .describe(
      'A revision that you have already seen. The call returns when the decision differs from it.',
    ),
  sha: z
    .string()
    .regex(/^[0-9a-f]{7,40}$/)
    .optional()
    .describe('The commit that you just pushed. Decisions on any other head are skipped.'),
})
export type Wait = z.output<typeof waiting>

/** How a wait ended that the Worker has done already. */
export type Waited = { value: object } | { error: string }

export const pullPath = ({ repo, number }: z.output<typeof pull>): string =>
  `/api/repos/${repo}/pulls/${number}`

/** The evidence is most of a status, and would fill an agent's context for no gain. */
export function gist({ evidence: _, ...status }: Status): object {
  return status
}

export async function waitForTurn(
  call: CallApi,
  now: () => number,
  { timeout_seconds, since, sha = '', ...input }: Wait,
): Promise<object> {
  const deadline = now() + timeout_seconds * 1000
  const left = (): number => Math.min(300, Math.floor((deadline - now()) / 1000))
  const isOver = ({ state, actor, head, problem, revision }: Status): boolean => {
    if (state === 'merged' || state === 'closed') return true
    if (problem || !head.sha.startsWith(sha)) return false
    return since ? revision !== since : state !== 'waiting' || actor === 'author'
  }
  // Right after a push, the stored decision is still about the head before it.
  let status = await call<Status>('POST', `${pullPath(input)}/refresh`)
  for (let round = 0; round < MAX_WAITS && !isOver(status) && left() > 0; round++)
    status = await call<Status>('GET', `${pullPath(input)}?wait=${left()}&since=${status.revision}`)
  if (status.problem && status.state !== 'merged')
    throw new Error(`Clearhead cannot work right now: ${status.problem}`)
  return { ...gist(status), timed_out: !isOver(status) }
}
