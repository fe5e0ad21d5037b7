import { userJson } from '../shapes/accounts.ts'
import { labelJson, pullNodeId } from '../shapes/pulls.ts'
import { baseTip, mergeBase } from '../state/git.ts'
import { account, found, nextNumber, Refusal } from '../state/hub.ts'
import { rulesFor } from '../state/rules.ts'
import type { Account, Hub, PullState, RepoState } from '../state/types.ts'
import { recordHead } from './branches.ts'
import { dismissReview } from './reviews.ts'
import { announce, newText, note, rewrite } from './timeline.ts'

type NewPull = Pick<
  PullState,
  'headRepo' | 'branch' | 'base' | 'title' | 'body' | 'author' | 'draft'
>

export function openPull(hub: Hub, repo: RepoState, fields: NewPull): PullState {
  const pull: PullState = {
    ...fields,
    ...newText(hub, fields.author, fields.body),
    repo,
    number: nextNumber(repo),
    state: 'open',
    updatedAt: hub.host.now(),
    head: found(fields.headRepo.branches.get(fields.branch)),
    baseCommit: found(repo.branches.get(fields.base)),
    conflict: false,
    maintainerCanModify: fields.headRepo !== repo,
    unknown: { reads: 0, until: 0 },
    labels: [],
    heads: [],
    reviews: [],
    threads: [],
    comments: [],
    reactions: [],
    timeline: [],
    requestedReviewers: [],
    verdicts: [],
    mergeCalls: [],
    merges: [],
    asyncMerges: new Map(),
  }
  repo.pulls.push(pull)
  hub.pulls.set(pullNodeId(pull), pull)
  recordHead(hub, pull, pull.author, 'open')
  announce(hub, pull, 'opened', pull.author)
  repo.ci?.onHead(pull)
  return pull
}

export function requestReview(hub: Hub, pull: PullState, reviewer: string, by: Account) {
  pull.requestedReviewers.push(reviewer)
  const slug = reviewer.split('/')[1]
  const asked = slug
    ? { requested_team: { id: 1, name: slug } }
    : { requested_reviewer: userJson(account(hub, reviewer)) }
  announce(hub, pull, 'review_requested', by, asked)
}

export const findLabel = (pull: PullState, name: string) =>
  pull.labels.find((label) => label.toLowerCase() === name.toLowerCase())

export function addLabel(hub: Hub, pull: PullState, label: string, by: Account) {
  if (findLabel(pull, label)) return
  pull.labels.push(label)
  note(hub, pull, 'LabeledEvent', by, { label })
  announce(hub, pull, 'labeled', by, { label: labelJson(pull.repo, label) })
}

export function removeLabel(hub: Hub, pull: PullState, name: string, by: Account) {
  const label = findLabel(pull, name)
  if (!label) return
  pull.labels = pull.labels.filter((other) => other !== label)
  note(hub, pull, 'UnlabeledEvent', by, { label })
  announce(hub, pull, 'unlabeled', by, { label: labelJson(pull.repo, label) })
}

export function editBody(hub: Hub, pull: PullState, body: string, by: Account) {
  announce(hub, pull, 'edited', by, { changes: rewrite(hub, pull, by, body) })
}

export function editTitle(hub: Hub, pull: PullState, title: string, by: Account) {
  const changes = { title: { from: pull.title } }
  pull.title = title
  announce(hub, pull, 'edited', by, { changes })
}

export function retarget(hub: Hub, pull: PullState, base: string, by: Account, automatic = false) {
  if (pull.state !== 'open') {
    throw new Refusal(422, 'Cannot change the base branch of a closed pull request.')
  }
  if (base === pull.base) return
  found(pull.repo.branches.get(base))
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseCommit.sha } } }
  const type = automatic ? 'AutomaticBaseChangeSucceededEvent' : 'BaseRefChangedEvent'
  note(hub, pull, type, by, { before: pull.base, after: base })
  const before = mergeBase(baseTip(pull), pull.head)
  pull.base = base
  recordHead(hub, pull, by, 'retarget')
  const dismissStale = rulesFor(pull.repo, base).some((rules) => rules.dismissStale)
  if (dismissStale && mergeBase(baseTip(pull), pull.head) !== before) {
    for (const review of pull.reviews.filter(({ state }) => state === 'APPROVED'))
      dismissReview(hub, pull, review, by)
  }
  announce(hub, pull, 'edited', by, { changes })
}

export function setDraft(hub: Hub, pull: PullState, draft: boolean, by: Account) {
  if (pull.draft === draft || pull.state !== 'open') return
  pull.draft = draft
  note(hub, pull, draft ? 'ConvertToDraftEvent' : 'ReadyForReviewEvent', by)
  announce(hub, pull, draft ? 'converted_to_draft' : 'ready_for_review', by)
}

export function closePull(hub: Hub, pull: PullState, by: Account) {
  if (pull.state === 'closed') return
  pull.state = 'closed'
  pull.closedAt = hub.host.now()
  note(hub, pull, 'ClosedEvent', by)
  announce(hub, pull, 'closed', by)
}

/** Pushes made while it was closed arrive now, with no `synchronize`. */
export function reopenPull(hub: Hub, pull: PullState, by: Account) {
  if (pull.merged) throw new Refusal(422, 'A merged pull request cannot be reopened.')
  if (pull.state === 'open') return
  pull.state = 'open'
  pull.closedAt = undefined
  const tip = found(pull.headRepo.branches.get(pull.branch))
  if (tip !== pull.head) {
    pull.head = tip
    recordHead(
      hub,
      pull,
      pull.headRepo.pushes.findLast((p) => p.after === tip.sha)?.by ?? by,
      'reopen',
    )
  }
  note(hub, pull, 'ReopenedEvent', by)
  announce(hub, pull, 'reopened', by)
  pull.repo.ci?.onHead(pull)
}
