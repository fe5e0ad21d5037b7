import { commentJson, issueJson } from '../shapes/pulls.ts'
import { nextId, Refusal } from '../state/hub.ts'
import type { Account, Hub, PullState, Text } from '../state/types.ts'
import { emit } from '../webhooks.ts'
import { newText, rewrite, touch } from './timeline.ts'

function tell(hub: Hub, pull: PullState, comment: Text, by: Account, payload: object) {
  touch(hub, pull)
  const subject = { issue: issueJson(pull.repo, pull), comment: commentJson(pull, comment) }
  emit(hub, pull.repo, 'issue_comment', by, { ...payload, ...subject })
}

export function addComment(hub: Hub, pull: PullState, by: Account, body: string) {
  if (body.length > 65_536) throw new Refusal(422, 'Body is too long (maximum is 65536 characters)')
  const comment = newText(hub, by, body)
  pull.comments.push(comment)
  tell(hub, pull, comment, by, { action: 'created' })
  return comment
}

export function editComment(hub: Hub, pull: PullState, comment: Text, by: Account, body: string) {
  tell(hub, pull, comment, by, { action: 'edited', changes: rewrite(hub, comment, by, body) })
}

export function deleteComment(hub: Hub, pull: PullState, comment: Text, by: Account) {
  pull.comments = pull.comments.filter((other) => other !== comment)
  tell(hub, pull, comment, by, { action: 'deleted' })
}

/** No webhook and no `updatedAt`. One that is already there keeps its date. */
export function addReaction(hub: Hub, pull: PullState, by: Account, content: string) {
  if (pull.reactions.some((reaction) => reaction.by === by && reaction.content === content)) return
  pull.reactions.push({ id: nextId(hub), by, content, at: hub.host.now() })
}

export function removeReaction(pull: PullState, by: Account, content: string) {
  pull.reactions = pull.reactions.filter((r) => r.by !== by || r.content !== content)
}
