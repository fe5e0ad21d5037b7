/** The one query behind a snapshot, and the shape of its answer. Long lists page side by side. */

import { checkFields, type RawCi } from '../ci/checks.ts'
import { type Oid, PAGE, type Page, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'
import { policyFields, type RawPolicy } from '../repo/policy-query.ts'

export const LISTS = ['reviews', 'comments', 'reviewThreads', 'timelineItems', 'checks'] as const
export type ListName = (typeof LISTS)[number]

/** The query lists the newest commits. Further requests read the rest, up to a limit. */
export const LISTED_COMMITS = 100
export const MAX_COMMITS = 1100

export const TEXT = `fullDatabaseId url body lastEditedAt author ${WHO} editor ${WHO}`
const EVENT = `createdAt actor ${WHO}`
const LABEL = `${EVENT} label { id name }`

/** The fields of each entry in the lists that anyone can add to. */
export const ENTRY_FIELDS = {
  reviews: `id ${TEXT} state submittedAt commit { oid } comments(first: 1) { totalCount }`,
  comments: `id ${TEXT} createdAt`,
  reviewThreads: `id isResolved path resolvedBy { login databaseId } comments(first: 100) {
    ${PAGE} nodes { id ${TEXT} state createdAt originalCommit { oid } pullRequestReview { fullDatabaseId } }
  }`,
}
const paged = (list: ListName): string => `first: 100, after: $${list}After`

function query(stacks: boolean): string {
  const variables = LISTS.map((list) => `$${list}: Boolean!, $${list}After: String`).join(', ')
  const entries = (['reviews', 'comments', 'reviewThreads'] as const).map(
    (list) =>
      `${list}(first: $size, after: $${list}After) @include(if: $${list}) { totalCount ${PAGE} nodes { ${ENTRY_FIELDS[list]} } }`,
  )
  const stack = `stackEntry { position }
    stack {
      baseRefName entries(first: 100) { ${PAGE} nodes { position pullRequest { number state headRefOid } } }
    }`
  return `
query Snapshot($owner: String!, $repo: String!, $number: Int!, $pullRef: String!, $first: Boolean!, $size: Int = 100, ${variables}) {
  repository(owner: $owner, name: $repo) {
    databaseId name owner { __typename login } isPrivate
    ... @include(if: $first) { defaultBranchRef { name } ${policyFields('HEAD')} }
    pullRequest(number: $number) {
      state isDraft updatedAt headRefOid baseRefName
      labels(first: 100) { totalCount nodes { name } }
      lastLabels: labels(last: 100) @skip(if: $first) { nodes { name } }
      ... @include(if: $first) {
        id number url title body createdAt lastEditedAt author ${WHO} editor ${WHO}
        closedAt isCrossRepository headRef {
          associatedPullRequests(states: CLOSED, first: 20, orderBy: { field: UPDATED_AT, direction: DESC }) {
            nodes { number closedAt headRefOid baseRepository { databaseId } }
          }
        }
        headRefName headRepository { nameWithOwner } baseRefOid
        baseRef { target { oid } compare(headRef: $pullRef) { aheadBy headTarget { oid } } }
        additions deletions changedFiles mergeable mergeStateStatus reviewDecision
        reviewRequests(first: 20) {
          nodes { requestedReviewer { ... on User { login } ... on Team { combinedSlug } } }
        }
        mergedAt mergedBy ${WHO} mergeCommit { oid }
        isMergeQueueEnabled mergeQueueEntry { headCommit { oid } }
        ${stacks ? stack : ''}
        files(first: 100) { nodes { path additions deletions changeType } }
        commits(last: ${LISTED_COMMITS}) { totalCount nodes { commit { oid message } } }
        tip: commits(last: 1) {
          nodes { commit { author { user { login databaseId } } committer { user { login databaseId } } } }
        }
      }
      ${entries.join(' ')}
      timelineItems(${paged('timelineItems')}, itemTypes: [
        LABELED_EVENT, UNLABELED_EVENT, READY_FOR_REVIEW_EVENT, REOPENED_EVENT, MERGED_EVENT,
        BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, HEAD_REF_FORCE_PUSHED_EVENT,
        BASE_REF_FORCE_PUSHED_EVENT, REVIEW_DISMISSED_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT,
        CONVERT_TO_DRAFT_EVENT
      ]) @include(if: $timelineItems) {
        ${PAGE}
        nodes {
          __typename
          ... on LabeledEvent { ${LABEL} }
          ... on UnlabeledEvent { ${LABEL} }
          ... on ReadyForReviewEvent { ${EVENT} }
          ... on ConvertToDraftEvent { ${EVENT} }
          ... on ReopenedEvent { ${EVENT} }
          ... on MergedEvent { ${EVENT} }
          ... on RemovedFromMergeQueueEvent { ${EVENT} }
          ... on BaseRefChangedEvent { ${EVENT} previousRefName currentRefName }
          ... on AutomaticBaseChangeSucceededEvent { ${EVENT} oldBase newBase }
          ... on BaseRefForcePushedEvent { ${EVENT} beforeCommit { oid } }
          ... on HeadRefForcePushedEvent { ${EVENT} beforeCommit { oid } afterCommit { oid } }
          ... on ReviewDismissedEvent { ${EVENT} previousReviewState review { fullDatabaseId } }
        }
      }
      ${checkFields(paged('checks'))}
    }
  }
}
${WHO_FRAGMENT}
`.replace(/\s+/g, ' ')
}

export const QUERY = query(true)
/** A host that has no native stacks rejects a query that asks about them. */
export const STACKLESS_QUERY = query(false)

type Id = { fullDatabaseId: string } | null

export interface RawText {
  fullDatabaseId: string
  url: string
  body: string
  lastEditedAt: string | null
  author: RawActor
  editor: RawActor
}

export interface RawComment extends RawText {
  id: string
  createdAt: string
}

export interface RawThreadComment extends RawText {
  id?: string
  state?: 'PENDING' | 'SUBMITTED'
  createdAt: string
  originalCommit: Oid
  pullRequestReview: Id
}

export interface RawReview extends RawText {
  id: string
  state: string
  submittedAt: string | null
  commit: Oid
  comments: { totalCount: number }
}

export interface RawThread {
  id: string
  isResolved: boolean
  path: string
  resolvedBy: RawActor
  comments: Page<RawThreadComment>
}

export type RawEvent = { createdAt: string; actor: RawActor } & (
  | { __typename: 'LabeledEvent' | 'UnlabeledEvent'; label: { id: string; name: string } }
  | {
      __typename:
        | 'ReadyForReviewEvent'
        | 'ConvertToDraftEvent'
        | 'ReopenedEvent'
        | 'MergedEvent'
        | 'RemovedFromMergeQueueEvent'
    }
  | { __typename: 'BaseRefForcePushedEvent'; beforeCommit: Oid }
  | { __typename: 'BaseRefChangedEvent'; previousRefName: string; currentRefName: string }
  | { __typename: 'AutomaticBaseChangeSucceededEvent'; oldBase: string; newBase: string }
  | { __typename: 'HeadRefForcePushedEvent'; beforeCommit: Oid; afterCommit: Oid }
  | { __typename: 'ReviewDismissedEvent'; previousReviewState: string; review: Id }
)

export interface RawPull extends RawCi {
  id: string
  number: number
  url: string
  title: string
  body: string
  state: 'OPEN' | 'CLOSED' | 'MERGED'
  isDraft: boolean
  author: RawActor
  editor: RawActor
  createdAt: string
  updatedAt: string
  lastEditedAt: string | null
  headRefOid: string
  closedAt: string | null
  isCrossRepository: boolean
  headRef: {
    associatedPullRequests: {
      nodes: {
        number: number
        closedAt: string
        headRefOid: string
        baseRepository: { databaseId: number } | null
      }[]
    }
  } | null
  headRefName: string
  headRepository: { nameWithOwner: string } | null
  baseRefName: string
  baseRefOid: string
  baseRef: { target: Oid; compare: { aheadBy: number; headTarget: Oid } | null } | null
  additions: number
  deletions: number
  changedFiles: number
  mergeable: string
  mergeStateStatus: string
  reviewDecision: string | null
  reviewRequests: {
    nodes: { requestedReviewer: { login?: string; combinedSlug?: string } | null }[]
  } | null
  mergedAt: string | null
  mergedBy: RawActor
  mergeCommit: Oid
  isMergeQueueEnabled: boolean
  mergeQueueEntry: { headCommit: Oid } | null
  stackEntry?: { position: number } | null
  stack?: {
    baseRefName: string
    entries: Page<{
      position: number
      pullRequest: { number: number; state: string; headRefOid: string } | null
    }>
  } | null
  labels: { totalCount: number; nodes: { name: string }[] }
  lastLabels?: { nodes: { name: string }[] }
  files: {
    nodes: { path: string; additions: number; deletions: number; changeType: string }[]
  } | null
  commits: { totalCount: number; nodes: { commit: { oid: string; message: string } }[] }
  tip: { nodes: { commit: Record<'author' | 'committer', { user: RawActor } | null> }[] }
  reviews?: Page<RawReview>
  comments?: Page<RawComment>
  reviewThreads?: Page<RawThread>
  timelineItems?: Page<RawEvent | null>
}

export interface RawAnswer {
  repository: RawPolicy & {
    databaseId: number
    name: string
    owner: { __typename: string; login: string }
    isPrivate: boolean
    defaultBranchRef?: { name: string } | null
    pullRequest: RawPull
  }
}
