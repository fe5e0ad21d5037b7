import { pullJson } from '../shapes/pulls.ts'
import { nextId } from '../state/hub.ts'
import type { Account, Hub, PullState, Text, TimelineEvent } from '../state/types.ts'
import { emit } from '../webhooks.ts'

export function touch(hub: Hub, pull: PullState) {
  pull.updatedAt = hub.host.now()
}

export function note(
  hub: Hub,
  pull: PullState,
  type: string,
  by: Account,
  details: Partial<TimelineEvent> = {},
) {
  pull.timeline.push({ id: nextId(hub), type, by, at: hub.host.now(), ...details })
}

/** Sends a `pull_request` event. */
export function announce(hub: Hub, pull: PullState, action: string, by: Account, extra = {}) {
  touch(hub, pull)
  const payload = { action, number: pull.number, pull_request: pullJson(pull), ...extra }
  emit(hub, pull.repo, 'pull_request', by, payload)
}

export function newText(hub: Hub, author: Account, body: string): Text {
  return { id: nextId(hub), author, body, createdAt: hub.host.now(), edits: [] }
}

/** Returns the `changes` of the webhook. The first edit also files the original, as on GitHub. */
export function rewrite(hub: Hub, text: Text, by: Account, body: string) {
  const from = text.body
  if (text.edits.length === 0) text.edits.push({ by: text.author, at: text.createdAt, body: from })
  text.edits.push({ by, at: hub.host.now(), body })
  text.body = body
  return { body: { from } }
}
