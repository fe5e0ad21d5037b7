import type { Env } from './env.ts'
import { app } from './http/app.ts'
import { runJobs } from './jobs/index.ts'
import { servicesOf } from './services/services.ts'

export { PullCoordinator } from './coordinator/object.ts'

export default {
  fetch: app.fetch,
  scheduled: (_controller, env) => runJobs(servicesOf(env)),
} satisfies ExportedHandler<Env>
