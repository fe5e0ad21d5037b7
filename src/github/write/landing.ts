/** What lands on a base branch: whether a merge did, and what a queued one would bring along. */

import type { GitHub, RepoName } from '../client/client.ts'
import type { Page } from '../client/graphql.ts'
import type { AsyncMerge } from './actions.ts'

interface Compared {
  total_commits: number
  commits: { sha: string; commit: { message: string }; parents: { sha: string }[] }[]
}

export interface Attempt {
  sha: string
  base: string
  /** The base branch's tip before the attempt. */
  baseTip: string
  /** The commit's title, if the policy wrote it. */
  title?: string
}

/** The merge's commit, 'no', or 'unsure' if the base has commits that name no pull request. */
export async function findLanding(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
  { sha, base, baseTip, title }: Attempt,
): Promise<{ commit: string } | 'no' | 'unsure'> {
  const { commits, total_commits } = await github.rest<Compared>(
    'GET /repos/{owner}/{repo}/compare/{baseTip}...{base}',
    { owner, repo, baseTip, base },
  )
  const subjectOf = (message: string): string => message.split('\n', 1)[0] ?? ''
  const numberIn = (message: string): number => {
    const subject = subjectOf(message)
    return Number((/\(#(\d+)\)$/.exec(subject) ?? /^Merge pull request #(\d+) /.exec(subject))?.[1])
  }
  const ours = commits.findLast(
    (c) =>
      c.sha === sha ||
      c.parents.some((parent) => parent.sha === sha) ||
      (numberIn(c.commit.message) === number && (!title || subjectOf(c.commit.message) === title)),
  )
  if (ours) return { commit: ours.sha }
  // A title from the policy may name no pull request, or another one, and need not be unique.
  const alike = ({ commit: { message } }: Compared['commits'][number]): boolean =>
    subjectOf(message) === title || numberIn(message) === number
  if (commits.some(alike)) return 'unsure'

  // Walk the base's own line: the commits that another merge brought in hang off its second parent.
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]))
  for (let c = commits.at(-1); c; c = bySha.get(c.parents[0]?.sha ?? '')) {
    if (!numberIn(c.commit.message)) return 'unsure'
  }
  return total_commits > commits.length ? 'unsure' : 'no'
}

export function readAsyncMerge(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
  uuid: string,
): Promise<AsyncMerge> {
  return github.rest('GET /repos/{owner}/{repo}/pulls/{number}/merge-async/{uuid}', {
    owner,
    repo,
    number,
    uuid,
  })
}

interface QueueEntry {
  number: number
  head: string
  /** The commit that the queue built from this entry and all those ahead. */
  groupSha: string | null
}

/** The front of the merge queue, first in line first. A group never reaches past 100 entries. */
export async function readQueue(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
): Promise<QueueEntry[]> {
  type Entry = {
    position: number
    headCommit: { oid: string } | null
    pullRequest: { number: number; headRefOid: string } | null
  }
  type Answer = {
    repository: { pullRequest: { mergeQueue: { entries: Page<Entry> | null } | null } }
  }
  const { repository } = await github.graphql<Answer>(
    `query Queue($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) { pullRequest(number: $number) { mergeQueue {
        entries(first: 100) { nodes { position headCommit { oid } pullRequest { number headRefOid } } }
      } } }
    }`,
    { owner, repo, number },
  )
  return (repository.pullRequest.mergeQueue?.entries?.nodes ?? [])
    .sort((a, b) => a.position - b.position)
    .map(({ headCommit, pullRequest }) => ({
      number: pullRequest?.number ?? 0,
      head: pullRequest?.headRefOid ?? '',
      groupSha: headCommit?.oid ?? null,
    }))
}
