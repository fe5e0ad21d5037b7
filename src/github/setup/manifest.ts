/** Registers the App through GitHub's manifest flow. */

import { z } from 'zod'
import type { Connection } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'
import { failureOf, requestTo } from './oauth.ts'

interface AppChoices {
  name: string
  workflows: boolean
  reruns: boolean
}

/** A later entry for one permission raises the level of an earlier one. */
export function permissionsFor({ workflows, reruns }: Omit<AppChoices, 'name'>): Permission[] {
  return [...PERMISSIONS, ...(workflows ? [WORKFLOWS] : []), ...(reruns ? [RERUNS] : [])]
}

export function manifestOf(origin: string, choices: AppChoices) {
  return {
    name: choices.name,
    description: 'Merges a pull request only on evidence that belongs to its current head.',
    url: origin,
    hook_attributes: { url: `${origin}/webhook`, active: true },
    redirect_url: `${origin}/setup/done`,
    callback_urls: [`${origin}/auth/callback`],
    setup_url: `${origin}/`,
    // Anyone could install a public App, and so spend this Worker's quota.
    public: false,
    default_events: WEBHOOK_EVENTS,
    default_permissions: Object.fromEntries(
      permissionsFor(choices).map(({ id, level }) => [id, level]),
    ),
  }
}

const registration = z.object({
  id: z.number(),
  slug: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
  client_id: z.string(),
  client_secret: z.string(),
})
export type Registration = z.output<typeof registration>

/** GitHub answers each code once, within an hour. */
export async function convertManifest(connection: Connection, code: string): Promise<Registration> {
  const { data } = await requestTo(connection, connection.apiUrl)(
    'POST /app-manifests/{code}/conversions',
    { code },
  ).catch((error: unknown) => {
    throw failureOf('the App registration', error)
  })
  if (typeof data !== 'object')
    throw new GitHubError('the App registration', 502, 'no reason given')
  return registration.parse(data)
}

/** The webhook events that Clearhead handles. GitHub also sends two installation events unasked. */
export const WEBHOOK_EVENTS = [
  'pull_request',
  'pull_request_review',
  'pull_request_review_comment',
  'pull_request_review_thread',
  'issue_comment',
  'check_run',
  'check_suite',
  'status',
  'merge_group',
  'push',
  'repository',
]

// What the App asks GitHub for. The setup page, the doctor and the manual all come from this list.

export interface Permission {
  /** As the API and a manifest name it. */
  id: string
  /** As GitHub's settings page names it. */
  title: string
  level: 'read' | 'write'
  why: string
}

const need = (id: string, title: string, level: Permission['level'], why: string): Permission => ({
  id,
  title,
  level,
  why,
})

export const PERMISSIONS: readonly Permission[] = [
  need('checks', 'Checks', 'write', 'Read CI results, and publish the clearhead check'),
  need('contents', 'Contents', 'write', 'Read the policy and push times; merge and revert'),
  need('issues', 'Issues', 'write', 'Hear comments, read reactions, and open the weekly audit'),
  need(
    'pull_requests',
    'Pull requests',
    'write',
    'Read reviews; comment, label and update branches',
  ),
  need('actions', 'Actions', 'read', 'Tell apart workflows whose jobs share a name'),
  need('statuses', 'Commit statuses', 'read', 'Read CI that reports statuses'),
  need('merge_queues', 'Merge queues', 'read', 'Hear when a queue needs the check'),
  need('metadata', 'Metadata', 'read', "Read branch rules and people's access"),
  need('members', 'Members', 'read', 'Resolve the teams that a policy names'),
]

/** Off unless asked for: whoever can write a workflow can read the repository's Actions secrets. */
export const WORKFLOWS = need(
  'workflows',
  'Workflows',
  'write',
  'Merge pull requests that change .github/workflows',
)

/** Off unless asked for: it can also start, cancel and delete workflow runs. */
const RERUNS = need('actions', 'Actions', 'write', 'Run flaky jobs again, for ci.retry')
