/** Turns the snapshot query's answer into Clearhead's own terms. */

import { worthKeeping } from '../../core/inputs/facts.ts'
import { isOwnText } from '../../core/inputs/records.ts'
import {
  type Post,
  type Pull,
  postKey,
  type ReviewState,
  type Snapshot,
  type TimelineEvent,
} from '../../core/inputs/snapshot.ts'
import type { RawCi } from '../ci/checks.ts'
import { accountOf } from '../client/graphql.ts'
import { readPost } from './posts.ts'
import type { RawEvent, RawPull, RawText, RawThreadComment } from './query.ts'

export type Lists = Pick<Snapshot, 'posts' | 'threads' | 'events'> & {
  checks: RawCi[]
  threadNodeIds?: Record<number, string>
  postNodeIds?: Record<string, string>
}

export function editOf(raw: Pick<RawText, 'lastEditedAt' | 'editor'>): Pick<Post, 'edited'> {
  if (!raw.lastEditedAt) return {}
  return { edited: { at: Date.parse(raw.lastEditedAt), by: accountOf(raw.editor) } }
}

export function parsePull(raw: RawPull): Pull {
  const tip = raw.tip.nodes[0]?.commit
  const rules = { REVIEW_REQUIRED: 'unmet', CHANGES_REQUESTED: 'changes_requested' } as const
  const requested = (raw.reviewRequests?.nodes ?? []).flatMap(({ requestedReviewer: who }) =>
    who?.combinedSlug ? `@${who.combinedSlug.toLowerCase()}` : (who?.login?.toLowerCase() ?? []),
  )
  return {
    number: raw.number,
    title: raw.title,
    url: raw.url,
    state: ({ OPEN: 'open', CLOSED: 'closed', MERGED: 'merged' } as const)[raw.state],
    draft: raw.isDraft,
    author: accountOf(raw.author),
    createdAt: Date.parse(raw.createdAt),
    ...(raw.state === 'CLOSED' && { closedAt: Date.parse(raw.closedAt ?? raw.updatedAt) }),
    fork: raw.isCrossRepository,
    head: raw.headRefOid,
    base: raw.baseRefName,
    lines: raw.additions + raw.deletions,
    changedFiles: raw.changedFiles,
    mergeable: mergeability(raw),
    reviewRules: rules[raw.reviewDecision as keyof typeof rules] ?? 'met',
    ...(requested.length > 0 && { requested }),
    committers: [tip?.author?.user, tip?.committer?.user].flatMap((user) =>
      user ? accountOf(user) : [],
    ),
    queue: raw.mergeQueueEntry ? 'entered' : raw.isMergeQueueEnabled ? 'required' : 'none',
    below: openBelow(raw),
    ...(raw.stack && { trunk: raw.stack.baseRefName }),
    merged: raw.mergedAt
      ? {
          at: Date.parse(raw.mergedAt),
          by: accountOf(raw.mergedBy),
          sha: raw.mergeCommit?.oid ?? null,
        }
      : null,
  }
}

/** `BLOCKED` is ignored: our own pending check causes it. */
function mergeability({ mergeable, mergeStateStatus }: RawPull): Pull['mergeable'] {
  if (mergeable === 'CONFLICTING' || mergeStateStatus === 'DIRTY') return 'conflict'
  if (mergeable !== 'MERGEABLE' || mergeStateStatus === 'UNKNOWN') return 'unknown'
  return mergeStateStatus === 'BEHIND' ? 'behind' : 'yes'
}

function openBelow({ stack, stackEntry }: RawPull): Pull['below'] {
  if (!stack && !stackEntry) return null
  if (!stack || !stackEntry || stack.entries.pageInfo.hasNextPage) return 'unknown'
  const below = stack.entries.nodes.filter((entry) => entry.position < stackEntry.position)
  if (below.some((entry) => !entry.pullRequest)) return 'unknown'
  return below.flatMap(({ pullRequest }) =>
    pullRequest?.state === 'OPEN' ? pullRequest.number : [],
  )
}

/** Adds one answer's share of each list. */
export function addPage(lists: Lists, raw: RawPull): void {
  const add = (post: Post, nodeId: string | undefined): void => {
    lists.posts.push(post)
    if (nodeId && !isOwnText(post))
      lists.postNodeIds = { ...lists.postNodeIds, [postKey(post)]: nodeId }
  }
  for (const review of raw.reviews?.nodes ?? []) {
    if (!review.submittedAt || review.state === 'PENDING') continue
    const own = {
      state: review.state.toLowerCase() as ReviewState,
      commit: review.commit?.oid,
      comments: review.comments.totalCount,
    }
    const shared = common(review, review.submittedAt)
    add(readPost({ kind: 'review', ...shared, ...own }, review.body), review.id)
  }
  for (const comment of raw.comments?.nodes ?? []) {
    const post = readPost({ kind: 'comment', ...common(comment, comment.createdAt) }, comment.body)
    const unrecognised = post.reading.type === 'none' && post.reading.unrecognised
    // An edited comment stays, since the ledger may hold what it said before.
    if (worthKeeping(post) || unrecognised || post.notice || post.edited) add(post, comment.id)
  }
  for (const { id, comments, isResolved, resolvedBy, path } of raw.reviewThreads?.nodes ?? []) {
    // Whoever reads with their own token may be shown the review that they are still writing.
    const submitted = comments.nodes.filter(({ state }) => state !== 'PENDING')
    const thread = Number(submitted[0]?.fullDatabaseId)
    if (!thread) continue
    lists.threadNodeIds ??= {}
    lists.threadNodeIds[thread] = id
    lists.threads.push({
      id: thread,
      resolved: isResolved,
      resolvedBy: resolvedBy && accountOf(resolvedBy),
      truncated: comments.pageInfo.hasNextPage,
    })
    for (const comment of submitted) add(threadPost(comment, thread, path), comment.id)
  }
  // The event of a label that was deleted may be null.
  lists.events.push(...(raw.timelineItems?.nodes ?? []).flatMap((e) => (e ? parseEvent(e) : [])))
  lists.checks.push(raw)
}

export function threadPost(comment: RawThreadComment, thread: number, path: string): Post {
  const shared = common(comment, comment.createdAt)
  const own = {
    kind: shared.id === thread ? 'inline' : 'reply',
    commit: comment.originalCommit?.oid,
    review: Number(comment.pullRequestReview?.fullDatabaseId) || undefined,
  } as const
  return readPost(Object.assign(own, shared, { thread, path }), comment.body)
}

function common(text: RawText, at: string): Pick<Post, 'id' | 'author' | 'at' | 'url' | 'edited'> {
  const { fullDatabaseId, author, url } = text
  return {
    id: Number(fullDatabaseId),
    author: accountOf(author),
    at: Date.parse(at),
    url,
    ...editOf(text),
  }
}

export function parseEvent(raw: RawEvent): TimelineEvent {
  const base = { at: Date.parse(raw.createdAt), by: accountOf(raw.actor) }
  switch (raw.__typename) {
    case 'LabeledEvent':
      return { ...base, kind: 'labeled', label: raw.label.name, labelId: raw.label.id }
    case 'UnlabeledEvent':
      return { ...base, kind: 'unlabeled', label: raw.label.name, labelId: raw.label.id }
    case 'ReadyForReviewEvent':
      return { ...base, kind: 'ready' }
    case 'ConvertToDraftEvent':
      return { ...base, kind: 'drafted' }
    case 'ReopenedEvent':
      return { ...base, kind: 'reopened' }
    case 'MergedEvent':
      return { ...base, kind: 'merged' }
    case 'RemovedFromMergeQueueEvent':
      return { ...base, kind: 'dequeued' }
    case 'BaseRefChangedEvent':
      return { ...base, kind: 'retargeted', from: raw.previousRefName, to: raw.currentRefName }
    case 'AutomaticBaseChangeSucceededEvent':
      return { ...base, kind: 'retargeted', from: raw.oldBase, to: raw.newBase, automatic: true }
    case 'BaseRefForcePushedEvent':
      return { ...base, kind: 'base-rewritten', before: raw.beforeCommit?.oid }
    case 'HeadRefForcePushedEvent': {
      const [before, after] = [raw.beforeCommit?.oid ?? null, raw.afterCommit?.oid ?? null]
      return { ...base, kind: 'force-pushed', before, after }
    }
    case 'ReviewDismissedEvent': {
      const was = raw.previousReviewState.toLowerCase() as ReviewState
      return { ...base, kind: 'dismissed', review: Number(raw.review?.fullDatabaseId ?? 0), was }
    }
  }
}
