import {
  checkMergeable,
  checkRules,
  isMethod,
  land,
  type MergeRequest,
  markMerged,
  mergeStack,
  recordCall,
} from '../actions/merge.ts'
import { enqueue, entryOf } from '../actions/queue.ts'
import { later } from '../actions/transact.ts'
import type { Call } from '../state/faults.ts'
import { found, nextId, Refusal } from '../state/hub.ts'
import { queueRule } from '../state/rules.ts'
import type { Account, Hub, PullState } from '../state/types.ts'
import { pullOf, R, reply, router } from './context.ts'

const QUEUED = { status: 'enqueued', details: { message: 'Pull request is in the merge queue.' } }

const merged = (pull: PullState) => ({
  status: 'merged',
  details: { message: 'Pull request was merged.', sha: pull.merged?.commit },
})

const failed = (message: string) => ({ status: 'failed', details: { message } })

function requestOf(body: Call['body'], by: Account, via: MergeRequest['via']): MergeRequest {
  const { merge_method: method = 'merge' } = body
  if (!isMethod(method)) throw new Refusal(422, 'Invalid request.\n\nmerge_method is not valid.')
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined)
  const [sha, title, message] = [body.sha, body.commit_title, body.commit_message].map(text)
  return { by, via, method, sha, title, message }
}

function finish(hub: Hub, pull: PullState, request: MergeRequest, body: Call['body']) {
  const { merge_action: action = 'default' } = body
  try {
    if (action === 'merge_queue' || (action === 'default' && queueRule(pull))) {
      if (body.merge_method || body.commit_title || body.commit_message) {
        return failed('Custom merge params are not supported when merging via a merge queue')
      }
      if (pull.repo.quirks.queueRefusesApps && request.by.type === 'Bot')
        return failed('Enqueuer is not authorized to merge')
      enqueue(hub, pull, request.by, request.sha)
      return QUEUED
    }
    mergeStack(hub, pull, request)
    return merged(pull)
  } catch (error) {
    if (error instanceof Refusal) return failed(error.message)
    throw error
  }
}

function finishSlowMerge(hub: Hub, pull: PullState, request: MergeRequest) {
  pull.merging = false
  if (pull.state === 'open' && pull.head.sha === request.sha)
    markMerged(hub, pull, land(hub, pull, request))
}

function startMerge(hub: Hub, pull: PullState, by: Account, body: Call['body']): [object, number] {
  const request = requestOf(body, by, 'merge-async')
  if (pull.merged) return [merged(pull), 200]
  if (entryOf(hub, pull)) return [QUEUED, 200]
  if (pull.state !== 'open' || pull.draft)
    return [failed('Pull request is closed or a draft.'), 400]
  const earlier = [...pull.asyncMerges.values()].find(({ status }) => status === 'pending')
  if (earlier) return [earlier, 409]

  const details = {
    message: 'Merge request enqueued.',
    uuid: `11111111-0000-4000-8000-${String(nextId(hub)).padStart(12, '0')}`,
    merge_method: request.method,
    merge_action: body.merge_action ?? 'default',
    expected_head_sha: request.sha ?? pull.head.sha,
  }
  const pending = { status: 'pending', details }
  pull.asyncMerges.set(details.uuid, pending)
  later(hub, pull.repo.quirks.asyncMs, () => {
    const pinned = { ...request, sha: details.expected_head_sha }
    pull.asyncMerges.set(details.uuid, finish(hub, pull, pinned, body))
  })
  return [pending, 202]
}

export const merges = router()
  .put(`${R}/pulls/:number/merge`, (c) => {
    const { hub, repo, pull, by, body } = pullOf(c, 'contents:write')
    return recordCall(hub, pull, by, { via: 'merge', body }, () => {
      const request = requestOf(body, by, 'merge')
      checkMergeable(pull, request.sha)
      if (pull.stack) throw new Refusal(405, 'Merging stacked pull requests is not supported here.')
      checkRules(hub, pull, request)
      const { mergeLagMs, slowMergeMs, mergeInProgress } = repo.quirks
      if (pull.merging && mergeInProgress) throw new Refusal(405, 'Merge already in progress')
      if (slowMergeMs > 0 && !pull.merging) {
        pull.merging = true
        later(hub, slowMergeMs, () => finishSlowMerge(hub, pull, request))
        throw new Refusal(502, 'Server Error')
      }
      const merge = land(hub, pull, request)
      if (mergeLagMs > 0) later(hub, mergeLagMs, () => markMerged(hub, pull, merge))
      else markMerged(hub, pull, merge)
      return reply(c, {
        merged: true,
        sha: merge.commit,
        message: 'Pull Request successfully merged',
      })
    })
  })
  .put(`${R}/pulls/:number/merge-async`, (c) => {
    const { hub, pull, by, body } = pullOf(c, 'contents:write')
    return recordCall(hub, pull, by, { via: 'merge-async', body }, () =>
      reply(c, ...startMerge(hub, pull, by, body)),
    )
  })
  .get(`${R}/pulls/:number/merge-async/:uuid`, (c) => {
    const { pull } = pullOf(c, 'contents:read')
    return reply(c, found(pull.asyncMerges.get(c.req.param('uuid'))))
  })
