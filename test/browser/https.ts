import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { serve } from '@hono/node-server'

/** Serves the Worker over HTTPS on loopback, with a certificate that is made for this run. Needs `openssl`. */
export async function overHttps(worker) {
  const args = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -keyout -'.split(' ')
  const pem = execFileSync('openssl', args, { stdio: 'pipe' })
  const server = serve({
    async fetch(request) {
      const { url, method } = request
      const body = method === 'POST' ? await request.arrayBuffer() : undefined
      const init = { method, body, headers: [...request.headers], redirect: 'manual' }
      // This call keeps the address, so the Worker sees that it is HTTPS.
      const answer = await worker.miniflare.dispatchFetch(url, init)
      const headers = [...answer.headers].filter(([name]) => !/encoding|length/.test(name))
      return new Response(await answer.arrayBuffer(), { status: answer.status, headers })
    },
    createServer,
    serverOptions: { key: pem, cert: pem },
    hostname: '127.0.0.1',
    port: 0,
    overrideGlobalObjects: false,
  })
  await once(server, 'listening')
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  }
}
