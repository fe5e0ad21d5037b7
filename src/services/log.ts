/** Every event that Clearhead logs, with its fields. Operators search by these names, so they stay. */
import { z } from 'zod'
import { STATES } from '../core/inputs/snapshot.ts'

const text = z.string()
const problem = text
const repo = z.int()
const pull = { repo, number: z.int() }

const event = <Fields extends z.ZodRawShape>(fields: Fields, meaning: string) =>
  z.object(fields).describe(meaning)

export const LOG_EVENTS = {
  decision: event(
    { ...pull, head: text, state: z.enum(STATES), next: text.nullable() },
    'The decision changed.',
  ),
  command: event(
    { ...pull, by: text, command: text, accepted: z.boolean() },
    'Clearhead accepted or refused a command.',
  ),
  merged: event(
    { ...pull, head: text, commit: text.nullable() },
    'Clearhead merged the pull request.',
  ),
  'merge-unanswered': event(
    { ...pull, problem },
    'A merge call timed out or got a 5xx, so the merge may or may not have happened. Clearhead finds out before it calls again.',
  ),
  refused: event(
    { ...pull, what: text, problem },
    'GitHub refused a merge, a branch update or a place in its merge queue.',
  ),
  'write-refused': event(
    { ...pull, what: text, problem },
    'GitHub refused another write, such as a label or a comment. Clearhead goes on judging the pull request.',
  ),
  'pass-failed': event(
    { ...pull, problem, failures: z.int(), next: z.int().nullable() },
    'Clearhead could not decide. `next` is the time of the retry in epoch milliseconds, or null if the App is suspended or removed.',
  ),
  'job-failed': event(
    { job: text, problem, installation: z.int().optional(), repo: repo.optional() },
    'A scheduled job failed. The others still ran.',
  ),
  'object-unreachable': event(
    { object: text, problem },
    'A Durable Object did not answer. Its work waits, and is tried again.',
  ),
  'base-failed': event(
    { repo, base: text, problem },
    'Clearhead could not read a base branch or build its train. Nothing in its line lands until a retry succeeds.',
  ),
  'branch-kept': event(
    { repo, branch: text, problem },
    "GitHub refused to delete one of the train's branches. Delete it by hand.",
  ),
  rerun: event(
    { ...pull, run: z.int() },
    'Clearhead had GitHub run the failed jobs of this workflow run again, for `ci.retry`.',
  ),
  'fixer-called': event(
    { ...pull, head: text, via: text },
    'Clearhead called the fixer, by `comment` or by `dispatch`.',
  ),
  notified: event({ id: text, what: text }, 'A notification was delivered. `what` is its event.'),
  'not-notified': event(
    { id: text, what: text, problem, retrying: z.boolean() },
    'A notification was not delivered. Clearhead retries it for a day.',
  ),
  'audit-issue': event({ repo, issue: z.int() }, 'The weekly audit opened an issue.'),
  'request-failed': event(
    { method: text, path: text, problem },
    'A webhook, an API call or an MCP call got a 503.',
  ),
  'page-failed': event({ path: text, problem }, 'A page got a 503.'),
  'follow-up-failed': event(
    { problem },
    'Clearhead accepted a webhook with a 202, but then failed to wake the pull requests that it affects. The scheduled jobs wake them instead.',
  ),
  'token-not-revoked': event({ login: text }, 'GitHub did not revoke a token at sign-out.'),
}

export type Log = <Name extends keyof typeof LOG_EVENTS>(
  event: Name,
  fields: z.infer<(typeof LOG_EVENTS)[Name]>,
) => void
