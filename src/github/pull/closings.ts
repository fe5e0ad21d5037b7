import type { GitHub, RepoName } from '../client/client.ts'

type Answer = {
  repository: Record<string, { number: number; state: string; closedAt: string } | null>
}

/** Those of the given pull requests that closed unmerged. */
export async function readClosings(
  github: GitHub,
  { owner, repo }: RepoName,
  numbers: number[],
): Promise<{ number: number; closedAt: number }[]> {
  const aliases = numbers.map((number) => `pull${number}`)
  const fields = numbers.map(
    (n, i) => `${aliases[i]}: pullRequest(number: ${n}) { number state closedAt }`,
  )
  const { repository } = await github.graphql<Answer>(
    `query Closings($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { ${fields.join(' ')} }
    }`,
    { owner, repo },
    // GitHub deletes a spammer's pull requests.
    aliases,
  )
  return Object.values(repository).flatMap((pull) =>
    pull?.state === 'CLOSED' ? { number: pull.number, closedAt: Date.parse(pull.closedAt) } : [],
  )
}
