/** The queries behind a brief, and the shapes of their answers. */
import { PAGE, type Page, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'

export const LISTS = ['reviews', 'comments', 'reviewThreads', 'checks'] as const
export type ListName = (typeof LISTS)[number]

const POST = `id url body createdAt lastEditedAt author ${WHO} editor ${WHO}`
const list = (name: ListName, fields: string): string =>
  `${name}(first: 100, after: $${name}After) @include(if: $${name}) { ${PAGE} nodes { ${fields} } }`

export const QUERY = `query Brief($owner: String!, $repo: String!, $number: Int!,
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
export const EDITS = `query BriefEdits($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Comment { userContentEdits(first: 100) { nodes { diff deletedAt editor ${WHO} } } }
} } ${WHO_FRAGMENT}`

export interface RawPost {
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

export type RawCheck =
  | ({
      __typename: 'CheckRun'
      databaseId: number
      name: string
      permalink: string
      checkSuite: { app: { slug: string } | null }
      annotations: { totalCount: number; nodes: RawAnnotation[] } | null
    } & Record<'conclusion' | 'title' | 'summary' | 'text' | 'detailsUrl', string | null>)
  | ({ __typename: 'StatusContext'; context: string; state: string } & Record<
      'description' | 'targetUrl',
      string | null
    >)

export interface RawTexts {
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

export type RawEdits = {
  userContentEdits: {
    nodes: { diff: string | null; deletedAt: string | null; editor: RawActor }[]
  } | null
} | null
