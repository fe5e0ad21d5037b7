import type { GitHub, RepoName } from '../client/client.ts'

/** GitHub documents that this request starts the work on mergeability. It says nothing of GraphQL. */
export async function askForMergeability(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
): Promise<void> {
  await github.text('GET /repos/{owner}/{repo}/pulls/{number}', { owner, repo, number })
}
