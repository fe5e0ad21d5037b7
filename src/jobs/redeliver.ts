/** GitHub never retries a failed delivery by itself, and some facts are in no other place. */

import { readCursor, saveCursor } from '../db/cursors.ts'
import type { Budget } from '../github/client/client.ts'
import { isRefusal } from '../github/client/errors.ts'
import type { Services } from '../services/services.ts'

interface Delivery {
  id: string
  delivered_at: string
  redelivery: boolean
  status_code: number
}

/** Every failure up to `done` has been asked for again, and so have those from `from` to `to`. */
interface Cursor {
  done: string
  run?: { from: string; to: string; route: string }
}

const FIRST_PAGE = 'GET /app/hook/deliveries?status=failure&per_page=100'
const REDELIVERABLE_FOR = 3 * 86_400_000

/** Each failed delivery is asked for once, newest first. If that fails too, passes still read what is live. */
export async function redeliver({ db, app, now }: Services, budget: Budget): Promise<void> {
  const github = app.asApp(budget)
  const before = (await readCursor<Cursor>(db, 'redeliver')) ?? { done: '0' }
  let { done, run } = before
  try {
    for (let route: string | null = run?.route ?? FIRST_PAGE; route; ) {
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
        // A payload that we refused as malformed or too large would be refused again.
        if (!redelivery && ![202, 400, 413].includes(status_code)) {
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
  } finally {
    if (JSON.stringify({ done, run }) !== JSON.stringify(before))
      await saveCursor(db, 'redeliver', { done, run })
  }
}
