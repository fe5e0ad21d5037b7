import { Octokit } from '@octokit/core'
import type { Place } from './io.ts'
import { githubApiUrl, githubToken } from './token.ts'

const TIMEOUT_MS = 20_000

/** GitHub, as the person at the keyboard. */
export async function connectGitHub(place: Place): Promise<Octokit> {
  const auth = await githubToken(place)
  if (!auth) throw new Error('To read GitHub, set GITHUB_TOKEN or run "gh auth login".')

  const github = new Octokit({ auth, baseUrl: githubApiUrl(place), userAgent: 'clearhead' })
  github.hook.before('request', (options) => {
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) }
  })
  github.hook.error('request', (error, options) => {
    const { method, url } = github.request.endpoint.parse(options)
    error.message = `GitHub: ${method} ${url} failed: ${error.message}`
    throw error
  })
  return github
}

export const isNotFound = (error: unknown) =>
  error instanceof Error && 'status' in error && error.status === 404
