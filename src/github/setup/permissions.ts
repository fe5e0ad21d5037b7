/** What the App asks GitHub for. The setup page, the doctor and the manual all come from this list. */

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
