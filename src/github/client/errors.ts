import { excerpt } from '../../text/quote.ts'

/** GitHub refused, failed or did not answer. */
export class GitHubError extends Error {
  /** 0 when no answer came. GraphQL's errors get the status that REST would have given. */
  readonly status: number
  /** GitHub's own words. */
  readonly apiMessage: string
  /** Of a rate limit: when work may go on. */
  readonly retryAt: number | null
  /** Of a refusal: the permissions that REST would accept, or the path of the field in GraphQL. */
  readonly denied: string

  constructor(
    route: string,
    status: number,
    apiMessage: string,
    retryAt: number | null = null,
    denied = '',
  ) {
    const words = excerpt(apiMessage, 300)
    super(`${status ? `GitHub answered ${status}` : 'GitHub gave no answer'} to ${route}: ${words}`)
    this.status = status
    this.apiMessage = words
    this.retryAt = retryAt
    this.denied = denied
  }
}

/** This invocation has made as many requests as it may. The next one goes on. */
export class OutOfRequests extends Error {}

/** The pull request changed while it was being read, so the read must be repeated. */
export class Moved extends Error {}

/** Whether GitHub turned the request down for good, so that it certainly had no effect. */
export function isRefusal(
  error: unknown,
  ...statuses: number[]
): error is GitHubError & { retryAt: null } {
  if (!(error instanceof GitHubError) || error.retryAt !== null) return false
  if (statuses.length > 0) return statuses.includes(error.status)
  return error.status >= 400 && error.status < 500 && error.status !== 408
}

/** For `.catch`: turns the given refusals into a value. */
export function onRefusal<T>(value: T, ...statuses: number[]): (error: unknown) => T {
  return (error) => {
    if (isRefusal(error, ...statuses)) return value
    throw error
  }
}
