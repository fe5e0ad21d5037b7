/** The calls that take no token: signing a person in and out, and registering the App. */
import { z } from 'zod'
import type { Connection } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'

export interface Client {
  id: string
  secret: string
}

const HEADERS = {
  accept: 'application/json',
  'content-type': 'application/json',
  'user-agent': 'clearhead',
}

/** `api.github.com` and `api.NAME.ghe.com` have a host of their own. A server has a path. */
export function webUrlOf(apiUrl: string): string {
  const { origin, pathname } = new URL(apiUrl)
  const hosted = pathname === '/' && /^https:\/\/api\.(github\.com|[^./]+\.ghe\.com)$/.test(origin)
  return hosted ? origin.replace('//api.', '//') : origin
}

/** `name` stands for the URL in errors, since the URL may hold a code. */
export async function postForJson(
  connection: Connection,
  name: string,
  url: string,
  body: object = {},
): Promise<unknown> {
  const response = await connection
    .fetch(url, { method: 'POST', headers: HEADERS, body: JSON.stringify(body) })
    .catch((error: Error) => {
      throw new GitHubError(name, 0, error.message)
    })
  const answer = (await response.json().catch(() => null)) as { message?: string } | null
  if (response.ok && answer) return answer
  const status = response.ok ? 502 : response.status
  throw new GitHubError(name, status, answer?.message ?? 'no reason given')
}

const grant = z.union([
  z.object({ access_token: z.string(), expires_in: z.number().optional() }),
  z.object({ error: z.string(), error_description: z.string().optional() }),
])

export async function exchangeCode(
  connection: Connection,
  client: Client,
  code: string,
): Promise<{ token: string; seconds: number }> {
  const url = `${webUrlOf(connection.apiUrl)}/login/oauth/access_token`
  const body = { client_id: client.id, client_secret: client.secret, code }
  const answer = grant.parse(await postForJson(connection, 'the sign-in', url, body))
  // GitHub reports a bad code or secret with a 200.
  if ('error' in answer)
    throw new GitHubError('the sign-in', 400, answer.error_description ?? answer.error)
  return { token: answer.access_token, seconds: answer.expires_in ?? Infinity }
}

/** Whether GitHub confirmed that the token is dead. */
export function revokeToken(
  connection: Connection,
  client: Client,
  token: string,
): Promise<boolean> {
  return connection
    .fetch(`${connection.apiUrl}/applications/${client.id}/token`, {
      method: 'DELETE',
      headers: { ...HEADERS, authorization: `Basic ${btoa(`${client.id}:${client.secret}`)}` },
      body: JSON.stringify({ access_token: token }),
    })
    .then(
      (response) => response.ok,
      () => false,
    )
}
