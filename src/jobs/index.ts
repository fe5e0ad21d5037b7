/** The cron trigger. Its jobs share one invocation's allowance, and one's failure stops no other. */
import { wakeDue } from '../coordinator/fan-out.ts'
import type { Budget } from '../github/client.ts'
import { OutOfRequests } from '../github/errors.ts'
import { messageOf, REQUESTS_PER_INVOCATION, type Services } from '../services.ts'
import { discover } from './discover.ts'
import { redeliver } from './redeliver.ts'
import { markOverdue, sweep } from './sweep.ts'

type Job = (services: Services, budget: Budget) => Promise<void>

/** Each job with the most GitHub requests that it may make. The sweep gets whatever is left. */
const JOBS: [name: string, job: Job, requests: number][] = [
  ['discover', discover, 10],
  ['redeliver', redeliver, 12],
  ['sweep', sweep, Infinity],
  ['overdue', markOverdue, 0],
  ['wake', (services) => wakeDue(services), 0],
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
