import { randomBytes } from 'node:crypto'
import { html } from 'hono/html'
import type { Hub } from '../state/types.ts'

export type WebEnv = { Bindings: { hub: Hub } }

export const page = (title: string, body: unknown) => html`<!doctype html>
  <html lang="en">
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <link rel="icon" href="data:," />
    <title>${title} · Simulated GitHub</title>
    <body style="font: 16px/1.8 system-ui; max-width: 32rem; margin: 4rem auto; padding: 0 1rem">
      <p>Simulated GitHub</p>
      <h1>${title}</h1>
      ${body}
    </body>
  </html>`

/** Codes that work once, in the world that issued them. */
export function oneTimeCodes<T>() {
  const issued = new Map<string, { hub: Hub; value: T }>()
  return {
    issue(hub: Hub, value: T) {
      const code = randomBytes(10).toString('hex')
      issued.set(code, { hub, value })
      return code
    },
    redeem(hub: Hub, code: string) {
      const entry = issued.get(code)
      return entry?.hub === hub && issued.delete(code) ? entry.value : undefined
    },
  }
}

export function backTo(url: string, code: string, state: string | undefined) {
  const target = new URL(url)
  target.searchParams.set('code', code)
  if (state) target.searchParams.set('state', state)
  return target.href
}
