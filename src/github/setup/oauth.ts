/** Signs a person in and out with the App's OAuth web flow. */

import { Octokit } from '@octokit/core'
import { exchangeWebFlowCode, getWebFlowAuthorizationUrl } from '@octokit/oauth-methods'
import { z } from 'zod'
import type { Connection } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'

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

// Helpers for the requests that carry no token: signing a person in or out, and registering the App.

/** The error that Octokit throws. It has no `response` if GitHub did not answer. */
interface OctokitError {
  message: string
  status?: number
  response?: { data?: { message?: string; error?: string; error_description?: string } }
}

/**
 * The address of the GitHub website that belongs to an API address. On github.com and ghe.com the
 * API has its own `api.` host. On GitHub Enterprise Server it is a path on the website's host.
 */
export function webUrlOf(apiUrl: string): string {
  const { origin, pathname } = new URL(apiUrl)
  const hosted = pathname === '/' && /^https:\/\/api\.(github\.com|[^./]+\.ghe\.com)$/.test(origin)
  return hosted ? origin.replace('//api.', '//') : origin
}

/** An Octokit request function that goes through the connection's `fetch`, and so has its time limit. */
export function requestTo({ fetch }: Connection, baseUrl: string): Octokit['request'] {
  return new Octokit({ baseUrl, userAgent: 'clearhead', request: { fetch } }).request
}

/** Turns Octokit's error into ours. `name` replaces the URL, because the URL may hold a secret code. */
export function failureOf(name: string, error: unknown): GitHubError {
  const { message, status, response } = error as OctokitError
  // An error without a status was thrown while Octokit was reading a successful answer.
  if (!status) return new GitHubError(name, 502, 'the answer could not be read')
  if (!response) return new GitHubError(name, 0, message)
  const { data } = response
  const reason = data?.error_description ?? data?.error ?? data?.message ?? 'no reason given'
  return new GitHubError(name, status, reason)
}
