/** The cron trigger. Its jobs share one invocation's allowance, and one's failure stops no other. */

import type { Budget } from '../github/client/client.ts'
import { GitHubError, OutOfRequests } from '../github/client/errors.ts'
import { wakeDue } from '../services/fan-out.ts'
import { messageOf, REQUESTS_PER_INVOCATION, type Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import { rollUp } from '../store/receipts/rollups.ts'
import { seal } from '../store/receipts/write.ts'
import { discover } from './discover.ts'
import { expire } from './expire.ts'
import { forgetMerged } from './forget.ts'
import { redeliver } from './redeliver.ts'
import { sweep } from './sweep/index.ts'
import { weeklyAudit } from './weekly-audit.ts'

type Job = (services: Services, budget: Budget) => Promise<unknown>

/**
 * Each job with the most GitHub requests that it may make. Together they must stay within an
 * invocation's 50 D1 queries. The sweep makes its requests in each installation's object.
 */
const JOBS: [name: string, job: Job, requests: number][] = [
  ['discover', discover, 10],
  ['redeliver', redeliver, 12],
  ['audit', weeklyAudit, 14],
  ['sweep', sweep, 0],
  ['wake', (services) => wakeDue(services), 0],
  ['forget', forgetMerged, 0],
  ['seal', ({ db }) => seal(db), 0],
  ['roll-up', ({ db }) => rollUp(db), 0],
  ['expire', (services) => expire(services), 0],
]

/** The first fails if GitHub does not answer the App, and the second if it answers no installation. */
const PROBES = ['discover', 'sweep']

/** How the last run that reached its end went. `/health` reports it. */
export interface LastRun {
  finishedAt: number
  failed: string[]
  /** Since when every run has found that GitHub answers only errors, and the latest status. */
  outage?: { since: number; status: number }
}

export async function runJobs(services: Services): Promise<void> {
  if (!services.settings.GITHUB_APP_ID) return
  const failed: string[] = []
  let status: number | undefined
  let left = REQUESTS_PER_INVOCATION
  for (const [name, job, requests] of JOBS) {
    const allowed = Math.min(left, requests)
    const budget = { left: allowed }
    try {
      await job(services, budget)
    } catch (error) {
      if (!(error instanceof OutOfRequests)) {
        failed.push(name)
        if (PROBES.includes(name) && error instanceof GitHubError && !error.retryAt)
          status ??= error.status
        services.log('job-failed', { job: name, problem: messageOf(error) })
      }
    }
    left -= allowed - budget.left
  }
  const run: LastRun = { finishedAt: services.now(), failed }
  try {
    if (status !== undefined) {
      const last = await readCursor<LastRun>(services.db, 'last-run')
      run.outage = { since: last?.outage?.since ?? run.finishedAt, status }
    }
    await saveCursor(services.db, 'last-run', run)
  } catch (error) {
    services.log('job-failed', { job: 'last-run', problem: messageOf(error) })
  }
}
