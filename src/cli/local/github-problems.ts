/** Says what went wrong between a person's token and GitHub, and what to do about it. */
import { GitHubError } from '../../github/client/errors.ts'
import { when } from '../../text/words.ts'
import { messageOf } from '../terminal/io.ts'

export function problemOf(error: unknown): string {
  if (!(error instanceof GitHubError)) return messageOf(error)
  if (error.retryAt)
    return `This token has reached GitHub's rate limit. Run the command again after ${when(error.retryAt)}, or with another token.`
  if (error.status === 401)
    return `${error.message}. Set GITHUB_TOKEN to a valid token, or run "gh auth login".`
  if (error.status === 403)
    return `${error.message}. Use "gh auth login", or a token that may read the repository's pull requests and contents.`
  return error.message
}

/** Whether every further request would fail in the same way. */
export function endsTheRun(error: unknown): boolean {
  return error instanceof GitHubError && (error.retryAt !== null || error.status === 401)
}
