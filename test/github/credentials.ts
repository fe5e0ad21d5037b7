import { createPublicKey, generateKeyPairSync, type KeyObject, verify } from 'node:crypto'
import { APP_ID, CLIENT_ID, Refusal } from './state/hub.ts'

export const WEBHOOK_SECRET = 'simulated-webhook-secret'

let key: { pem: string; publicKey: KeyObject } | undefined
const verified = new Set<string>()

/** One key for the whole process, since making one costs more than a simulated history. */
export function appKey() {
  if (!key) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
    const pem = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString()
    key = { pem, publicKey: createPublicKey(privateKey) }
  }
  return key
}

function claimsOf(jwt: string) {
  const [header = '', payload = '', signature = ''] = jwt.split('.')
  const decode = (part: string) => JSON.parse(Buffer.from(part, 'base64url').toString())
  if (!verified.has(jwt)) {
    const signed = Buffer.from(`${header}.${payload}`)
    const good = verify('sha256', signed, appKey().publicKey, Buffer.from(signature, 'base64url'))
    if (!good || decode(header).alg !== 'RS256') {
      throw new Refusal(401, 'A JSON web token could not be decoded')
    }
    verified.add(jwt)
  }
  return decode(payload)
}

export function checkJwt(jwt: string, nowMs: number) {
  const { iss, iat, exp } = claimsOf(jwt)
  const now = nowMs / 1000
  if (![String(APP_ID), CLIENT_ID].includes(String(iss))) {
    throw new Refusal(401, 'Integration not found')
  }
  if (!Number.isInteger(iat) || iat > now) {
    throw new Refusal(
      401,
      "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
    )
  }
  if (!Number.isInteger(exp) || exp <= now) {
    throw new Refusal(
      401,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    )
  }
  if (exp > now + 600) {
    throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
  }
}
