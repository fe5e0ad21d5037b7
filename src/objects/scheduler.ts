/** Runs the cron's jobs in a Durable Object, because the cron's own invocation may use only 10 ms of CPU. */

import { runJobs } from '../jobs/index.ts'
import type { Host, Instance } from '../services/host.ts'
import type { SchedulerHandle } from '../services/objects.ts'
import { messageOf, type Services } from '../services/services.ts'

export class SchedulerInstance implements Instance, SchedulerHandle {
  readonly #services: Services

  constructor({ services }: Host) {
    this.#services = services
  }

  run(): Promise<void> {
    return runJobs(this.#services)
  }

  /** The cron trigger is the only timer. */
  async alarm(): Promise<void> {}
}

/** If the object does not answer, the cron's next run does the work. `/health` fails if none does. */
export async function runCron(services: Services): Promise<void> {
  try {
    await services.scheduler().run()
  } catch (error) {
    services.log('object-unreachable', { object: 'scheduler', problem: messageOf(error) })
  }
}
