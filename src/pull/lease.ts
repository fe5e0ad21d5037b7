/** Asks the installation's object for a lease, without which no pass talks to GitHub. */

import { type Budget, Places } from '../github/client/budget.ts'
import type { Demand, LeaseAnswer, LeaseRequest } from '../services/quota.ts'
import { messageOf, REQUESTS_PER_INVOCATION, type Services } from '../services/services.ts'
import { when } from '../text/words.ts'
import { pauseAfter } from '../util/retry.ts'
import type { Deferral, Memory } from './memory.ts'

export interface Lease {
  budget: Budget
  /** `writers` are the accounts that the work found to have write access. */
  release: (writers?: string[], keepsLane?: boolean) => Promise<void>
}

type Asker = Pick<Memory, 'address' | 'number' | 'unreached' | 'scarce' | 'crowd'>

const LONG_WAIT = 30_000

export async function takeLease(
  services: Services,
  memory: Asker,
  request: Omit<LeaseRequest, 'id'>,
  id = `${memory.address.id}/${memory.number}`,
): Promise<Lease | Deferral> {
  const { address } = memory
  let grant: LeaseAnswer
  try {
    grant = await services.quota(address.installationId).acquire({ id, ...request })
  } catch (error) {
    const object = `installation:${address.installationId}`
    services.log('object-unreachable', { object, problem: messageOf(error) })
    memory.unreached = (memory.unreached ?? 0) + 1
    const pause = pauseAfter('restart', memory.unreached)
    const problem = "The installation's Durable Object does not answer. Clearhead keeps trying."
    return { until: services.now() + pause, ...(pause > LONG_WAIT && { problem }) }
  }
  memory.unreached = undefined
  if (!grant.granted) return deferralOf(grant, request, memory, services.now())

  memory.scarce = grant.scarce || undefined
  const budget = {
    left: REQUESTS_PER_INVOCATION,
    places: new Places(grant.width),
    rates: {},
    queryMs: 0,
  }
  const release: Lease['release'] = (writers = [], keepsLane = false) =>
    services
      .quota(address.installationId)
      .release({
        id,
        requests: REQUESTS_PER_INVOCATION - budget.left,
        rates: budget.rates,
        queryMs: budget.queryMs,
        writers: writers.filter((login) => request.guests?.logins.includes(login)),
        keepsLane,
      })
      // The lease then runs out by itself.
      .catch(() => {})
  return { budget, release }
}

function deferralOf(
  { retryAt: until, why }: Extract<LeaseAnswer, { granted: false }>,
  { own }: Demand,
  { crowd }: Asker,
  now: number,
): Deferral {
  // An outsider's post on a maintainer's pull request must not put its status in doubt.
  const matters = own ? own !== 'background' : !crowd || !!crowd.author
  if (!matters || until < now + LONG_WAIT) return { until }
  const cause = {
    busy: 'Many pull requests are waiting to be read',
    reserve:
      "Little of GitHub's hourly quota is left, and Clearhead keeps it for merges and commands",
    outsiders: "Accounts without write access have used up their share of GitHub's quota",
  }[why]
  return { until, problem: `${cause}. This pull request will be read at ${when(until)}.` }
}
