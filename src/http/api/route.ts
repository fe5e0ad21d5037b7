/** What every resource's routes share. */
import { OpenAPIHono, z } from '@hono/zod-openapi'
import type { Context } from 'hono'
import { type AppEnv, refuse } from '../context.ts'

export interface ApiEnv extends AppEnv {
  /** `githubToken` is null when the caller sent `API_TOKEN`. */
  Variables: AppEnv['Variables'] & { githubToken: string | null }
}
export type ApiContext = Context<ApiEnv>

export const R = '/repos/{owner}/{repo}'

export const repoParams = z.object({ owner: z.string(), repo: z.string() })

export function router(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    defaultHook: (result) => {
      if (!result.success) refuseBadInput(result.error)
    },
  })
}

export function refuseBadInput({ issues }: z.ZodError): never {
  // A misspelt field explains the missing one.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  return refuse(400, `Bad ${issue?.path.join('.') || 'body'}: ${issue?.message}.`)
}

/** A name that the caller chooses, such as a claim's key. */
export const plainName = z
  .string()
  .min(1)
  .max(200)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must have no control characters')

/** A whole number in a path or a query. */
export function whole(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodCoercedNumber {
  return z.coerce.number().int().min(min).max(max)
}

export function json<T extends z.ZodType>(
  description: string,
  schema: T,
): { description: string; content: { 'application/json': { schema: T } } } {
  return { description, content: { 'application/json': { schema } } }
}

const error = z.object({ error: z.string() }).openapi('Error')

export const ERRORS = {
  400: json('A parameter or the body is wrong.', error),
  401: json('The token is missing, or is neither API_TOKEN nor accepted by GitHub.', error),
  404: json(
    'It does not exist, Clearhead does not know it, or the token cannot read it. For a repository, all three give the same message.',
    error,
  ),
  503: json('GitHub or the database failed. Try again.', error),
}
export const FORBIDDEN = json('The GitHub token has no write access.', error)
export const SHARE_USED = json('Callers without write access have used up their share.', error)
export const CONFLICT = json(
  'The repository has 100 freezes already, or the App no longer runs there.',
  error,
)
export const TOO_LARGE = json('The body is over 256 KiB.', error)
export const NOT_JSON = json('The body was not sent as application/json.', error)

export const LINK = z.object({
  Link: z.string().optional().describe('The next page, as rel="next". The last page has none.'),
})

export function linkNext(c: ApiContext, after: number | string | null): void {
  if (after === null) return
  const url = new URL(c.req.url)
  url.searchParams.set('after', `${after}`)
  c.header('Link', `<${url}>; rel="next"`)
}
