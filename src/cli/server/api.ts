/** The client for a deployed Clearhead. */

import { URL } from 'node:url'
import { z } from 'zod'
import type { Status } from '../../core/decision.ts'
import { type Pull, type Repo, resolveRepo } from '../local/target.ts'
import { githubToken, tokenIn } from '../local/token.ts'
import { type Io, messageOf, type Place } from '../terminal/io.ts'

export class ApiError extends Error {
  /** Null when no answer came. */
  readonly status: number | null
  readonly body: unknown

  constructor(message: string, status: number | null, body?: unknown) {
    super(message)
    this.status = status
    this.body = body
  }

  get temporary(): boolean {
    return this.status === null || this.status === 429 || this.status >= 500
  }
}

interface RequestOptions {
  method?: string
  body?: unknown
  timeoutMs?: number
}

/** Only `keys` are checked, to tell Clearhead from some other server. A newer one may add fields and gates. */
export function answerWith<Answer>(...keys: (keyof Answer)[]): z.ZodType<Answer> {
  return z.custom<Answer>((value) => keys.every((key) => Object.hasOwn(Object(value), key)))
}

const statusSchema = answerWith<Status>('number', 'state', 'gates', 'revision')

export const repoPath = ({ owner, repo }: Repo) => `/api/repos/${owner}/${repo}`
const pullPath = (pull: Pull) => `${repoPath(pull)}/pulls/${pull.number}`

export async function connect(place: Place) {
  const base = serverUrl(place)
  const token = tokenIn(place, 'CLEARHEAD_TOKEN') ?? (await githubToken(place))
  if (!token) throw new Error('Set CLEARHEAD_TOKEN or GITHUB_TOKEN, or run "gh auth login".')

  /** The text of a successful answer. */
  async function request(path: string, { method, body, timeoutMs = 30_000 }: RequestOptions = {}) {
    const { response, text } = await fetch(base + path, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      redirect: 'manual',
      signal: AbortSignal.timeout(Math.ceil(timeoutMs)),
    })
      .then(async (response) => ({ response, text: await response.text() }))
      .catch((error: Error) => {
        throw new ApiError(`Cannot reach ${base}: ${messageOf(error.cause ?? error)}`, null)
      })
    if (response.ok) return text
    const answer = parseJson(text)
    const why = z.object({ error: z.string() }).safeParse(answer).data?.error
    const message = `${base} answered ${response.status}: ${why ?? 'is CLEARHEAD_URL right?'}`
    throw new ApiError(message, response.status, answer)
  }

  async function json<T>(schema: z.ZodType<T>, path: string, call?: RequestOptions): Promise<T> {
    const answer = schema.safeParse(parseJson(await request(path, call)))
    if (answer.success) return answer.data
    throw new Error(`${base} did not answer as Clearhead does. Is CLEARHEAD_URL right?`)
  }

  return {
    request,
    json,
    status: (pull: Pull) => json(statusSchema, pullPath(pull)),
    refresh: (pull: Pull, timeoutMs?: number) =>
      json(statusSchema, `${pullPath(pull)}/refresh`, { method: 'POST', timeoutMs }),
    /** Answers when the revision differs, or after `seconds`. */
    changed: (pull: Pull, { revision }: Status, seconds: number) =>
      json(
        statusSchema,
        `${pullPath(pull)}?wait=${seconds}&since=${encodeURIComponent(revision)}`,
        {
          timeoutMs: (seconds + 10) * 1000,
        },
      ),
  }
}

function serverUrl({ env }: Place): string {
  const written = env.CLEARHEAD_URL
  if (!written) throw new Error('Set CLEARHEAD_URL to the address of your Clearhead Worker.')
  const url = URL.canParse(written) ? new URL(written) : null
  const local = url?.protocol === 'http:' && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname)
  if (!url || (url.protocol !== 'https:' && !local)) {
    throw new Error('CLEARHEAD_URL must start with https://, since a token is sent to it.')
  }
  return url.origin + url.pathname.replace(/\/+$/, '')
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

// Asks the server for one of a repository's reports.

export interface ReportOptions {
  repo?: string
  json?: boolean
  since?: string
}

export async function readReport<Report>(
  io: Io,
  options: ReportOptions,
  name: 'audit' | 'metrics',
  schema: z.ZodType<Report>,
): Promise<Report> {
  const api = await connect(io)
  const query = new URLSearchParams(options.since ? { since: options.since } : {})
  return api.json(schema, `${repoPath(await resolveRepo(io, options.repo))}/${name}?${query}`)
}
