// The least that a webhook receiver can do: verify the signature and parse the body.
export { PullCoordinator } from './index.js'

const HMAC = { name: 'HMAC', hash: 'SHA-256' }
let key

export default {
  async fetch(request, env) {
    const secret = new TextEncoder().encode(env.GITHUB_WEBHOOK_SECRET)
    key ??= await crypto.subtle.importKey('raw', secret, HMAC, false, ['verify'])
    const body = await request.arrayBuffer()
    const signature = Buffer.from(request.headers.get('x-hub-signature-256').slice(7), 'hex')
    if (!(await crypto.subtle.verify(HMAC, key, signature, body))) {
      return new Response(null, { status: 401 })
    }
    const { action } = JSON.parse(new TextDecoder().decode(body))
    return Response.json({ action }, { status: 202 })
  },
}
