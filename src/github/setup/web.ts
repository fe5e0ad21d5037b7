/** Helpers for the requests that carry no token: signing a person in or out, and registering the App. */
import { Octokit } from '@octokit/core'
import type { Connection } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'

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
