import { randomBytes } from 'node:crypto'
import type { Context } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import { HTTPException } from 'hono/http-exception'
import type { CookieOptions } from 'hono/utils/cookie'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { Env } from '../env.ts'
import type { Services } from '../services/services.ts'

export interface AppEnv {
  Bindings: Env
  Variables: {
    services: Services
    /** The person who is signed in. Only the pages set it, never the API. */
    viewer?: Viewer | null
  }
}

export type PageContext = Context<AppEnv>

export interface Viewer {
  id: number
  login: string
  token: string
}

/** Ends the request with a JSON error. */
export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message })
}

// Reads and writes Clearhead's cookies, which all have the same protective attributes.

export function originOf(c: PageContext): string {
  return new URL(c.req.url).origin
}

/** `__Host-` keeps the account's other Workers, which share its domain, from planting a cookie. */
function optionsFor(c: PageContext): CookieOptions {
  const prefix = originOf(c).startsWith('https:') ? 'host' : undefined
  return { httpOnly: true, sameSite: 'Lax', path: '/', prefix }
}

export function writeCookie(c: PageContext, name: string, value: string, maxAge: number): void {
  setCookie(c, name, value, { ...optionsFor(c), maxAge })
}

export function readCookie(c: PageContext, name: string): string | undefined {
  return getCookie(c, name, optionsFor(c).prefix)
}

/** Reads a cookie and clears it. */
export function takeCookie(c: PageContext, name: string): string | undefined {
  return deleteCookie(c, name, optionsFor(c))
}

export function randomToken(bytes = 16): string {
  return randomBytes(bytes).toString('hex')
}

/** Whether `randomToken` could have made this, which makes it safe in a cookie's name. */
export function isToken(text = ''): boolean {
  return /^[0-9a-f]{32}$/.test(text)
}
