/**
 * The signed-in person, in a cookie that only this Worker can read or make.
 *
 * Invariant: a session comes from GitHub's web flow alone. An agent that holds its owner's token
 * can neither present it here nor build a cookie around it.
 */
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'
import type { Context } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import type { CookieOptions } from 'hono/utils/cookie'
import type { Settings } from '../../env.ts'
import type { Client } from '../../github/setup/web.ts'
import type { AppEnv } from '../context.ts'

export interface Viewer {
  id: number
  login: string
  token: string
}

export type PageContext = Context<AppEnv>

const SESSION = 'clearhead-session'
const MAX_SECONDS = 8 * 3600
const [IV, TAG] = [12, 16]

export function clientOf(settings: Settings): Client | null {
  const [id, secret] = [settings.GITHUB_CLIENT_ID?.trim(), settings.GITHUB_CLIENT_SECRET?.trim()]
  return id && secret ? { id, secret } : null
}

export function originOf(c: PageContext): string {
  return new URL(c.req.url).origin
}

/** `__Host-` keeps the account's other Workers, which share its domain, from planting a cookie. */
function optionsFor(c: PageContext): CookieOptions {
  const prefix = originOf(c).startsWith('https:') ? 'host' : undefined
  return { httpOnly: true, sameSite: 'Lax', path: '/', prefix }
}

export function keep(c: PageContext, name: string, value: string, maxAge: number): void {
  setCookie(c, name, value, { ...optionsFor(c), maxAge })
}

export function peek(c: PageContext, name: string): string | undefined {
  return getCookie(c, name, optionsFor(c).prefix)
}

/** Reads a cookie and clears it. */
export function take(c: PageContext, name: string): string | undefined {
  return deleteCookie(c, name, optionsFor(c))
}

export function randomToken(bytes = 16): string {
  return randomBytes(bytes).toString('hex')
}

function keyOf({ secret }: Client): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secret, '', SESSION, 32))
}

export function startSession(
  c: PageContext,
  client: Client,
  viewer: Viewer,
  seconds: number,
): void {
  const maxAge = Math.min(seconds, MAX_SECONDS)
  const text = JSON.stringify({ ...viewer, until: c.var.services.now() + maxAge * 1000 })
  const iv = randomBytes(IV)
  const cipher = createCipheriv('aes-256-gcm', keyOf(client), iv)
  const body = Buffer.concat([cipher.update(Buffer.from(text)), cipher.final()])
  keep(c, SESSION, Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url'), maxAge)
}

export function viewerOf(c: PageContext): Viewer | null {
  const client = clientOf(c.var.services.settings)
  const sealed = Buffer.from(peek(c, SESSION) ?? '', 'base64url')
  if (!client || sealed.length <= IV + TAG) return null
  try {
    const decipher = createDecipheriv('aes-256-gcm', keyOf(client), sealed.subarray(0, IV))
    decipher.setAuthTag(sealed.subarray(IV, IV + TAG))
    const text = Buffer.concat([decipher.update(sealed.subarray(IV + TAG)), decipher.final()])
    const { until, ...viewer } = JSON.parse(text.toString()) as Viewer & { until: number }
    return c.var.services.now() < until ? viewer : null
  } catch {
    return null
  }
}

export function endSession(c: PageContext): void {
  take(c, SESSION)
}
