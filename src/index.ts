import type { Env } from './env.ts'
import { fetch, serve } from './http/in-object.ts'
import type { Waited } from './http/mcp/wait.ts'
import { HostingObject } from './objects/object.ts'
import { runCron } from './objects/scheduler.ts'
import { servicesOf } from './services/services.ts'

/** Deployments are bound to this name. */
export class PullCoordinator extends HostingObject {
  serve(request: Request, waited?: Waited): Promise<Response> {
    return serve(request, this.env, this.ctx, waited)
  }
}

export default {
  fetch,
  scheduled: (_controller, env) => runCron(servicesOf(env)),
} satisfies ExportedHandler<Env>
