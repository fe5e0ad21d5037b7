/** Reads the full texts that a snapshot leaves out: findings, reviews and the output of checks. */
import type { Account } from '../../core/inputs/account.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { GitHubError } from '../client/errors.ts'
import { accountOf, PAGE, type Page, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'

export interface PostText {
  kind: 'review' | 'comment' | 'inline' | 'reply'
  author: Account
  /** Of a comment in a review thread. `id` is the thread's GraphQL id. */
  thread?: { id: string; line: number | null }
  /** Every version that GitHub still shows, oldest first. */
  versions: { by: Account; body: string }[]
}

interface Annotation {
  path: string
  line: number | null
  level: string
  message: string
}

export interface CheckText {
  /** Null for a commit status. */
  id: number | null
  name: string
  /** The account of the App that reported a check run, if GitHub says. */
  by: string | null
  /** In lower case; null until it has finished. */
  conclusion: string | null
  url: string | null
  summary: string
  annotations: Annotation[]
  totalAnnotations: number
  /** Of an Actions job: the first step that did not pass, if GitHub lists one. */
  step?: { name: string; endedAt: number | null }
}

export interface PullTexts {
  head: string
  open: boolean
  updatedAt: number
  /** Null if there are more threads than were read. */
  unresolved: number | null
  /** The reviews, and the comments that are not Clearhead's, with when each was written. */
  dated: { url: string; at: number }[]
  /** By `anchorOf` their address. */
  posts: Map<string, PostText>
  checks: CheckText[]
  /** The latest check run with any output from each App. A review bot may put its findings there. */
  reports: Map<string, CheckText>
}

export interface Wanted {
  urls: string[]
  checks: { id: number | null; name: string }[]
}

const MAX_PAGES = 5

/** The part of a post's address that names the post. It survives a rename of the repository. */
export function anchorOf(url: string): string {
  return url.slice(url.indexOf('#') + 1)
}

/** Reads one pull request's texts, and makes a further request only for what is wanted. */
export class TextReader {
  readonly #github: GitHub
  readonly #pull: RepoName & { number: number }
  readonly #repoId: number
  readonly #pages: RawTexts[] = []

  constructor(github: GitHub, repoId: number, pull: RepoName & { number: number }) {
    this.#github = github
    this.#repoId = repoId
    this.#pull = pull
  }

  /** The first page of each list, with no posts. */
  async begin(): Promise<PullTexts> {
    if (this.#pages.length === 0) await this.#readPage(LISTS.map((name) => [name, null]))
    const [first] = this.#pages as [RawTexts]
    const threads = first.reviewThreads
    return {
      head: first.headRefOid,
      open: first.state === 'OPEN',
      updatedAt: Date.parse(first.updatedAt),
      unresolved: threads?.pageInfo.hasNextPage
        ? null
        : (threads?.nodes.filter(({ isResolved }) => !isResolved).length ?? 0),
      dated: [...(first.reviews?.nodes ?? []), ...(first.comments?.nodes ?? [])]
        .filter(({ body }) => !body.startsWith('<!-- clearhead:'))
        .map(({ url, createdAt }) => ({ url, at: Date.parse(createdAt) })),
      posts: new Map(),
      checks: this.#checks(),
      reports: new Map(),
    }
  }

  async read(wanted: Wanted): Promise<PullTexts> {
    const begun = await this.begin()
    const anchors = new Set(wanted.urls.map(anchorOf))
    const found = () => this.#posts().filter(({ raw }) => anchors.has(anchorOf(raw.url)))
    const checks = () => this.#checks().filter((one) => wanted.checks.some((c) => isCheck(one, c)))
    while (this.#pages.length < MAX_PAGES) {
      const last = this.#pages.at(-1) as RawTexts
      const more = LISTS.flatMap((name): [ListName, string | null][] => {
        const page = name === 'checks' ? last.statusCheckRollup?.contexts : last[name]
        const lacking =
          name === 'checks' ? checks().length < wanted.checks.length : found().length < anchors.size
        return lacking && page?.pageInfo.hasNextPage ? [[name, page.pageInfo.endCursor]] : []
      })
      if (more.length === 0) break
      await this.#readPage(more)
    }

    const posts = found()
    const histories = await this.#readEdits(
      posts.flatMap(({ raw }) => (raw.lastEditedAt ? raw.id : [])),
    )
    const entries = posts.map(({ raw, ...place }): [string, PostText] => {
      const author = accountOf(raw.author)
      const latest = { by: raw.lastEditedAt ? accountOf(raw.editor) : author, body: raw.body }
      const versions = [...(histories.get(raw.id) ?? []), latest]
      return [anchorOf(raw.url), { ...place, author, versions }]
    })
    const reports = new Map(
      this.#checks().flatMap((one) => (one.by && one.summary ? [[one.by, one] as const] : [])),
    )
    return { ...begun, posts: new Map(entries), checks: checks(), reports }
  }

  async #readPage(lists: [ListName, string | null][]): Promise<void> {
    const variables: Record<string, unknown> = { ...this.#pull }
    for (const name of LISTS) variables[name] = false
    for (const [name, after] of lists)
      Object.assign(variables, { [name]: true, [`${name}After`]: after })
    // A fine-grained token may read pull requests and not their checks.
    const { repository } = await this.#github.graphql<{
      repository: { databaseId: number; pullRequest: RawTexts }
    }>(QUERY, variables, [{ field: 'statusCheckRollup', type: 'FORBIDDEN' }, 'steps'])
    if (repository.databaseId !== this.#repoId)
      throw new GitHubError('GraphQL', 404, 'that name now belongs to another repository')
    this.#pages.push(repository.pullRequest)
  }

  async #readEdits(all: string[]): Promise<Map<string, PostText['versions']>> {
    const ids = all.slice(0, 100)
    if (ids.length === 0) return new Map()
    const { nodes } = await this.#github.graphql<{ nodes: RawEdits[] }>(EDITS, { ids }, [
      { field: 'nodes', type: 'NOT_FOUND' },
    ])
    const versionsOf = (raw?: RawEdits): PostText['versions'] =>
      (raw?.userContentEdits?.nodes ?? [])
        .flatMap(({ diff, deletedAt, editor }) =>
          diff && !deletedAt ? { by: accountOf(editor), body: diff } : [],
        )
        .reverse()
    return new Map(ids.map((id, index) => [id, versionsOf(nodes[index])]))
  }

  #posts(): ({ raw: RawPost } & Pick<PostText, 'kind' | 'thread'>)[] {
    return this.#pages.flatMap(({ reviews, comments, reviewThreads }) => [
      ...(reviews?.nodes ?? []).map((raw) => ({ raw, kind: 'review' as const })),
      ...(comments?.nodes ?? []).map((raw) => ({ raw, kind: 'comment' as const })),
      ...(reviewThreads?.nodes ?? []).flatMap(({ id, line, originalLine, comments }) =>
        comments.nodes.map((raw, index) => ({
          raw,
          kind: index === 0 ? ('inline' as const) : ('reply' as const),
          // An outdated thread has no line in the current diff.
          thread: { id, line: line ?? originalLine },
        })),
      ),
    ])
  }

  #checks(): CheckText[] {
    return this.#pages
      .flatMap((page) => page.statusCheckRollup?.contexts.nodes ?? [])
      .flatMap((raw) => (raw ? checkText(raw) : []))
  }
}

export function isCheck(one: CheckText, { id, name }: Wanted['checks'][number]): boolean {
  return one.id === id && one.name === name
}

function checkText(raw: RawCheck): CheckText {
  if (raw.__typename === 'StatusContext') {
    const conclusion = /^(pending|expected)$/i.test(raw.state) ? null : raw.state.toLowerCase()
    const about = { id: null, name: raw.context, by: null, conclusion, url: raw.targetUrl }
    return { ...about, summary: raw.description ?? '', annotations: [], totalAnnotations: 0 }
  }
  const step = raw.steps?.nodes.find((one) =>
    /FAILURE|TIMED_OUT|CANCELLED/.test(one.conclusion ?? ''),
  )
  return {
    ...(step && { step: { name: step.name, endedAt: Date.parse(step.completedAt ?? '') || null } }),
    id: raw.databaseId,
    name: raw.name,
    by: raw.checkSuite.app && `${raw.checkSuite.app.slug}[bot]`,
    conclusion: raw.conclusion?.toLowerCase() ?? null,
    url: raw.detailsUrl || raw.permalink,
    summary: [raw.title, raw.summary, raw.text].filter(Boolean).join('\n\n'),
    annotations: (raw.annotations?.nodes ?? []).map((one) => ({
      path: one.path,
      line: one.location.start.line || null,
      level: one.annotationLevel?.toLowerCase() ?? 'failure',
      message: [one.title, one.message].filter(Boolean).join('\n'),
    })),
    totalAnnotations: raw.annotations?.totalCount ?? 0,
  }
}

// The queries behind a brief, and the shapes of their answers.

const LISTS = ['reviews', 'comments', 'reviewThreads', 'checks'] as const
type ListName = (typeof LISTS)[number]

const POST = `id url body createdAt lastEditedAt author ${WHO} editor ${WHO}`
const list = (name: ListName, fields: string): string =>
  `${name}(first: 100, after: $${name}After) @include(if: $${name}) { ${PAGE} nodes { ${fields} } }`

const QUERY = `query Brief($owner: String!, $repo: String!, $number: Int!,
  ${LISTS.map((name) => `$${name}: Boolean!, $${name}After: String`).join(', ')}) {
  repository(owner: $owner, name: $repo) { databaseId pullRequest(number: $number) {
    headRefOid state updatedAt
    ${list('reviews', POST)}
    ${list('comments', POST)}
    ${list('reviewThreads', `id isResolved line originalLine comments(first: 100) { nodes { ${POST} } }`)}
    statusCheckRollup @include(if: $checks) {
      contexts(first: 100, after: $checksAfter) { ${PAGE} nodes {
        __typename
        ... on CheckRun {
          databaseId name conclusion title summary text detailsUrl permalink checkSuite { app { slug } }
          steps(first: 100) { nodes { name conclusion completedAt } }
          annotations(first: 50) {
            totalCount nodes { path annotationLevel title message location { start { line } } }
          }
        }
        ... on StatusContext { context state description targetUrl }
      } }
    }
  } }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

// Despite its name, `diff` holds the whole text of a version.
const EDITS = `query BriefEdits($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Comment { userContentEdits(first: 100) { nodes { diff deletedAt editor ${WHO} } } }
} } ${WHO_FRAGMENT}`

interface RawPost {
  id: string
  url: string
  body: string
  createdAt: string
  lastEditedAt: string | null
  author: RawActor
  editor: RawActor
}

interface RawAnnotation {
  path: string
  annotationLevel: string | null
  title: string | null
  message: string
  location: { start: { line: number } }
}

type RawCheck =
  | ({
      __typename: 'CheckRun'
      databaseId: number
      name: string
      permalink: string
      checkSuite: { app: { slug: string } | null }
      steps: {
        nodes: { name: string; conclusion: string | null; completedAt: string | null }[]
      } | null
      annotations: { totalCount: number; nodes: RawAnnotation[] } | null
    } & Record<'conclusion' | 'title' | 'summary' | 'text' | 'detailsUrl', string | null>)
  | ({ __typename: 'StatusContext'; context: string; state: string } & Record<
      'description' | 'targetUrl',
      string | null
    >)

interface RawTexts {
  headRefOid: string
  state: string
  updatedAt: string
  reviews?: Page<RawPost>
  comments?: Page<RawPost>
  reviewThreads?: Page<{
    id: string
    isResolved: boolean
    line: number | null
    originalLine: number | null
    comments: { nodes: RawPost[] }
  }>
  statusCheckRollup?: { contexts: Page<RawCheck> } | null
}

type RawEdits = {
  userContentEdits: {
    nodes: { diff: string | null; deletedAt: string | null; editor: RawActor }[]
  } | null
} | null
