/**
 * Anyone can add comments, reviews and threads, so their number must not decide what a read costs.
 * In a long list, each outsider's entry is read once and then skipped: a bookmark holds the cursor
 * that was reached and the ids of everyone else's entries, which later reads fetch by id.
 */

import type { Account } from '../../core/inputs/account.ts'
import type { Post } from '../../core/inputs/snapshot.ts'
import { allFinished, chunks } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub } from '../client/client.ts'
import { accountOf, type Page, type RawActor, WHO_FRAGMENT } from '../client/graphql.ts'
import type { Lookups } from '../client/lookups.ts'
import { type Lists, threadPost } from './parse.ts'
import {
  ENTRY_FIELDS,
  type RawComment,
  type RawReview,
  type RawThread,
  type RawThreadComment,
  TEXT,
} from './query.ts'

export const OPEN_LISTS = ['reviews', 'comments', 'reviewThreads'] as const
type OpenList = (typeof OPEN_LISTS)[number]
type Entry = RawReview | RawComment | RawThread

/** A list is long from this many entries on. */
export const LONG = 300
const TYPES: Record<OpenList, string> = {
  reviews: 'PullRequestReview',
  comments: 'IssueComment',
  reviewThreads: 'PullRequestReviewThread',
}

export interface OutsiderFilter {
  github: GitHub
  lookups: Lookups
  /** Gives the ids of those accounts that are outsiders. */
  outsidersAmong: (accounts: Account[]) => Promise<Set<number>>
}

interface Bookmark {
  after: string | null
  kept: string[]
  skipped: number
  /** The list's length, and the time, when it was last read from its start. */
  total: number
  at: number
}

export class LongList {
  /** How many entries have been found that are no outsider's. */
  size = 0
  readonly #name: OpenList
  readonly #filter: OutsiderFilter
  readonly #total: number
  readonly #mark: Bookmark
  #tail = 0

  constructor(name: OpenList, total: number, filter: OutsiderFilter) {
    this.#name = name
    this.#filter = filter
    this.#total = total
    const stored = filter.lookups.recall<Bookmark | null>(this.#key, 7 * DAY)
    const at = filter.github.connection.now()
    this.#mark = structuredClone(stored) ?? { after: null, kept: [], skipped: 0, total, at }
  }

  get #key(): string {
    return `bookmark:${this.#name}`
  }

  get skips(): boolean {
    return this.#mark.skipped > 0
  }

  /** Takes the list's first page. With a bookmark, it stands for everything before the cursor. */
  async begin(first: Page<Entry>): Promise<Page<Entry>> {
    const { after, kept } = this.#mark
    if (!after) return this.sift(first)
    const fields = `... on ${TYPES[this.#name]} { ${ENTRY_FIELDS[this.#name]} }`
    const nodes = await readNodes<Entry>(this.#filter.github, kept, fields)
    this.size = nodes.length
    return { nodes, pageInfo: { hasNextPage: true, endCursor: after } }
  }

  /** The last page is left whole, and is read again next time. */
  async sift(page: Page<Entry>): Promise<Page<Entry>> {
    const outsiders = await this.#filter.outsidersAmong(page.nodes.flatMap(writersOf))
    const kept = page.nodes.filter(
      (entry) => isCut(entry) || writersOf(entry).some(({ id }) => !outsiders.has(id)),
    )
    this.size += kept.length
    if (!page.pageInfo.hasNextPage) {
      this.#tail = page.nodes.length
      return page
    }
    const mark = this.#mark
    mark.after = page.pageInfo.endCursor
    mark.kept.push(...kept.map(({ id }) => id))
    mark.skipped += page.nodes.length - kept.length
    // Until it saves a page, paging is cheaper than a bookmark.
    if (mark.skipped >= 100) this.#filter.lookups.remember(this.#key, structuredClone(mark))
    return { ...page, nodes: kept }
  }

  /** A review that was drafted long ago appears, with its threads, behind the cursor. */
  get missesEntries(): boolean {
    const { kept, skipped, total } = this.#mark
    return total !== this.#total && kept.length + skipped + this.#tail < this.#total
  }

  /** Whether the list was last read from its start before this time. */
  isOlderThan(at: number): boolean {
    return this.#mark.at < at + 1000
  }

  /** The next read starts from the beginning. */
  forget(): void {
    this.#filter.lookups.remember(this.#key, null)
  }
}

function isCut(entry: Entry): boolean {
  return 'isResolved' in entry && entry.comments.pageInfo.hasNextPage
}

function writersOf(entry: Entry): Account[] {
  const texts = 'isResolved' in entry ? entry.comments.nodes : [entry]
  const actors = texts.flatMap(({ author, editor }): RawActor[] =>
    editor ? [author, editor] : [author],
  )
  return actors.map(accountOf)
}

/** One that was deleted is left out. */
export async function readNodes<T>(github: GitHub, ids: string[], fields: string): Promise<T[]> {
  const query = `query Entries($ids: [ID!]!) { byId: nodes(ids: $ids) { ${fields} } } ${WHO_FRAGMENT}`
  const answers = await allFinished(
    chunks(ids, 100).map((some) =>
      github.graphql<{ byId: (T | null)[] }>(query, { ids: some }, [
        { field: 'byId', type: 'NOT_FOUND' },
      ]),
    ),
  )
  return answers.flatMap(({ byId }) => byId.filter((node) => node !== null))
}

type Reply = RawThreadComment & { path: string; replyTo: { fullDatabaseId: string } | null }

/**
 * The comments that cut or skipped threads hide. Each comment belongs to a review that counts its
 * comments, so only reviews whose count is not met are read. `complete` is false if one has too many.
 */
export async function readHiddenComments(
  { github, outsidersAmong }: OutsiderFilter,
  reviews: RawReview[],
  { posts }: Lists,
): Promise<{ hidden: Post[]; complete: boolean; asked: boolean }> {
  const seen = new Map<number | undefined, number>()
  for (const { review } of posts) seen.set(review, (seen.get(review) ?? 0) + 1)
  const short = reviews.filter(
    ({ submittedAt, fullDatabaseId, comments }) =>
      submittedAt && comments.totalCount > (seen.get(Number(fullDatabaseId)) ?? 0),
  )
  const outsiders = await outsidersAmong(short.flatMap(writersOf))
  const ids = short.flatMap(({ id, author }) => (outsiders.has(accountOf(author).id) ? [] : id))
  const fields = `... on PullRequestReview { comments(first: 100) { totalCount nodes {
    ${TEXT} createdAt originalCommit { oid } pullRequestReview { fullDatabaseId } path replyTo { fullDatabaseId }
  } } }`
  const read = await readNodes<{ comments: { totalCount: number; nodes: Reply[] } }>(
    github,
    ids,
    fields,
  )
  const known = new Set(posts.flatMap(({ id, thread }) => (thread ? id : [])))
  const hidden = read
    .flatMap(({ comments }) => comments.nodes)
    .filter(({ fullDatabaseId }) => !known.has(Number(fullDatabaseId)))
    .map((one) => threadPost(one, Number((one.replyTo ?? one).fullDatabaseId), one.path))
  const complete = read.every(({ comments }) => comments.totalCount <= comments.nodes.length)
  return { hidden, complete, asked: ids.length > 0 }
}
