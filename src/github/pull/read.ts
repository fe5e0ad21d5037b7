/** Reads a pull request to the end of every list. The last request holds the labels, head and base. */
import type { CiEvidence } from '../../core/inputs/checks.ts'
import type { ChangedFile, Snapshot } from '../../core/inputs/snapshot.ts'
import { skipDirectiveIn } from '../../text/commit-message.ts'
import { digest } from '../../util/digest.ts'
import { HIDDEN_CI_FIELDS, parseCi, readCommitRollup } from '../ci/checks.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { Moved } from '../client/errors.ts'
import type { Page } from '../client/graphql.ts'
import type { Lookups } from '../client/lookups.ts'
import { withSmallerForm } from '../client/timeouts.ts'
import { type PolicyFile, policyFileOf } from '../repo/policy-file.ts'
import { type Fingerprint, fingerprintOf } from './fingerprint.ts'
import {
  LONG,
  LongList,
  OPEN_LISTS,
  type OutsiderFilter,
  readHiddenComments,
} from './long-lists.ts'
import { addPage, editOf, type Lists, parsePull } from './parse.ts'
import {
  LISTS,
  type ListName,
  MAX_COMMITS,
  QUERY,
  type RawAnswer,
  type RawPull,
  type RawReview,
  STACKLESS_QUERY,
} from './query.ts'

/** Two such reads and a merge fit in one invocation's requests. */
const MAX_PAGES = 15
const MAX_LABELS = 200
const NOUNS: Record<ListName, string> = {
  reviews: 'reviews',
  comments: 'comments',
  reviewThreads: 'review threads',
  timelineItems: 'label and branch events',
  checks: 'checks',
}

/** A deleted label's event has none, and a private fork or a team may be closed to the App. A comparison only saves requests. */
const HIDDEN_FIELDS = [
  ...HIDDEN_CI_FIELDS,
  'compare',
  'label',
  'headRef',
  'headRepository',
  'requestedReviewer',
]

type Cursors = Map<ListName, string | null>
type Seen = 'pull' | 'description' | 'overflow' | 'labels' | 'events' | 'posts' | 'threads'

/** A changed file, with what the guard needs and a snapshot does not keep. */
export interface PullFile extends ChangedFile {
  status: 'added' | 'removed' | 'modified' | 'renamed'
  deletions: number
  /** The page of GitHub's list that it is on, if the list was read page by page. */
  page?: number
}

const STATUSES: Record<string, PullFile['status']> = {
  ADDED: 'added',
  COPIED: 'added',
  DELETED: 'removed',
}

/** The part of a snapshot that GraphQL gives, and what it takes to look up or write the rest. */
export interface LivePull extends Pick<Snapshot, Seen> {
  repo: RepoName & { id: number; private: boolean }
  inOrganization: boolean
  policyFile: PolicyFile
  ci: CiEvidence
  nodeId: string
  /** GraphQL's id of each thread, by the id of its first comment. */
  threadNodeIds?: Record<number, string>
  /** GraphQL's id of each post that someone other than its author has edited, by the post's key. */
  postNodeIds?: Record<string, string>
  updatedAt: number
  fingerprint: Fingerprint
  /** Where the head branch lives. Null once a fork is deleted. */
  branch: (RepoName & { name: string }) | null
  /** The latest pull requests from that branch that closed unmerged. */
  closedBefore: { number: number; closedAt: number; head: string }[]
  baseTip: string
  /** The base as GitHub last compared it with the head. After a merge, that is from before it. */
  baseCommit: string
  /** The base's tip is known to have none of `commits`. GitHub goes on listing those that it takes up. */
  baseHasNone: boolean
  defaultBranch: string | null
  /** The open members of its native stack, from the bottom up. */
  stack: { number: number; head: string }[]
  /** Some rule of the base branch is unmet, which may hide that the branch is behind. */
  blocked: boolean
  /** The last 100. */
  commits: string[]
  /** A commit's message holds a directive such as "[skip ci]", or some messages were not read. */
  commitsMaySkipCi: boolean
  /** Null when only REST knows them all: it pages further, and names a renamed file's old path. */
  files: PullFile[] | null
  groupSha: string | null
}

/** `filterFor` is given the first answer. Without it, outsiders' entries count against the limits too. */
export async function readPull(
  github: GitHub,
  name: RepoName,
  number: number,
  filterFor?: (first: LivePull) => OutsiderFilter,
  { size = 100, checks = true, stacks = !github.isServer } = {},
): Promise<LivePull> {
  const ask = async (cursors: Cursors, first: boolean): Promise<RawAnswer> => {
    const variables: Record<string, unknown> = {
      owner: name.owner,
      repo: name.repo,
      number,
      pullRef: `refs/pull/${number}/head`,
      first,
      size,
    }
    for (const list of LISTS) {
      variables[list] = cursors.has(list)
      variables[`${list}After`] = cursors.get(list) ?? null
    }
    return github.graphql(stacks ? QUERY : STACKLESS_QUERY, variables, HIDDEN_FIELDS)
  }
  const wanted = LISTS.filter((list) => checks || list !== 'checks')
  const answer = await ask(new Map(wanted.map((list) => [list, null])), true)
  const first = answer.repository.pullRequest
  const branchless = checks && !first.headRef && !first.statusCheckRollup
  const rollupAfter = (cursor: string | null) =>
    readCommitRollup(github, name, first.headRefOid, cursor)
  if (branchless) first.statusCheckRollup = await rollupAfter(null)
  // A long list's first page is sifted below, and the sweep sees it whole.
  const { statusCheckRollup, reviewDecision } = first
  const threads = [...(first.reviewThreads?.nodes ?? [])]
  const askNext = async (cursors: Cursors): Promise<RawPull> => {
    const cursor = branchless && cursors.get('checks')
    const rollup = cursor && cursors.delete('checks') && (await rollupAfter(cursor))
    const next = (await ask(cursors, false)).repository.pullRequest
    if (rollup) next.statusCheckRollup = rollup
    threads.push(...(next.reviewThreads?.nodes ?? []))
    // `updatedAt` is not compared, since any outsider can move it.
    const fields = ['headRefOid', 'baseRefName', 'state', 'isDraft'] as const
    if (fields.some((field) => next[field] !== first[field])) throw new Moved()
    return next
  }

  const filter = filterFor?.(liveOf(answer, first, emptyLists(), null))
  const long = new Map<ListName, LongList>()
  for (const list of OPEN_LISTS) {
    const total = first[list]?.totalCount ?? 0
    if (filter && total > LONG) long.set(list, new LongList(list, total, filter))
  }
  const lists = emptyLists()
  const reviews: RawReview[] = []
  let last = first
  let overflow: string | null = null
  for (let pages = 1; ; pages++) {
    for (const list of OPEN_LISTS) {
      const [reader, page] = [long.get(list), last[list]]
      if (!reader || !page) continue
      Object.assign(last, { [list]: await (pages === 1 ? reader.begin(page) : reader.sift(page)) })
    }
    addPage(lists, last)
    reviews.push(...(last.reviews?.nodes ?? []))
    overflow = overflowOf(last, pages, long)
    const cursors = cursorsOf(last)
    const endsWithLabels =
      pages > 1 || (first.labels.totalCount <= 100 && !(branchless && first.state === 'OPEN'))
    if (overflow || (cursors.size === 0 && endsWithLabels)) break
    last = await askNext(cursors)
  }
  if (!overflow && filter && (await fillGaps(filter, long, reviews, lists)))
    last = await askNext(new Map())
  const reviewThreads = { nodes: threads.slice(0, 100) }
  const fingerprint = fingerprintOf({ statusCheckRollup, reviewThreads, reviewDecision })
  return { ...liveOf(answer, last, lists, overflow), fingerprint }
}

/** Reads what skipped entries and cut threads may hide. Gives whether that took a request. */
async function fillGaps(
  filter: OutsiderFilter,
  long: Map<ListName, LongList>,
  reviews: RawReview[],
  lists: Lists,
): Promise<boolean> {
  const startOver = (stale: LongList[]): void => {
    for (const list of stale) list.forget()
    if (stale[0]) throw new Moved()
  }
  startOver([...long.values()].filter((list) => list.missesEntries))
  const threads = long.get('reviewThreads')
  if (!threads?.skips && !lists.threads.some(({ truncated }) => truncated)) return false

  const { hidden, complete, asked } = await readHiddenComments(filter, reviews, lists)
  const listed = new Set<number | undefined>(lists.threads.map(({ id }) => id))
  // Someone who counts has written in a thread that lies behind the cursor.
  const sentAt = (id?: number): number =>
    lists.posts.find((post) => post.kind === 'review' && post.id === id)?.at ?? 0
  const joined = hidden.some(
    ({ thread, review }) => !listed.has(thread) && threads?.isOlderThan(sentAt(review)),
  )
  startOver(joined && threads ? [threads] : [])
  lists.posts.push(...hidden)
  if (complete) for (const thread of lists.threads) thread.truncated = false
  return asked
}

function emptyLists(): Lists {
  return { posts: [], threads: [], events: [], checks: [] }
}

export function liveOf(
  { repository }: RawAnswer,
  last: RawPull,
  { checks, ...lists }: Lists,
  overflow: string | null,
): LivePull {
  const raw = repository.pullRequest
  const [owner, repo] = raw.headRepository?.nameWithOwner.split('/') ?? []
  const ahead = raw.baseRef?.compare
  const labels = [...last.labels.nodes, ...(last.lastLabels?.nodes ?? [])]
  const files = raw.files?.nodes ?? []
  const whole =
    new Set(files.map(({ path }) => path)).size === files.length &&
    files.length === raw.changedFiles &&
    files.every((f) => f.changeType !== 'RENAMED')
  return {
    ...lists,
    inOrganization: repository.owner.__typename === 'Organization',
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
    fingerprint: fingerprintOf(raw),
    branch: owner && repo ? { owner, repo, name: raw.headRefName } : null,
    closedBefore: (raw.headRef?.associatedPullRequests.nodes ?? [])
      .filter((other) => other.baseRepository?.databaseId === repository.databaseId)
      .filter(({ number }) => number !== raw.number)
      .map(({ number, closedAt, headRefOid }) => ({
        number,
        closedAt: Date.parse(closedAt),
        head: headRefOid,
      })),
    blocked: raw.mergeStateStatus === 'BLOCKED',
    baseTip: raw.baseRef?.target?.oid ?? raw.baseRefOid,
    baseCommit: raw.baseRefOid,
    baseHasNone:
      ahead?.headTarget?.oid === raw.headRefOid &&
      ahead.aheadBy === raw.commits.nodes.length &&
      ahead.aheadBy === raw.commits.totalCount,
    defaultBranch: repository.defaultBranchRef?.name ?? null,
    stack: (raw.stack?.entries.nodes ?? []).flatMap(({ pullRequest: member }) =>
      member?.state === 'OPEN' ? { number: member.number, head: member.headRefOid } : [],
    ),
    commits: raw.commits.nodes.map(({ commit }) => commit.oid),
    commitsMaySkipCi:
      raw.commits.totalCount > raw.commits.nodes.length ||
      raw.commits.nodes.some(({ commit }) => skipDirectiveIn(commit.message)),
    files: whole
      ? files.map(({ path, additions, deletions, changeType }) => ({
          path,
          lines: additions + deletions,
          deletions,
          status: STATUSES[changeType] ?? 'modified',
        }))
      : null,
    groupSha: raw.mergeQueueEntry?.headCommit?.oid ?? null,
  }
}

function pageOf(raw: RawPull, list: ListName): Page<unknown> | undefined {
  return list === 'checks' ? raw.statusCheckRollup?.contexts : raw[list]
}

function cursorsOf(raw: RawPull): Cursors {
  const unfinished = LISTS.filter((list) => pageOf(raw, list)?.pageInfo.hasNextPage)
  return new Map(unfinished.map((list) => [list, pageOf(raw, list)?.pageInfo.endCursor ?? null]))
}

function overflowOf(raw: RawPull, pages: number, long: Map<ListName, LongList>): string | null {
  const tooMany = (most: number, noun: string): string =>
    `It has more than ${most} ${noun}, which is more than Clearhead reads.`
  if (raw.labels.totalCount > MAX_LABELS) return tooMany(MAX_LABELS, 'labels')
  // Only the first page has the commits. One that goes unread may be another pull request's held head.
  if (pages === 1 && raw.commits.totalCount > MAX_COMMITS) return tooMany(MAX_COMMITS, 'commits')
  const list = LISTS.find((name) => {
    const [page, reader] = [pageOf(raw, name), long.get(name)]
    if (reader) return reader.size > MAX_PAGES * 100
    return (
      page?.pageInfo.hasNextPage &&
      (pages === MAX_PAGES || (page.totalCount ?? 0) > MAX_PAGES * 100)
    )
  })
  return list ? tooMany(MAX_PAGES * 100, NOUNS[list]) : null
}

// GitHub ends a query after ten seconds, so a large pull request may need smaller pages.

/** A list of 300 entries, which is not yet a long list, still fits in one read's pages. */
const SIZES = { usual: 100, small: 25 }

/** Calls `read` with the size of a page, and again with a smaller one if GitHub gives up. */
export function withPageSize<T>(
  github: GitHub,
  lookups: Lookups,
  read: (size: number) => Promise<T>,
): Promise<T> {
  return withSmallerForm(github, lookups, (small) => read(small ? SIZES.small : SIZES.usual))
}

/** GitHub documents that this request starts the work on mergeability. It says nothing of GraphQL. */
export async function askForMergeability(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
): Promise<void> {
  await github.text('GET /repos/{owner}/{repo}/pulls/{number}', { owner, repo, number })
}
