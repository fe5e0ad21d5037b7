import { pullUrl } from '../shapes/pulls.ts'
import { canWrite, timestamp } from '../state/hub.ts'
import { labelNamed, labelNode, labelOfEvent } from '../state/labels.ts'
import type {
  PullState,
  Review,
  Text,
  Thread,
  ThreadComment,
  TimelineEvent,
} from '../state/types.ts'
import { commitNode } from './commits.ts'
import {
  actorNode,
  byId,
  connection,
  type Paging,
  textFields,
  userNode,
  type Viewer,
} from './nodes.ts'

const enumName = (type: string) => type.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase()

function groupByReview(comments: ThreadComment[]) {
  const groups = new Map<Review, ThreadComment[]>()
  for (const comment of comments) {
    groups.set(comment.review, [...(groups.get(comment.review) ?? []), comment])
  }
  return groups
}

/** The fields of a pull request that hold what people said and did. */
export function conversationFields(viewer: Viewer, pull: PullState) {
  const commit = (sha?: string) => () => commitNode(viewer, pull.repo, sha)
  const { ownDraftsListed, anonymousBotResolver } = pull.repo.quirks
  const drafts = () =>
    pull.reviews.flatMap(({ author, drafts }) => (author === viewer.account && drafts) || [])
  const threads = () => [
    ...pull.threads.filter(({ visibleAt }) => visibleAt <= viewer.hub.host.now()),
    ...(ownDraftsListed ? drafts() : []),
  ]
  const threadComments = () => pull.threads.flatMap((thread) => thread.comments)
  let byReview: Map<Review, ThreadComment[]> | undefined

  const commentNode = (comment: Text) => ({
    ...textFields(pull.repo, comment),
    __typename: 'IssueComment',
    id: `IC_${comment.id}`,
    url: `${pullUrl(pull)}#issuecomment-${comment.id}`,
  })

  const reviewNode = (review: Review): object => ({
    ...textFields(pull.repo, review),
    __typename: 'PullRequestReview',
    id: `PRR_${review.id}`,
    url: `${pullUrl(pull)}#pullrequestreview-${review.id}`,
    state: review.state,
    authorCanPushToRepository: canWrite(pull.repo, review.author),
    submittedAt: review.state === 'PENDING' ? null : timestamp(review.createdAt),
    commit: commit(review.commit),
    comments: (paging: Paging) => {
      byReview ??= groupByReview(threadComments())
      return connection(byReview.get(review) ?? [], paging, threadCommentNode, byId)
    },
  })

  const threadCommentNode = (comment: ThreadComment): object => ({
    ...textFields(pull.repo, comment),
    __typename: 'PullRequestReviewComment',
    id: `PRRC_${comment.id}`,
    url: `${pullUrl(pull)}#discussion_r${comment.id}`,
    path: comment.thread.path,
    state: comment.review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED',
    commit: commit(pull.head.sha),
    originalCommit: commit(comment.commit),
    pullRequestReview: () => reviewNode(comment.review),
    replyTo: () => {
      const [first] = comment.thread.comments
      return first && first !== comment ? threadCommentNode(first) : null
    },
  })

  const threadNode = (thread: Thread) => ({
    __typename: 'PullRequestReviewThread',
    id: `PRRT_${thread.id}`,
    path: thread.path,
    line: thread.comments[0]?.commit === pull.head.sha ? (thread.line ?? 1) : null,
    originalLine: thread.line ?? 1,
    isResolved: Boolean(thread.resolvedBy),
    isOutdated: thread.comments[0]?.commit !== pull.head.sha,
    resolvedBy: () =>
      anonymousBotResolver && thread.resolvedBy?.type === 'Bot'
        ? null
        : userNode(thread.resolvedBy),
    comments: (paging: Paging) => connection(thread.comments, paging, threadCommentNode, byId),
  })

  // One shape serves every type of event: the schema decides which fields can be asked for.
  const eventNode = (event: TimelineEvent) => ({
    __typename: event.type,
    id: `EV_${event.id}`,
    actor: () => actorNode(event.by),
    createdAt: timestamp(event.at),
    label: () => labelNode(labelOfEvent(pull.repo, event)),
    previousRefName: event.before,
    currentRefName: event.after,
    oldBase: event.before,
    newBase: event.after,
    beforeCommit: commit(event.before),
    afterCommit: commit(event.after),
    commit: commit(event.after),
    review: () => event.review && reviewNode(event.review),
    previousReviewState: event.previousState,
    dismissalMessage: null,
    reason: event.reason,
  })

  const fields = {
    labels: (paging: Paging) =>
      connection(pull.labels, paging, (name) => labelNode(labelNamed(pull.repo, name))),
    comments: (paging: Paging) => connection(pull.comments, paging, commentNode, byId),
    reviewThreads: (paging: Paging) => connection(threads(), paging, threadNode, byId),
    reviews: ({ states, ...paging }: Paging & { states?: string[] }) => {
      const wanted = pull.reviews.filter(({ state }) => !states || states.includes(state))
      return connection(wanted, paging, reviewNode, byId)
    },
    timelineItems: ({ itemTypes, ...paging }: Paging & { itemTypes?: string[] }) => {
      const wanted = pull.timeline.filter(({ type }) => itemTypes?.includes(enumName(type)) ?? true)
      // `totalCount` ignores `itemTypes`.
      const totalCount = pull.timeline.length + pull.comments.length + pull.reviews.length + 1
      return { ...connection(wanted, paging, eventNode, byId), totalCount }
    },
  }

  function postById(nodeId: string) {
    const [type, digits] = nodeId.split('_')
    const wanted = Number(digits)
    const find = <T extends { id: number }>(items: T[], node: (item: T) => object) => {
      const item = items.find(({ id }) => id === wanted)
      return item && node(item)
    }
    if (type === 'IC') return find(pull.comments, commentNode)
    if (type === 'PRR') return find(pull.reviews, reviewNode)
    if (type === 'PRRT') return find(threads(), threadNode)
    if (type === 'PRRC') return find(threadComments(), threadCommentNode)
  }

  return { fields, postById }
}
