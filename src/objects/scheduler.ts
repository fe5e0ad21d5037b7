/** Runs the cron's jobs in a Durable Object, because the cron's own invocation may use only 10 ms of CPU. */

import { dailyDigest, lastDue } from '../digest/daily.ts'
import { MAX_DAYS } from '../digest/read.ts'
import { runJobs } from '../jobs/index.ts'
import { Outbox } from '../pull/outbox.ts'
import type { Host, Instance } from '../services/host.ts'
import { alarmTime, ringBy } from '../services/host.ts'
import type { SchedulerHandle } from '../services/objects.ts'
import { messageOf, type Services } from '../services/services.ts'
import { DAY, HOUR } from '../util/time.ts'

export class SchedulerInstance implements Instance, SchedulerHandle {
  readonly #host: Host
  readonly #outbox: Outbox

  constructor(host: Host) {
    this.#host = host
    this.#outbox = new Outbox(host.storage, host.services, host.background)
  }

  async run(): Promise<void> {
    await runJobs(this.#host.services)
    // The jobs may have used up this invocation's queries, and an alarm has its own.
    if (await this.#due()) await ringBy(this.#host, this.#host.services.now())
  }

  /** Sends the daily digest. It is in the outbox before its period counts as sent, and the outbox drops a repeat. */
  async alarm(): Promise<void> {
    const { services, storage } = this.#host
    const period = await this.#due()
    try {
      const notification = period && (await dailyDigest(services, period))
      if (notification) await this.#outbox.add(notification)
      if (period) await storage.put('digest', period.until)
    } catch (error) {
      services.log('job-failed', { job: 'digest', problem: messageOf(error) })
    }
    const sendAt = await this.#outbox.flush()
    if (sendAt !== null) await storage.setAlarm(alarmTime(sendAt, services.now()))
  }

  /** A period begins where the last one ended, so that nothing falls between two. */
  async #due(): Promise<{ since: number; until: number } | null> {
    const { services, storage } = this.#host
    const until = lastDue(services.settings, services.now())
    if (until === null) return null
    let since = await storage.get<number>('digest')
    if (since === undefined) {
      // Someone who turns it on in the afternoon gets the first one in the morning.
      since = services.now() < until + HOUR ? until - DAY : until
      await storage.put('digest', since)
    }
    return since < until ? { since: Math.max(since, until - MAX_DAYS * DAY), until } : null
  }
}

/** If the object does not answer, the cron's next run does the work. `/health` fails if none does. */
export async function runCron(services: Services): Promise<void> {
  try {
    await services.scheduler().run()
  } catch (error) {
    services.log('object-unreachable', { object: 'scheduler', problem: messageOf(error) })
  }
}
