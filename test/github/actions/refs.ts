// What GitHub demands of a push that comes through the API, and the deletion of a branch.
import { between, contains, firstParents, NO_COMMIT } from '../state/git.ts'
import { nextId, Refusal } from '../state/hub.ts'
import { rulesFor, ruleViolation, unmetChecks } from '../state/rules.ts'
import { changedPaths } from '../state/trees.ts'
import type { Account, Commit, Hub, Push, RepoState, Rules } from '../state/types.ts'
import { emit } from '../webhooks.ts'
import { pushPayload } from './branches.ts'
import { closePull, retarget } from './pulls.ts'

export interface RefChange {
  branch: string
  to: Commit
  by: Account
}

function checkWorkflows(hub: Hub, repo: RepoState, { branch, to, by }: RefChange) {
  if (by !== hub.app.bot || repo.installation?.permissions.workflows === 'write') return
  const tips = [...repo.branches.values()]
  const from =
    repo.branches.get(branch) ??
    firstParents(to).find((commit) => tips.some((tip) => contains(tip, commit)))
  const path = changedPaths(from?.tree ?? new Map(), to.tree).find((changed) =>
    changed.startsWith('.github/workflows/'),
  )
  if (!path) return
  const refused = `create or update workflow \`${path}\` without \`workflows\` permission`
  throw new Refusal(403, `refusing to allow a GitHub App to ${refused}`)
}

function violation(hub: Hub, repo: RepoState, rules: Rules, { branch, to, by }: RefChange) {
  const from = repo.branches.get(branch)
  if (!from && rules.restrictCreations)
    return 'Cannot create ref due to creations being restricted.'
  if (from) {
    if (rules.restrictPushes && by === hub.app.bot) return 'Cannot update this protected ref.'
    if (!contains(to, from)) return 'Cannot force-push to this branch'
    if (rules.signatures && between(from, to).some(({ verified }) => !verified))
      return 'Commits must have verified signatures.'
    if (rules.queue) return 'Changes must be made through the merge queue'
    const { approvals, codeOwners, dismissStale, resolveThreads, methods } = rules
    if (approvals || codeOwners || dismissStale || resolveThreads || methods) {
      return 'Changes must be made through a pull request.'
    }
  }
  const [unmet] = unmetChecks(hub, repo, rules, to.sha)
  return unmet && `Required status check "${unmet.name}" is ${unmet.why}.`
}

/** `status` is what the endpoint answers when a rule of the branch is broken. */
export function checkPush(hub: Hub, repo: RepoState, change: RefChange, status: number) {
  checkWorkflows(hub, repo, change)
  for (const rules of rulesFor(repo, change.branch)) {
    const text = violation(hub, repo, rules, change)
    if (text) throw new Refusal(status, rules.kind === 'ruleset' ? ruleViolation(text) : text)
  }
}

/** Closes the pull requests from the branch, and those into it. If it has merged, those follow it instead. */
export function deleteBranch(hub: Hub, repo: RepoState, branch: string, by: Account) {
  const before = repo.branches.get(branch)
  if (!before) throw new Refusal(422, 'Reference does not exist')
  if (branch === repo.defaultBranch) throw new Refusal(422, 'Cannot delete the default branch')
  const at = hub.host.now()
  const push: Push = {
    id: nextId(hub),
    branch,
    before: before.sha,
    after: NO_COMMIT,
    by,
    at,
    visibleAt: at + repo.quirks.activityLagMs,
    type: 'branch_deletion',
  }
  const merged = repo.pulls.findLast((one) => one.headRepo === repo && one.branch === branch)
  const children = repo.pulls.filter(({ state, base }) => state === 'open' && base === branch)
  if (merged?.merged && repo.branches.has(merged.base))
    for (const child of children) retarget(hub, child, merged.base, by, true)
  repo.branches.delete(branch)
  repo.pushes.push(push)
  emit(hub, repo, 'push', by, pushPayload(repo, push, before, undefined))
  emit(hub, repo, 'delete', by, { ref: branch, ref_type: 'branch', pusher_type: 'user' })
  for (const pull of (repo.parent ?? repo).pulls) {
    const from = pull.headRepo === repo && pull.branch === branch
    if (from || (pull.repo === repo && pull.base === branch)) closePull(hub, pull, by)
  }
}
