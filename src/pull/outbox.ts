/**
 * The notifications that an object has yet to deliver. They live in its own storage, so they
 * survive a restart and need no database. They are sent in the background, so no pass waits for one.
 */

import type { Notification } from '../notify/notification.ts'
import { hasReceiver, send } from '../notify/send.ts'
import type { Storage } from '../services/host.ts'
import type { Services } from '../services/services.ts'
import { noteDelivery } from '../store/cursors.ts'
import { pauseAfter } from '../util/retry.ts'
import { DAY, earliest } from '../util/time.ts'

/** With a pass's own requests, this stays under Cloudflare's limit for one invocation. */
const SENDS_PER_ALARM = 2
const MAX_REMEMBERED = 500

interface Pending {
  notification: Notification
  addedAt: number
  attempts: number
  dueAt: number
}

interface Stored {
  pending: Pending[]
  /** The ids that were ever added, so that a later pass does not add them again. */
  known: string[]
}

export class Outbox {
  readonly #storage: Storage
  readonly #services: Services
  readonly #background: (work: Promise<unknown>) => void
  readonly #sending = new Set<Pending>()
  #stored: Promise<Stored> | undefined

  constructor(storage: Storage, services: Services, background: (work: Promise<unknown>) => void) {
    this.#storage = storage
    this.#services = services
    this.#background = background
  }

  /** When this returns, the notification is durable. An id that was added before is ignored. */
  async add(notification: Notification): Promise<void> {
    if (!hasReceiver(this.#services.settings)) return
    const stored = await this.#load()
    if (stored.known.includes(notification.id)) return
    const now = this.#services.now()
    stored.known = [...stored.known, notification.id].slice(-MAX_REMEMBERED)
    stored.pending.push({ notification, addedAt: now, attempts: 0, dueAt: now })
    await this.#storage.put('outbox', stored)
  }

  /** Starts to send what is due, and gives the time at which it must be called again. */
  async flush(): Promise<number | null> {
    if (!hasReceiver(this.#services.settings)) return null
    const stored = await this.#load()
    const now = this.#services.now()
    const due = stored.pending
      .filter((entry) => entry.dueAt <= now && !this.#sending.has(entry))
      .slice(0, SENDS_PER_ALARM)
    // The retry is stored before the attempt, because a restart may swallow the outcome.
    for (const entry of due) entry.dueAt = now + pauseAfter('notification', ++entry.attempts)
    if (due.length > 0) await this.#storage.put('outbox', stored)
    for (const entry of due) this.#background(this.#attempt(stored, entry))
    return earliest(
      stored.pending.map((entry) =>
        this.#sending.has(entry) && entry.dueAt <= now
          ? now + pauseAfter('notification', 1)
          : entry.dueAt,
      ),
    )
  }

  async #attempt(stored: Stored, entry: Pending): Promise<void> {
    const { db, now, log } = this.#services
    const { id, event: what } = entry.notification
    this.#sending.add(entry)
    const problem = await send(this.#services, entry.notification)
    this.#sending.delete(entry)
    const over = !problem || now() >= entry.addedAt + DAY
    if (over) {
      stored.pending = stored.pending.filter((other) => other !== entry)
      await this.#storage.put('outbox', stored)
    }
    if (problem) log('not-notified', { id, what, problem, retrying: !over })
    else log('notified', { id, what })
    // The notification may be the very one that says that the database is down.
    await noteDelivery(db, problem, now()).catch(() => {})
  }

  #load(): Promise<Stored> {
    this.#stored ??= this.#storage
      .get<Stored>('outbox')
      .then((stored) => stored ?? { pending: [], known: [] })
    return this.#stored
  }
}
