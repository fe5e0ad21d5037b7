import { createSign } from 'node:crypto'
import { appKey } from '../../github/credentials.ts'
import { APP_ID } from '../../github/index.ts'

const PERIOD = 240
const signed = new Map<number, string>()

/** The App's JWT. Every test starts at the same virtual time, so a few signatures serve them all. */
export async function signJwt(now: number) {
  const iat = Math.floor(now / 1000 / PERIOD) * PERIOD
  if (!signed.has(iat)) {
    const text = [{ alg: 'RS256' }, { iss: APP_ID, iat, exp: iat + 600 }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.')
    signed.set(iat, `${text}.${createSign('sha256').update(text).sign(appKey().pem, 'base64url')}`)
  }
  return signed.get(iat) as string
}
