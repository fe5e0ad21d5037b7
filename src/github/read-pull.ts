/** Reads a pull request to the end of every list. The last request holds the labels, head and base. */
import type { CiEvidence } from '../clearance/checks.ts'
import type { ChangedFile, Snapshot } from '../clearance/snapshot.ts'
import { digest } from '../digest.ts'
import { HIDDEN_CI_FIELDS, parseCi } from './checks.ts'
import type { GitHub, RepoName } from './client.ts'
import { Moved } from './errors.ts'
import { addPage, editOf, type Lists, parsePull } from './parse-pull.ts'
import { type PolicyFile, policyFileOf } from './policy-file.ts'
import {
  LISTS,
  type ListName,
  type Page,
  QUERY,
  type RawAnswer,
  type RawPull,
  SERVER_QUERY,
} from './pull-query.ts'

/** Two such reads and a merge fit in one invocation's requests. */
const MOST_PAGES = 15
const MOST_LABELS = 200
const NOUNS: Record<ListName, string> = {
  reviews: 'reviews',
  comments: 'comments',
  reviewThreads: 'review threads',
  timelineItems: 'label and branch events',
  checks: 'checks',
}

type Seen = 'pull' | 'description' | 'overflow' | 'labels' | 'events' | 'posts' | 'threads'

/** The part of a snapshot that GraphQL gives, and what it takes to look up or write the rest. */
export interface Live extends Pick<Snapshot, Seen> {
  repo: RepoName & { id: number; private: boolean }
  policyFile: PolicyFile
  ci: CiEvidence
  nodeId: string
  updatedAt: number
  /** Where the head branch lives. Null once a fork is deleted. */
  branch: (RepoName & { name: string }) | null
  baseTip: string
  /** The last 100. */
  commits: string[]
  /** Null when only REST knows them all: it pages further, and names a renamed file's old path. */
  files: ChangedFile[] | null
  groupSha: string | null
}

export async function readPull(github: GitHub, name: RepoName, number: number): Promise<Live> {
  const ask = async (cursors: Map<ListName, string | null>, first: boolean): Promise<RawAnswer> => {
    const variables: Record<string, unknown> = { owner: name.owner, repo: name.repo, number, first }
    for (const list of LISTS) {
      variables[list] = cursors.has(list)
      variables[`${list}After`] = cursors.get(list) ?? null
    }
    return github.graphql(github.isServer ? SERVER_QUERY : QUERY, variables, HIDDEN_CI_FIELDS)
  }

  const answer = await ask(new Map(LISTS.map((list) => [list, null])), true)
  const first = answer.repository.pullRequest
  const lists: Lists = { posts: [], threads: [], events: [], checks: [] }
  addPage(lists, first)

  let last = first
  let overflow = overflowOf(first, 1)
  for (let pages = 1; !overflow; pages++) {
    const cursors = cursorsOf(last)
    if (cursors.size === 0 && (last !== first || first.labels.totalCount <= 100)) break
    last = (await ask(cursors, false)).repository.pullRequest
    const fields = ['updatedAt', 'headRefOid', 'baseRefName', 'state', 'isDraft'] as const
    if (fields.some((field) => last[field] !== first[field])) throw new Moved()
    addPage(lists, last)
    overflow = overflowOf(last, pages + 1)
  }
  return liveOf(answer, last, lists, overflow)
}

export function liveOf(
  { repository }: RawAnswer,
  last: RawPull,
  { checks, ...lists }: Lists,
  overflow: string | null,
): Live {
  const raw = repository.pullRequest
  const [owner, repo] = raw.headRepository?.nameWithOwner.split('/') ?? []
  const labels = [...last.labels.nodes, ...(last.lastLabels?.nodes ?? [])]
  const files = raw.files?.nodes ?? []
  const whole = files.length === raw.changedFiles && files.every((f) => f.changeType !== 'RENAMED')
  return {
    ...lists,
    repo: {
      id: repository.databaseId,
      owner: repository.owner.login,
      repo: repository.name,
      private: repository.isPrivate,
    },
    policyFile: policyFileOf(repository),
    pull: parsePull(raw),
    description: { text: raw.body, digest: digest(raw.body).slice(0, 16), ...editOf(raw) },
    overflow,
    labels: [...new Set(labels.map((label) => label.name))],
    ci: parseCi(checks, raw.headRefOid),
    nodeId: raw.id,
    updatedAt: Date.parse(raw.updatedAt),
    branch: owner && repo ? { owner, repo, name: raw.headRefName } : null,
    baseTip: raw.baseRef?.target?.oid ?? raw.baseRefOid,
    commits: raw.commits.nodes.map(({ commit }) => commit.oid),
    files: whole ? files.map((f) => ({ path: f.path, lines: f.additions + f.deletions })) : null,
    groupSha: raw.mergeQueueEntry?.headCommit?.oid ?? null,
  }
}

function pageOf(raw: RawPull, list: ListName): Page<unknown> | undefined {
  return list === 'checks' ? raw.statusCheckRollup?.contexts : raw[list]
}

function cursorsOf(raw: RawPull): Map<ListName, string | null> {
  const unfinished = LISTS.filter((list) => pageOf(raw, list)?.pageInfo.hasNextPage)
  return new Map(unfinished.map((list) => [list, pageOf(raw, list)?.pageInfo.endCursor ?? null]))
}

function overflowOf(raw: RawPull, pages: number): string | null {
  const tooMany = (most: number, noun: string): string =>
    `It has more than ${most} ${noun}, which is more than Clearhead reads.`
  if (raw.labels.totalCount > MOST_LABELS) return tooMany(MOST_LABELS, 'labels')
  const list = LISTS.find((name) => {
    const page = pageOf(raw, name)
    return (
      page?.pageInfo.hasNextPage &&
      (pages === MOST_PAGES || (page.totalCount ?? 0) > MOST_PAGES * 100)
    )
  })
  return list ? tooMany(MOST_PAGES * 100, NOUNS[list]) : null
}
