/**
 * Keeps the signed-in person in an encrypted cookie that only this Worker can read or make.
 *
 * Invariant: only GitHub's web flow starts a session. An agent that holds its owner's token can
 * neither present the token here nor build a cookie around it.
 */
import { hkdfSync } from 'node:crypto'
import { eq, lt } from 'drizzle-orm'
import type { MiddlewareHandler } from 'hono'
import { EncryptJWT, jwtDecrypt } from 'jose'
import type { Settings } from '../../../env.ts'
import type { OAuthClient } from '../../../github/setup/oauth.ts'
import { commit, type Db } from '../../../store/db.ts'
import { endedSessions } from '../../../store/schema.ts'
import { digest } from '../../../util/digest.ts'
import {
  type AppEnv,
  type PageContext,
  readCookie,
  takeCookie,
  type Viewer,
  writeCookie,
} from '../../context.ts'

const SESSION = 'clearhead-session'
export const MAX_SECONDS = 8 * 3600
const ENCRYPTION = { alg: 'dir', enc: 'A256GCM' }

export function clientOf(settings: Settings): OAuthClient | null {
  const [id, secret] = [settings.GITHUB_CLIENT_ID?.trim(), settings.GITHUB_CLIENT_SECRET?.trim()]
  return id && secret ? { id, secret } : null
}

function keyOf({ secret }: OAuthClient): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secret, '', SESSION, 32))
}

export async function startSession(
  c: PageContext,
  client: OAuthClient,
  viewer: Viewer,
  seconds: number,
): Promise<void> {
  const maxAge = Math.min(seconds, MAX_SECONDS)
  const cookie = await new EncryptJWT({ viewer })
    .setProtectedHeader(ENCRYPTION)
    .setExpirationTime(new Date(c.var.services.now() + maxAge * 1000))
    .encrypt(keyOf(client))
  writeCookie(c, SESSION, cookie, maxAge)
}

/** A cookie that has expired, was altered or has an earlier version's format counts as no session. */
async function decryptSession(c: PageContext): Promise<Viewer | null> {
  const { settings, now } = c.var.services
  const [client, cookie] = [clientOf(settings), readCookie(c, SESSION)]
  if (!client || !cookie) return null
  return jwtDecrypt<{ viewer: Viewer }>(cookie, keyOf(client), {
    keyManagementAlgorithms: [ENCRYPTION.alg],
    contentEncryptionAlgorithms: [ENCRYPTION.enc],
    requiredClaims: ['exp'],
    currentDate: new Date(now()),
  }).then(
    ({ payload }) => payload.viewer,
    () => null,
  )
}

/** Decrypts the cookie once for each request, so that `viewerOf` can answer without waiting. */
export const loadSession: MiddlewareHandler<AppEnv> = async (c, next) => {
  c.set('viewer', await decryptSession(c))
  await next()
}

export function viewerOf(c: PageContext): Viewer | null {
  return c.var.viewer ?? null
}

export function endSession(c: PageContext): void {
  takeCookie(c, SESSION)
}

// Sessions that were signed out of, but whose token GitHub did not confirm as revoked.

/** Only the token's digest is stored. It is kept until `expiresAt`, when no cookie holds it any more. */
export async function addEndedSession(
  db: Db,
  token: string,
  now: number,
  expiresAt: number,
): Promise<void> {
  await commit(db, [
    db.delete(endedSessions).where(lt(endedSessions.expiresAt, now)),
    db
      .insert(endedSessions)
      .values({ digest: digest(token), expiresAt })
      .onConflictDoNothing(),
  ])
}

export async function hasEnded(db: Db, token: string): Promise<boolean> {
  return (await db.$count(endedSessions, eq(endedSessions.digest, digest(token)))) > 0
}
