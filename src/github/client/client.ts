/** Octokit with a request budget, and with every failure as a `GitHubError`. Runs in Node too. */
import { Octokit } from '@octokit/core'
import { type Budget, noteRate } from './budget.ts'
import { GitHubError, OutOfRequests } from './errors.ts'

export type Fetch = (url: string, init: RequestInit) => Promise<Response>
type Params = Record<string, unknown>

export interface RepoName {
  owner: string
  repo: string
}

export interface Connection {
  apiUrl: string
  fetch: Fetch
  now: () => number
}

export type { Budget }

interface Credentials {
  token: () => Promise<string>
  /** The requests count against an installation's quota, and not the App's or a user's. */
  installation?: true
  /** GitHub rejected the token, or it lacks a permission. */
  rejected?: () => void
  /** A part of an answer was withheld for want of a permission, which may have been granted since. */
  doubted?: () => void
}

interface Answer {
  status: number
  text: string
  headers: Headers
}

interface GraphQLError {
  type?: string
  message: string
  path?: (string | number)[]
}

/** A field that may fail without failing the query: in any way, or with one type of error. */
export type Tolerated = string | { field: string; type: string }

/** What Octokit throws. There is no response when none came. */
interface Failure {
  message: string
  response?: {
    status: number
    headers: object
    data?: { message?: string; details?: { message?: string } }
  }
}

const NO_PERMISSION = /not accessible by integration/i
const TIMEOUT = 15_000
const GRAPHQL_STATUS: Record<string, number> = {
  NOT_FOUND: 404,
  FORBIDDEN: 403,
  UNPROCESSABLE: 422,
}
const octokit = new Octokit({
  userAgent: 'clearhead',
  log: { debug() {}, info() {}, warn() {}, error() {} },
})

/** `fetch` with a time limit that covers the body too. A caller that brings its own `signal` gets the body as a stream. */
export function timedFetch(limit = TIMEOUT): Fetch {
  return async (url, init) => {
    if (init.signal) return fetch(url, init)
    const controller = new AbortController()
    const timer = setTimeout(
      () => controller.abort(new Error(`timed out after ${limit / 1000} s`)),
      limit,
    )
    try {
      const response = await fetch(url, { ...init, signal: controller.signal })
      const body = await response.arrayBuffer()
      return new Response(body.byteLength > 0 ? body : null, response)
    } finally {
      clearTimeout(timer)
    }
  }
}

export class GitHub {
  readonly connection: Connection
  readonly budget: Budget
  readonly #credentials: Credentials
  #token: Promise<string> | undefined

  constructor(
    connection: Connection,
    credentials: Credentials,
    budget: Budget = { left: Infinity },
  ) {
    this.connection = connection
    this.#credentials = credentials
    this.budget = budget
  }

  /** GitHub Enterprise Server, which lacks the newest features. */
  get isServer(): boolean {
    return this.connection.apiUrl.endsWith('/api/v3')
  }

  async rest<T>(route: string, params: Params = {}): Promise<T> {
    return parse<T>(route, (await this.text(route, params)).text)
  }

  /** One page, the route of the next, and the number of the last if GitHub states it. */
  async page<T>(
    route: string,
    params: Params = {},
  ): Promise<{ data: T; next: string | null; last: number }> {
    const { text, headers } = await this.text(route, params)
    const link = /<([^<>]+)>; *rel="last"/.exec(headers.get('link') ?? '')?.[1]
    const last = link ? Number(new URL(link).searchParams.get('page')) : 1
    return { data: parse<T>(route, text), next: this.nextRoute(headers), last }
  }

  /** Every item of a list. A list of more than `most` pages is an error, never a shorter list. */
  async list<T>(route: string, params: Params, most = 15, field?: string): Promise<T[]> {
    const { items, whole } = await this.pages<T>(route, params, { most, field })
    if (!whole) throw new GitHubError(route, 413, `more than ${most * 100} entries`)
    return items
  }

  /**
   * The first `most` pages of a list, or those up to the one with an item that is `enough`. `whole` says
   * that the limit cut nothing off. Some routes wrap their list in an object, and `field` names it there.
   */
  async pages<T>(
    route: string,
    params: Params,
    { most, field, enough }: { most: number; field?: string; enough?: (item: T) => boolean },
  ): Promise<{ items: T[]; whole: boolean }> {
    type Answer = T[] & Record<string, T[]>
    const items: T[] = []
    let page = await this.page<Answer>(route, { ...params, per_page: 100 })
    for (let read = 1; ; read++) {
      items.push(...(field ? (page.data[field] ?? []) : page.data))
      if (!page.next || (enough && items.some(enough))) return { items, whole: true }
      if (read === most) return { items, whole: false }
      page = await this.page<Answer>(page.next)
    }
  }

  /** A partial answer is an error, unless every field that failed is one of `optional`. */
  graphql<T>(query: string, variables: Params, optional: Tolerated[] = []): Promise<T> {
    return this.#patiently(() => this.#query<T>(query, variables, optional))
  }

  text(route: string, params: Params = {}, name = route): Promise<Answer> {
    return this.#patiently(() => this.#send(route, params, name))
  }

  /** Where a route redirects to. The redirect is not followed, so the token goes to no other host. */
  async redirectOf(route: string, params: Params): Promise<string | null> {
    const { status, headers } = await this.#send(route, params, route, 'manual')
    // A renamed repository answers 301, whatever the token may read there.
    return status === 302 ? headers.get('location') : null
  }

  async #patiently<T>(request: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await request()
      } catch (error) {
        const retryAt = error instanceof GitHubError && error.retryAt
        if (!retryAt || !this.budget.patience?.waitsUntil(retryAt, tries)) throw error
      }
    }
  }

  async #query<T>(query: string, variables: Params, optional: Tolerated[]): Promise<T> {
    const url = `${this.connection.apiUrl.replace(/\/v3$/, '')}/graphql`
    const { text, headers } = await this.#send(`POST ${url}`, { query, variables }, 'GraphQL')
    const { data, errors = [] } = parse<{ data?: T; errors?: GraphQLError[] }>('GraphQL', text)
    const limited = errors.find((error) => error.type?.startsWith('RATE_LIMIT'))
    if (limited) throw new GitHubError('GraphQL', 429, limited.message, this.#resumeAt(headers))
    const error = errors.find((one) => !optional.some((field) => tolerates(field, one)))
    if (error && NO_PERMISSION.test(error.message)) this.#credentials.rejected?.()
    if (errors.some(({ message }) => NO_PERMISSION.test(message))) this.#credentials.doubted?.()
    if (error)
      throw new GitHubError(
        'GraphQL',
        GRAPHQL_STATUS[error.type ?? ''] ?? 502,
        error.message,
        null,
        error.path?.join('.'),
      )
    if (!data) throw new GitHubError('GraphQL', 502, 'the answer held no data')
    return data
  }

  async #send(route: string, params: Params, name: string, redirect?: 'manual'): Promise<Answer> {
    this.#token ??= this.#credentials.token()
    const token = await this.#token
    if (this.budget.left <= 0) throw new OutOfRequests()
    this.budget.left--
    const { places, rates, patience } = this.budget
    const queued = places?.take()
    if (queued) await queued
    if (patience) await patience.ready()

    const sentAt = this.connection.now()
    try {
      const { status, data, headers } = await octokit.request(route, {
        ...params,
        baseUrl: this.connection.apiUrl,
        headers: { authorization: `Bearer ${token}`, 'x-github-api-version': '2022-11-28' },
        // Octokit's own parser takes a cut-off body for an empty one.
        request: { fetch: this.connection.fetch, parseSuccessResponseBody: false, redirect },
      })
      const answered = headersOf(headers)
      if (rates && this.#credentials.installation) noteRate(rates, answered)
      return { status, text: await new Response(data || null).text(), headers: answered }
    } catch (error) {
      throw this.#failure(name, error as Failure)
    } finally {
      places?.giveBack()
      if (name === 'GraphQL' && this.budget.queryMs !== undefined)
        this.budget.queryMs += this.connection.now() - sentAt
    }
  }

  #failure(route: string, { message, response }: Failure): GitHubError {
    if (!response) return new GitHubError(route, 0, message)
    const { status, data } = response
    const headers = headersOf(response.headers)
    const apiMessage = String(data?.message ?? data?.details?.message ?? 'no reason given')
    if (status === 401 || NO_PERMISSION.test(apiMessage)) this.#credentials.rejected?.()
    if (this.budget.rates && this.#credentials.installation) noteRate(this.budget.rates, headers)
    const throttled =
      headers.has('retry-after') ||
      headers.get('x-ratelimit-remaining') === '0' ||
      /rate limit/i.test(apiMessage)
    const limited = status === 429 || (status === 403 && throttled)
    const denied = headers.get('x-accepted-github-permissions') ?? ''
    return new GitHubError(
      route,
      status,
      apiMessage,
      limited ? this.#resumeAt(headers) : null,
      denied,
    )
  }

  /** Keeps the link's path and query, so that a token never follows a link to another host. */
  nextRoute(headers: Headers): string | null {
    const link = /<([^<>]+)>; *rel="next"/.exec(headers.get('link') ?? '')?.[1]
    if (!link) return null
    const { pathname, search } = new URL(link)
    return `GET ${new URL(this.connection.apiUrl).origin}${pathname}${search}`
  }

  #resumeAt(headers: Headers): number {
    const now = this.connection.now()
    const after = Number(headers.get('retry-after'))
    if (after > 0) return now + after * 1000
    const reset = Number(headers.get('x-ratelimit-reset')) * 1000
    const spent = headers.get('x-ratelimit-remaining') === '0' && reset > 0
    return spent ? Math.max(reset, now + 1000) : now + 60_000
  }
}

function tolerates(tolerated: Tolerated, { path = [], type }: GraphQLError): boolean {
  if (typeof tolerated === 'string') return path.includes(tolerated)
  return type === tolerated.type && path.includes(tolerated.field)
}

function parse<T>(route: string, text: string): T {
  try {
    return JSON.parse(text) as T
  } catch {
    throw new GitHubError(route, 502, 'the answer was not JSON')
  }
}

function headersOf(headers: object): Headers {
  return new Headers(headers as Record<string, string>)
}
