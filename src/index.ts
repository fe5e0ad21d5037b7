import type { Env } from './env.ts'
import { app } from './http/app.ts'
import { runCron } from './objects/scheduler.ts'
import { servicesOf } from './services/services.ts'

export { PullCoordinator } from './objects/object.ts'

export default {
  fetch: app.fetch,
  scheduled: (_controller, env) => runCron(servicesOf(env)),
} satisfies ExportedHandler<Env>
