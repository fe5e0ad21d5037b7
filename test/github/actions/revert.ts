import { addCommit, baseTip, pullDiff } from '../state/git.ts'
import { fullName, nextId, Refusal } from '../state/hub.ts'
import type { Account, Change, Hub, PullState } from '../state/types.ts'
import { moveBranch } from './branches.ts'
import { openPull } from './pulls.ts'

const OPPOSITE = {
  added: 'removed',
  removed: 'added',
  modified: 'modified',
  renamed: 'renamed',
} as const

/** Opens a new pull request every time it is asked, as GitHub does. */
export function openRevert(
  hub: Hub,
  pull: PullState,
  by: Account,
  fields: { title?: string; body?: string; draft?: boolean },
) {
  if (!pull.merged) throw new Refusal(422, 'Pull request must be merged to be reverted')
  const { repo, base } = pull
  const undo = ({ path, previousPath, status, additions, deletions }: Change): Change => ({
    path: previousPath ?? path,
    previousPath: previousPath && path,
    status: OPPOSITE[status],
    additions: deletions,
    deletions: additions,
    text: pull.baseCommit.tree.get(previousPath ?? path) ?? '',
  })
  const {
    title = `Revert "${pull.title}"`,
    body = `Reverts ${fullName(repo)}#${pull.number}`,
    draft = false,
  } = fields
  const changes = pullDiff(pull).map(undo)
  const commit = addCommit(hub, { parents: [baseTip(pull)], changes, message: title, author: by })
  const usual = `revert-${pull.number}-${pull.branch}`
  const branch = repo.branches.has(usual) ? `${usual}-${nextId(hub)}` : usual
  moveBranch(hub, repo, branch, commit, by)
  return openPull(hub, repo, { headRepo: repo, branch, base, title, body, draft, author: by })
}
