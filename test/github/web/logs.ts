// The storage host that serves a job's log. It is not GitHub's API, so no token may reach it.
import { Hono } from 'hono'
import type { CheckRun } from '../state/types.ts'
import type { WebEnv } from './page.ts'

export const LOG_HOST = 'job-logs.test'

/** A GitHub on loopback has no second host. */
export function logAddress(root: string, { id }: CheckRun) {
  const origin = root.startsWith('https:') ? `https://${LOG_HOST}` : new URL(root).origin
  return `${origin}/actions-results/${id}/job-logs.txt?sig=signed`
}

export const logs = new Hono<WebEnv>().get('/actions-results/:id/job-logs.txt', (c) => {
  const { hub } = c.env
  if (c.req.header('authorization')) {
    hub.problems.push('a token followed the redirect to a log')
    return c.text('AuthenticationFailed', 403)
  }
  const runs = hub.repos.flatMap((repo) => repo.checkRuns)
  const { log = '' } = runs.find(({ id }) => id === Number(c.req.param('id'))) ?? {}
  if (typeof log === 'object') return c.text('BlobNotFound', 404)
  return new Response(typeof log === 'string' ? log : log())
})
