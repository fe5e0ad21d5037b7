import { checkUpdatable, updateBranch } from '../actions/branches.ts'
import { retarget } from '../actions/pulls.ts'
import { touch } from '../actions/timeline.ts'
import { later } from '../actions/transact.ts'
import { pullJson, pullUrl, simplePullJson } from '../shapes/pulls.ts'
import { commitJson, fileJson } from '../shapes/repos.ts'
import { baseTip, diff, diffText, pullCommits, pullDiff } from '../state/git.ts'
import { Refusal } from '../state/hub.ts'
import { countChanges, listChanges } from '../state/quirks.ts'
import { readMergeState } from '../state/rules.ts'
import type { Issue } from '../state/types.ts'
import { paged, pullOf, R, reply, repoOf, router } from './context.ts'
import { comparedFiles } from './repos.ts'

/** Applies `state`, `sort` and `direction`, which pull requests and issues share. */
export function listed<T extends Issue>(items: T[], query: URLSearchParams) {
  const state = query.get('state') ?? 'open'
  const key = query.get('sort') === 'updated' ? 'updatedAt' : 'createdAt'
  const sign = query.get('direction') === 'asc' ? 1 : -1
  return items
    .filter((item) => state === 'all' || item.state === state)
    .sort((a, b) => sign * (a[key] - b[key] || a.number - b.number))
}

export const pulls = router()
  .get(`${R}/pulls`, (c) => {
    const { repo, query } = repoOf(c, 'pull_requests:read')
    const [head, base] = [query.get('head'), query.get('base')]
    // GitHub ignores a `head` that lacks the `owner:` part.
    const wanted = listed(repo.pulls, query).filter(
      (pull) =>
        (!head?.includes(':') || head === `${pull.headRepo.owner.login}:${pull.branch}`) &&
        (!base || base === pull.base),
    )
    return paged(c, wanted, (page) => page.map(simplePullJson))
  })
  .get(`${R}/pulls/:number`, (c) => {
    const { hub, pull } = pullOf(c, 'pull_requests:read')
    if (c.req.header('accept')?.includes('.diff'))
      return c.text(diffText(pull.baseCommit, pull.head, pull.repo.quirks.conflicts))
    const changed_files = countChanges(pull.repo, pullDiff(pull))
    const mergeState = readMergeState(hub, pull)
    pull.unknown.awaitsRest = false
    return reply(c, { ...pullJson(pull, mergeState), changed_files })
  })
  .patch(`${R}/pulls/:number`, (c) => {
    const { hub, pull, by, body } = pullOf(c, 'pull_requests:write')
    if (pull.stack) {
      throw new Refusal(
        422,
        'Cannot change the base branch because the pull request is part of a stack.',
      )
    }
    retarget(hub, pull, String(body.base), by)
    return reply(c, pullJson(pull, readMergeState(hub, pull)))
  })
  .get(`${R}/pulls/:number/files`, (c) => {
    const { repo, pull } = pullOf(c, 'pull_requests:read')
    return paged(c, listChanges(repo, pullDiff(pull)), (page) =>
      page.map(
        (change) =>
          comparedFiles(repo, pull.baseCommit, pull.head, [change])[0] ??
          fileJson(repo, pull.head.sha, change),
      ),
    )
  })
  .get(`${R}/pulls/:number/commits`, (c) => {
    const { repo, pull } = pullOf(c, 'pull_requests:read')
    return paged(c, pullCommits(pull).slice(0, 250), (page) =>
      page.map((commit) => commitJson(repo, commit)),
    )
  })
  .post(`${R}/pulls/:number/requested_reviewers`, (c) => {
    const { hub, pull, body } = pullOf(c, 'pull_requests:write')
    const reviewers = Array.isArray(body.reviewers) ? body.reviewers : []
    if (reviewers.includes(pull.author.login)) {
      throw new Refusal(422, 'Review cannot be requested from pull request author.')
    }
    pull.requestedReviewers.push(...reviewers)
    touch(hub, pull)
    return reply(c, simplePullJson(pull), 201)
  })
  .put(`${R}/pulls/:number/update-branch`, (c) => {
    const { hub, repo, pull, by, body } = pullOf(c, 'contents:write')
    if (pull.headRepo !== repo && !pull.maintainerCanModify) {
      throw new Refusal(403, "user doesn't have permission to update head repository")
    }
    if (pull.stack) throw new Refusal(403, 'Updating a stacked pull request is not supported here.')
    checkUpdatable(pull, body.expected_head_sha)
    const workflow =
      repo.quirks.updateNeedsWorkflows &&
      diff(pull.head, baseTip(pull)).find(({ path }) => path.startsWith('.github/workflows/'))
    if (workflow && c.env.installation && c.env.installation.permissions.workflows !== 'write') {
      const refused = `create or update workflow \`${workflow.path}\` without \`workflows\` permission`
      throw new Refusal(403, `refusing to allow a GitHub App to ${refused}`)
    }
    // The 202 comes first. A push that beats the update cancels it.
    const { head } = pull
    later(hub, repo.quirks.asyncMs, () => {
      if (pull.head === head && pull.state === 'open') updateBranch(hub, pull, by)
    })
    return reply(c, { message: 'Updating pull request branch.', url: pullUrl(pull) }, 202)
  })
