/**
 * The versions that a repository's policy file has had on its default branch.
 *
 * They come from GitHub's record of pushes, not from the list of commits. That list also holds
 * versions that never governed, such as the first commit of a merged pull request, and it loses
 * those that a force-push removed.
 */

import { POLICY_PATHS } from '../../policy/index.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import type { Schema } from '../client/schema.ts'
import { policyFields, type RawPolicy } from './policy-query.ts'

const MAX_PUSHES = 100
const MAX_VERSIONS = 10
const NO_COMMIT = /^0+$/

/** GitHub lists a push some time after it happened, and has yet to list the file's last change. */
export class HistoryLags extends Error {}

/** Newest first, beginning with the present one. Empty if GitHub refuses. At most four requests. */
export function readPolicyVersions(github: GitHub, name: RepoName): Promise<RawPolicy[]> {
  return readVersions(github, name).catch(onRefusal([], 403, 404))
}

async function readVersions(github: GitHub, name: RepoName): Promise<RawPolicy[]> {
  const tips = await readTips(github, name)
  const refs = ['HEAD', ...tips]
  const ids = (await readAt(github, name, 'PolicyIds', refs, idFields)).map((id) =>
    JSON.stringify(id),
  )
  if (ids[0] !== ids[1]) throw new HistoryLags()
  const changes = refs.filter((_, i) => ids[i] !== ids[i - 1]).slice(0, MAX_VERSIONS)
  return readAt<RawPolicy>(github, name, 'PolicyVersions', changes, policyFields)
}

/** The commits that the default branch has pointed at, newest first, as far as none is missing. */
async function readTips(github: GitHub, { owner, repo }: RepoName): Promise<string[]> {
  const { repository } = await github.graphql<{
    repository: { defaultBranchRef: { name: string } | null }
  }>(
    `query DefaultBranch($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { defaultBranchRef { name } }
    }`,
    { owner, repo },
  )
  if (!repository.defaultBranchRef) return []
  const pushes = await github.rest<Schema<'activity'>[]>('GET /repos/{owner}/{repo}/activity', {
    owner,
    repo,
    ref: `refs/heads/${repository.defaultBranchRef.name}`,
    per_page: MAX_PUSHES,
  })
  const tips = pushes.slice(0, 1).map(({ after }) => after)
  for (const { before, after } of pushes) {
    if (after !== tips.at(-1) || NO_COMMIT.test(before)) break
    tips.push(before)
  }
  return tips
}

function idFields(ref: string): string {
  return POLICY_PATHS.map(
    (path, i) => `policy${i}: object(expression: "${ref}:${path}") { oid }`,
  ).join(' ')
}

/** Reads `fields` at each of `refs` in one request. */
async function readAt<T>(
  github: GitHub,
  { owner, repo }: RepoName,
  operation: string,
  refs: string[],
  fields: (ref: string) => string,
): Promise<T[]> {
  const parts = refs.map(
    (ref, i) => `at${i}: repository(owner: $owner, name: $repo) { ${fields(ref)} }`,
  )
  const answer = await github.graphql<Record<string, T>>(
    `query ${operation}($owner: String!, $repo: String!) { ${parts.join('\n')} }`,
    { owner, repo },
  )
  return refs.map((_, i) => answer[`at${i}`] as T)
}
