import { recordCall } from '../actions/merge.ts'
import { dequeue, enqueue, entryOf } from '../actions/queue.ts'
import { openRevert } from '../actions/revert.ts'
import { setResolved } from '../actions/reviews.ts'
import { canSee, type Need, permit } from '../routes/context.ts'
import { findRepo, Refusal } from '../state/hub.ts'
import { conversationFields } from './conversation.ts'
import type { Viewer } from './nodes.ts'
import { entryNode, pullNode, repoNode } from './pulls.ts'

type Input<T> = { input: T }
type RevertInput = { pullRequestId: string; title?: string; body?: string; draft?: boolean }

const noSuchNode = (id: string) =>
  new Refusal(404, `Could not resolve to a node with the global id of '${id}'`)

export function root(viewer: Viewer) {
  const { hub, account } = viewer

  function pullById(id: string, need: Need) {
    const pull = hub.pulls.get(id)
    if (!pull || !canSee(viewer, pull.repo)) throw noSuchNode(id)
    permit(viewer, pull.repo, need)
    return pull
  }

  /** An error is returned, not thrown, so that in a list only the missing node becomes null. */
  function node({ id }: { id: string }) {
    if (hub.pulls.has(id)) return pullNode(viewer, pullById(id, 'pull_requests:read'))
    for (const pull of hub.pulls.values()) {
      const post = canSee(viewer, pull.repo) && conversationFields(viewer, pull).postById(id)
      if (post) return post
    }
    return noSuchNode(id)
  }

  return {
    node,
    nodes: ({ ids }: { ids: string[] }) => ids.map((id) => node({ id })),
    repository({ owner, name }: { owner: string; name: string }) {
      const repo = findRepo(hub, owner, name)
      if (repo && canSee(viewer, repo)) return repoNode(viewer, repo)
      throw new Refusal(404, `Could not resolve to a Repository with the name '${owner}/${name}'.`)
    },
    enqueuePullRequest({ input }: Input<{ pullRequestId: string; expectedHeadOid?: string }>) {
      const pull = pullById(input.pullRequestId, 'contents:write')
      const entry = recordCall(hub, pull, account, { via: 'enqueue', body: { ...input } }, () => {
        if (pull.stack) throw new Refusal(422, 'A stacked pull request needs the asynchronous API.')
        return enqueue(hub, pull, account, input.expectedHeadOid)
      })
      return { clientMutationId: null, mergeQueueEntry: entryNode(viewer, entry) }
    },
    dequeuePullRequest({ input }: Input<{ id: string }>) {
      const entry = entryOf(hub, pullById(input.id, 'contents:write'))
      if (!entry) throw new Refusal(422, 'Pull request is not in the merge queue')
      const mergeQueueEntry = entryNode(viewer, entry)
      dequeue(hub, entry, account)
      return { clientMutationId: null, mergeQueueEntry }
    },
    resolveReviewThread({ input: { threadId } }: Input<{ threadId: string }>) {
      for (const pull of hub.pulls.values()) {
        const thread = pull.threads.find(({ id }) => `PRRT_${id}` === threadId)
        if (!thread || !canSee(viewer, pull.repo)) continue
        // The author may resolve without write access. An App needs to write contents.
        if (viewer.installation || account !== pull.author)
          permit(viewer, pull.repo, 'contents:write')
        setResolved(hub, pull, thread, account, true)
        return { clientMutationId: null, thread: node({ id: threadId }) }
      }
      throw noSuchNode(threadId)
    },
    revertPullRequest({ input }: Input<RevertInput>) {
      const pull = pullById(input.pullRequestId, 'contents:write')
      return {
        clientMutationId: null,
        pullRequest: pullNode(viewer, pull),
        revertPullRequest: pullNode(viewer, openRevert(hub, pull, account, input)),
      }
    },
  }
}
