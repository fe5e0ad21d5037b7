// Tells the Worker's own work from its objects'. After `/apart`, calls to objects do nothing.
import worker, { PullCoordinator as Coordinator } from './index.js'

const objects = { busyMs: 0, starts: 0, open: 0, served: 0 }
let apart = false

async function timed(work) {
  const began = Date.now()
  objects.open++
  const result = await work.finally(() => objects.open--)
  objects.busyMs += Date.now() - began
  return result
}

export class PullCoordinator extends Coordinator {
  constructor(ctx, env) {
    super(ctx, env)
    objects.starts++
  }
  watch(...args) {
    return timed(super.watch(...args))
  }
  serve(...args) {
    objects.served++
    return super.serve(...args)
  }
  fetch(request) {
    return timed(super.fetch(request))
  }
}

const nothing = async () => ({ problem: null, missing: false })
const serve = async () => new Response('', { headers: { 'x-in-object': 'yes' } })
const PULLS = { getByName: () => ({ wake: nothing, watch: nothing, invoke: nothing, serve }) }
let inert
function envOf(env) {
  inert ??= { ...env, PULLS }
  return apart ? inert : env
}

export default {
  fetch(request, env, ctx) {
    const { pathname } = new URL(request.url)
    apart ||= pathname === '/apart'
    if (pathname === '/apart' || pathname === '/objects') return Response.json(objects)
    return worker.fetch(request, envOf(env), ctx)
  },
  scheduled: (controller, env, ctx) => worker.scheduled(controller, envOf(env), ctx),
}
