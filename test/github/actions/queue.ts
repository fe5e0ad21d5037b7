// Each entry's group commit sits on the one before it, so it holds every pull request ahead too.
import { eventCommitJson } from '../shapes/repos.ts'
import { baseTip } from '../state/git.ts'
import { account, nextId, Refusal } from '../state/hub.ts'
import { hasConflict, mergedTree } from '../state/merging.ts'
import { brokenRule, queueRule, rulesFor, unmetChecks } from '../state/rules.ts'
import type { Account, Commit, Hub, PullState, QueueEntry } from '../state/types.ts'
import { emit } from '../webhooks.ts'
import { checkMergeable, land, type MergeRequest, markMerged, mergeCommit } from './merge.ts'
import { announce, note } from './timeline.ts'

const queueBot = (hub: Hub) => account(hub, 'github-merge-queue[bot]')

export const entryOf = (hub: Hub, pull: PullState) => hub.queue.find((e) => e.pull === pull)

export const queueOf = (hub: Hub, { repo, base }: PullState) =>
  hub.queue.filter(({ pull }) => pull.repo === repo && pull.base === base)

const requestOf = ({ by, sha }: QueueEntry): MergeRequest => ({
  by,
  sha,
  via: 'queue',
  method: 'squash',
})

function tellGroup(hub: Hub, { pull, group }: QueueEntry, payload: object) {
  if (!group) return
  const base_sha = group.parents[0]?.sha
  const merge_group = {
    head_sha: group.sha,
    head_ref: `refs/heads/gh-readonly-queue/${pull.base}/pr-${pull.number}-${base_sha}`,
    base_sha,
    base_ref: `refs/heads/${pull.base}`,
    head_commit: eventCommitJson(group),
  }
  emit(hub, pull.repo, 'merge_group', queueBot(hub), { ...payload, merge_group })
}

export function enqueue(hub: Hub, pull: PullState, by: Account, sha?: string) {
  checkMergeable(pull, sha)
  if (!queueRule(pull)) throw new Refusal(422, `No merge queue found for branch '${pull.base}'`)
  if (entryOf(hub, pull)) throw new Refusal(422, 'Pull request is already in the queue')
  const reason = brokenRule(hub, pull)
  if (reason) throw new Refusal(405, reason)
  const entry = { id: nextId(hub), pull, sha: pull.head.sha, by, at: hub.host.now() }
  hub.queue.push(entry)
  note(hub, pull, 'AddedToMergeQueueEvent', by)
  announce(hub, pull, 'enqueued', by)
  return entry
}

export function dequeue(hub: Hub, entry: QueueEntry, by: Account, reason = 'MANUAL') {
  hub.queue = hub.queue.filter((other) => other !== entry)
  const merged = reason === 'MERGE'
  const word = { MERGE: 'merged', CI_FAILURE: 'failed_checks' }[reason] ?? reason.toLowerCase()
  note(hub, entry.pull, 'RemovedFromMergeQueueEvent', by, { reason: word, before: entry.sha })
  tellGroup(hub, entry, { action: 'destroyed', reason: merged ? 'merged' : 'dequeued' })
  announce(hub, entry.pull, 'dequeued', by, { reason })
}

/** Takes one step for this entry, and says whether there was one to take. */
function step(hub: Hub, entry: QueueEntry): boolean {
  const { pull } = entry
  const remove = (reason: string) => {
    dequeue(hub, entry, queueBot(hub), reason)
    return true
  }
  const changed = pull.head.sha !== entry.sha || (pull.heads.at(-1)?.id ?? 0) > entry.id
  if (changed || pull.state !== 'open' || pull.draft) return remove('MANUAL')
  if (hasConflict(pull)) return remove('MERGE_CONFLICT')

  const queue = queueOf(hub, pull)
  const ahead = queue.slice(0, queue.indexOf(entry))
  const onto = ahead.at(-1)?.group ?? baseTip(pull)
  if (entry.group?.parents[0] !== onto) {
    if (!mergedTree(pull.repo, onto, pull.head)) return remove('MERGE_CONFLICT')
    tellGroup(hub, entry, { action: 'destroyed', reason: 'invalidated' })
    entry.group = mergeCommit(hub, pull, onto, requestOf(entry))
    tellGroup(hub, entry, { action: 'checks_requested' })
    return true
  }

  const { sha } = entry.group
  const unmet = rulesFor(pull.repo, pull.base).flatMap((r) => unmetChecks(hub, pull.repo, r, sha))
  if (unmet.some(({ why }) => why === 'failing')) return remove('CI_FAILURE')
  if (unmet.length > 0 || (ahead.length > 0 && queueRule(pull) !== 'HEADGREEN')) return false
  for (const member of [...ahead, entry]) {
    markMerged(hub, member.pull, land(hub, member.pull, requestOf(member), member.group as Commit))
    dequeue(hub, member, queueBot(hub), 'MERGE')
  }
  return true
}

export function advanceQueues(hub: Hub) {
  while (hub.queue.some((entry) => step(hub, entry))) {}
}
