/** GitHub never retries a failed delivery by itself, and some facts are in no other place. */

import type { Budget } from '../github/client/client.ts'
import { isRefusal } from '../github/client/errors.ts'
import type { Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'

interface Delivery {
  id: string
  delivered_at: string
  redelivery: boolean
  status_code: number
}

/** Every failure up to `done` has been asked for again, and so have those from `from` to `to`. */
interface Cursor {
  done: string
  /** The list has shown a delivery that got no answer. */
  unanswered?: true
  run?: { from: string; to: string; route: string }
}

interface Listing {
  job: string
  firstPage: string
  wants: (statusCode: number) => boolean
}

const isUnanswered = (statusCode: number): boolean => !statusCode

const FAILURES: Listing = {
  job: 'redeliver',
  firstPage: 'GET /app/hook/deliveries?status=failure&per_page=100',
  // A payload that we refused as malformed or too large would be refused again.
  wants: (statusCode) => ![202, 400, 413].includes(statusCode),
}
const UNANSWERED: Listing = {
  job: 'redeliver-unanswered',
  firstPage: 'GET /app/hook/deliveries?per_page=100',
  wants: isUnanswered,
}
const REDELIVERABLE_FOR = 3 * 86_400_000

/** Each failed delivery is asked for once, newest first. If that fails too, passes still read what is live. */
export async function redeliver(services: Services, budget: Budget): Promise<void> {
  // GitHub documents a failure as a status from 400 to 599, and a timeout has none. So the whole
  // list is searched for timeouts, until one has been seen among the failures.
  if (!(await redeliverFrom(FAILURES, services, budget)))
    await redeliverFrom(UNANSWERED, services, budget)
}

/** Gives whether this list has ever shown a delivery that got no answer. */
async function redeliverFrom(
  { job, firstPage, wants }: Listing,
  { db, app, now }: Services,
  budget: Budget,
): Promise<boolean> {
  const github = app.asApp(budget)
  const before = (await readCursor<Cursor>(db, job)) ?? { done: '0' }
  let { done, unanswered, run } = before
  try {
    for (let route: string | null = run?.route ?? firstPage; route; ) {
      const { text, headers }: { text: string; headers: Headers } = await github.text(route)
      // These ids exceed 2^53, which JSON.parse would round.
      const page = JSON.parse(text.replace(/"id":\s*(\d+)/g, '"id":"$1"')) as Delivery[]
      const here: string = route
      route = github.nextRoute(headers)
      for (const { id, delivered_at, redelivery, status_code } of page) {
        if (BigInt(id) <= BigInt(done) || Date.parse(delivered_at) < now() - REDELIVERABLE_FOR) {
          route = null
          break
        }
        if (run && BigInt(id) >= BigInt(run.from)) continue
        if (isUnanswered(status_code)) unanswered = true
        if (!redelivery && wants(status_code)) {
          await github
            .text('POST /app/hook/deliveries/{id}/attempts', { id })
            .catch((error: unknown) => {
              if (!isRefusal(error, 400, 404, 422)) throw error
            })
        }
        run = { from: id, to: run?.to ?? id, route: here }
      }
    }
    done = run?.to ?? done
    run = undefined
    return !!unanswered
  } finally {
    if (JSON.stringify({ done, unanswered, run }) !== JSON.stringify(before))
      await saveCursor(db, job, { done, unanswered, run })
  }
}
