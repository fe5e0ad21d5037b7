/** The few fields of each event that Clearhead reads. The rest of a payload is never looked at. */
import { z } from 'zod'
import { accountOf } from '../github/client/graphql.ts'

const id = z.number().int().nonnegative()
const sha = z.string().regex(/^[0-9a-f]{40,64}$/i)
const time = z.string().transform(Date.parse).pipe(z.number())
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
/** Copilot's inline comments come from `Copilot`, the one App without `[bot]` in its login. */
const account = z
  .object({ id, login: z.string(), type: z.string().optional() })
  .transform(({ id, login, type }) => accountOf({ __typename: type, login, databaseId: id }))
  .nullish()
const edit = z.object({ from: text }).optional()

export const envelope = z.object({
  action: z.string().optional(),
  installation: z.object({ id }).nullish(),
  repository: z.object({ id, name: z.string(), owner: z.object({ login: z.string() }) }).nullish(),
  sender: account,
})

const numbered = z.object({ number: id })

export const pullRequest = z.object({
  before: sha.optional(),
  after: sha.optional(),
  label: z.object({ node_id: z.string(), name: z.string() }).nullish(),
  changes: z
    .object({ body: edit, base: z.object({ ref: z.object({ from: z.string() }) }).optional() })
    .nullish(),
  pull_request: numbered.extend({
    body: text,
    created_at: time,
    updated_at: time,
    merged: z.boolean().nullish(),
    user: account,
    author_association: z.string().optional(),
    head: z.object({ sha, repo: z.object({ id }).nullish() }),
    base: z.object({ ref: z.string(), repo: z.object({ id }).nullish() }),
  }),
})

const post = z.object({
  id,
  user: account,
  body: text,
  author_association: z.string().optional(),
  html_url: z.string().optional(),
})
const comment = post.extend({ created_at: time, updated_at: time })
const changes = z.object({ body: edit }).nullish()

export const review = z.object({
  changes,
  pull_request: numbered.extend({ updated_at: time }),
  review: post.extend({
    state: z.string(),
    commit_id: sha.nullish(),
    submitted_at: time.nullish(),
  }),
})

export const reviewComment = z.object({
  changes,
  pull_request: numbered,
  comment: comment.extend({
    path: z.string(),
    original_commit_id: sha,
    pull_request_review_id: id.nullish(),
    in_reply_to_id: id.nullish(),
  }),
})

export const reviewThread = z.object({
  pull_request: numbered.extend({ head: z.object({ sha }) }),
  updated_at: time.nullish(),
  thread: z.object({ comments: z.array(z.object({ id, in_reply_to_id: id.nullish() })) }),
})

export const issueComment = z.object({
  changes,
  issue: numbered.extend({ pull_request: z.unknown().optional() }),
  comment,
})

const paths = z.array(z.string()).default([])
export const push = z.object({
  ref: z.string(),
  after: z.string().optional(),
  forced: z.boolean().optional(),
  repository: z.object({ default_branch: z.string().optional() }),
  commits: z.array(z.object({ added: paths, modified: paths, removed: paths })).default([]),
})

const listed = z.array(z.object({ id, full_name: z.string() })).nullish()
export const installation = z.object({
  repositories: listed,
  repositories_added: listed,
  repositories_removed: listed,
})

export interface Received {
  stored: boolean
  /** Work that may go on after the answer, since the sweep would also do it. */
  afterwards?: () => Promise<void>
}
