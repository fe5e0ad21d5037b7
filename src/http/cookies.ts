/** Reads and writes Clearhead's cookies, which all have the same protective attributes. */
import { randomBytes } from 'node:crypto'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import type { CookieOptions } from 'hono/utils/cookie'
import type { PageContext } from './context.ts'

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
