/** The cron trigger. Its jobs share one invocation's allowance, and one's failure stops no other. */

import { seal } from '../db/seal.ts'
import type { Budget } from '../github/client/client.ts'
import { OutOfRequests } from '../github/client/errors.ts'
import { wakeDue } from '../services/fan-out.ts'
import { messageOf, REQUESTS_PER_INVOCATION, type Services } from '../services/services.ts'
import { discover } from './discover.ts'
import { expire } from './expire.ts'
import { redeliver } from './redeliver.ts'
import { markOverdue, sweep } from './sweep.ts'
import { weeklyAudit } from './weekly-audit.ts'

type Job = (services: Services, budget: Budget) => Promise<unknown>

/**
 * Each job with the most GitHub requests that it may make. The sweep gets whatever is left.
 * Their D1 queries come to at most 2 + 2 + 4 + 33 + 1 + 2 + 2 + 2, of an invocation's 50.
 */
const JOBS: [name: string, job: Job, requests: number][] = [
  ['discover', discover, 10],
  ['redeliver', redeliver, 12],
  ['audit', weeklyAudit, 14],
  ['sweep', sweep, Infinity],
  ['overdue', markOverdue, 0],
  ['wake', (services) => wakeDue(services), 0],
  ['seal', ({ db }) => seal(db), 0],
  ['expire', (services) => expire(services), 0],
]

export async function runJobs(services: Services): Promise<void> {
  if (!services.settings.GITHUB_APP_ID) return
  let left = REQUESTS_PER_INVOCATION
  for (const [name, job, requests] of JOBS) {
    const allowed = Math.min(left, requests)
    const budget = { left: allowed }
    try {
      await job(services, budget)
    } catch (error) {
      if (!(error instanceof OutOfRequests))
        services.log('job-failed', { job: name, problem: messageOf(error) })
    }
    left -= allowed - budget.left
  }
}
