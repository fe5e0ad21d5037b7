/** What must be read just before a workflow run's failed jobs are run again. */
import type { GitHub, RepoName } from '../client/client.ts'
import type { Schema } from '../client/schema.ts'

/** Null if GitHub does not list the run. `startedBy` started its latest attempt. */
export async function readRunOfSuite(
  github: GitHub,
  name: RepoName,
  suite: number,
): Promise<{ id: number; branch: string; isRerun: boolean; startedBy?: string } | null> {
  const { workflow_runs: runs } = await github.rest<{ workflow_runs: Schema<'workflow-run'>[] }>(
    'GET /repos/{owner}/{repo}/actions/runs',
    { ...name, check_suite_id: suite },
  )
  const run = runs.find(({ check_suite_id }) => check_suite_id === suite)
  if (!run) return null
  return {
    id: run.id,
    branch: run.head_branch ?? '',
    isRerun: (run.run_attempt ?? 1) > 1,
    startedBy: run.triggering_actor?.login,
  }
}

/** Null once the pull request is no longer open. */
export async function readOpenHead(
  github: GitHub,
  name: RepoName,
  number: number,
): Promise<string | null> {
  const { state, head } = await github.rest<Schema<'pull-request'>>(
    'GET /repos/{owner}/{repo}/pulls/{number}',
    { ...name, number },
  )
  return state === 'open' ? head.sha : null
}
