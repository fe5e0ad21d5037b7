/** Signs a person in and out with the App's OAuth web flow. */
import { exchangeWebFlowCode, getWebFlowAuthorizationUrl } from '@octokit/oauth-methods'
import { z } from 'zod'
import type { Connection } from '../client/client.ts'
import { failureOf, requestTo, webUrlOf } from './web.ts'

export interface OAuthClient {
  id: string
  secret: string
}

/** `expires_in` is missing if the App's owner has turned token expiry off. */
const grant = z.object({ access_token: z.string(), expires_in: z.number().optional() })

/** The page on GitHub where a person agrees to sign in. */
export function authorizeUrl(
  connection: Connection,
  client: OAuthClient,
  attempt: { redirectUrl: string; state: string },
): string {
  const request = requestTo(connection, webUrlOf(connection.apiUrl))
  return getWebFlowAuthorizationUrl({
    clientType: 'github-app',
    clientId: client.id,
    ...attempt,
    request,
  }).url
}

/** GitHub reports a bad code or secret with a 200, which the library turns into a 400. */
export async function exchangeCode(
  connection: Connection,
  client: OAuthClient,
  code: string,
): Promise<{ token: string; seconds: number }> {
  try {
    const { data } = await exchangeWebFlowCode({
      // Both client types send the same request. `github-app` would also work out expiry dates that
      // Clearhead does not use, and would throw on an answer without a Date header.
      clientType: 'oauth-app',
      clientId: client.id,
      clientSecret: client.secret,
      code,
      request: requestTo(connection, webUrlOf(connection.apiUrl)),
    })
    const { access_token, expires_in } = grant.parse(data)
    return { token: access_token, seconds: expires_in ?? Infinity }
  } catch (error) {
    throw failureOf('the sign-in', error)
  }
}

/** Returns whether GitHub confirmed that the token no longer works. */
export function revokeToken(
  connection: Connection,
  client: OAuthClient,
  token: string,
): Promise<boolean> {
  return requestTo(connection, connection.apiUrl)('DELETE /applications/{client_id}/token', {
    client_id: client.id,
    access_token: token,
    headers: { authorization: `Basic ${btoa(`${client.id}:${client.secret}`)}` },
  }).then(
    () => true,
    () => false,
  )
}
