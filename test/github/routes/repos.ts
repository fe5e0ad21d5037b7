import { userJson } from '../shapes/accounts.ts'
import { entryJson } from '../shapes/git.ts'
import { apiUrl, commitJson, fileJson, repoJson, webUrl } from '../shapes/repos.ts'
import { between, blobOid, diff, diffText, findTree, mergeBase, resolveRef } from '../state/git.ts'
import { canWrite, found, Refusal, roleOf, timestamp } from '../state/hub.ts'
import { patchBetween } from '../state/lines.ts'
import { listFolder } from '../state/trees.ts'
import type { Commit, RepoState } from '../state/types.ts'
import { type Ctx, cursorPaged, R, reply, repoOf, router, stringField } from './context.ts'

const accepts = (c: Ctx, format: string) => c.req.header('accept')?.includes(`.${format}`)

const plain = (text: string, format: string) =>
  new Response(text, {
    headers: { 'content-type': `application/vnd.github.${format}; charset=utf-8` },
  })

/** Where merges go line by line, a file's id and patch follow from the trees, as in Git. */
export function comparedFiles(
  repo: RepoState,
  base: Commit,
  head: Commit,
  changes = diff(base, head, repo.quirks.conflicts),
) {
  const before = mergeBase(base, head).tree
  return changes.flatMap((change) => {
    const json = fileJson(repo, head.sha, change)
    if (repo.quirks.withheldPatches.includes(change.path)) return { ...json, patch: undefined }
    if (!repo.quirks.conflicts) return json
    const [old, text] = [before.get(change.previousPath ?? change.path), head.tree.get(change.path)]
    return { ...json, sha: blobOid(text ?? old ?? ''), patch: patchBetween(old, text) || undefined }
  })
}

export const repos = router()
  .get(R, (c) => {
    const { repo, by } = repoOf(c, 'metadata:read')
    const role = roleOf(repo, by)
    return reply(c, {
      ...repoJson(repo),
      permissions: {
        admin: role === 'admin',
        maintain: role === 'admin' || role === 'maintain',
        push: canWrite(repo, by),
        triage: role !== 'none' && role !== 'read',
        pull: role !== 'none',
      },
      network_count: 0,
      subscribers_count: 0,
      allow_squash_merge: repo.methods.includes('squash'),
      allow_merge_commit: repo.methods.includes('merge'),
      allow_rebase_merge: repo.methods.includes('rebase'),
    })
  })
  .post(`${R}/dispatches`, (c) => {
    // It starts no workflow here. A test finds it in `repo.writes`.
    stringField(repoOf(c, 'contents:write').body, 'event_type')
    return new Response(null, { status: 204 })
  })
  .get(`${R}/activity`, (c) => {
    const { hub, repo, query } = repoOf(c, 'contents:read')
    if (repo.parent && !repo.parent.quirks.forkActivity) throw new Refusal(404, 'Not Found')
    const branch = query.get('ref')?.replace(/^refs\/heads\//, '')
    const type = query.get('activity_type')
    const pushes = repo.pushes.filter(
      (push) =>
        push.visibleAt <= hub.host.now() &&
        (!branch || push.branch === branch) &&
        (!type || push.type === type),
    )
    if (query.get('direction') !== 'asc') pushes.reverse()
    return cursorPaged(c, 'after', pushes, (push) => ({
      id: push.id,
      node_id: `PSH_${push.id}`,
      before: push.before,
      after: push.after,
      ref: `refs/heads/${push.branch}`,
      timestamp: timestamp(push.at),
      activity_type: push.type,
      actor: push.by.deleted ? null : userJson(push.by),
    }))
  })
  .get(`${R}/contents/:path{.+}`, (c) => {
    const { hub, repo, query } = repoOf(c, 'contents:read')
    const path = c.req.param('path')
    const { tree } = found(resolveRef(hub, repo, query.get('ref') ?? 'HEAD'))
    const text = tree.get(path)
    if (text === undefined) {
      const entries = listFolder(tree, path).map((entry) =>
        entryJson(repo, entry.path, entry.content),
      )
      found(entries[0])
      return reply(c, entries)
    }
    if (accepts(c, 'raw')) return plain(text, 'raw')
    return reply(c, {
      ...entryJson(repo, path, text),
      encoding: 'base64',
      content: Buffer.from(text)
        .toString('base64')
        .replace(/.{1,60}/g, '$&\n'),
    })
  })
  .get(`${R}/commits/:ref`, (c) => {
    const { hub, repo } = repoOf(c, 'contents:read')
    const commit = resolveRef(hub, repo, c.req.param('ref'))
    if (!commit) throw new Refusal(422, `No commit found for SHA: ${c.req.param('ref')}`)
    const files = commit.changes.slice(0, 300).map((change) => fileJson(repo, commit.sha, change))
    return reply(c, { ...commitJson(repo, commit), files })
  })
  .get(`${R}/git/trees/:ref`, (c) => {
    const { hub, repo, query } = repoOf(c, 'contents:read')
    const ref = c.req.param('ref')
    const commit = resolveRef(hub, repo, ref)
    const files = found(commit?.tree ?? findTree(hub, ref))
    if (!query.has('recursive')) hub.problems.push('only recursive trees are simulated')
    const tree = [...files].map(([path, text]) => {
      return { path, mode: '100644', type: 'blob', sha: blobOid(text) }
    })
    return reply(c, { sha: commit?.sha ?? ref, truncated: false, tree })
  })
  .get(`${R}/compare/:range{.+}`, (c) => {
    const { hub, repo, query } = repoOf(c, 'contents:read')
    const range = c.req.param('range')
    const side = (index: number) => found(resolveRef(hub, repo, range.split('...')[index] ?? ''))
    const [base, head] = [side(0), side(1)]
    if (accepts(c, 'diff')) return plain(diffText(base, head, repo.quirks.conflicts), 'diff')
    const ahead = between(base, head)
    const behind = between(head, base).length
    const size = Math.min(Number(query.get('per_page')), 100)
    const start = ((Number(query.get('page')) || 1) - 1) * size
    const commits = size ? ahead.slice(start, start + size) : ahead.slice(-250)
    const html_url = `${webUrl(repo)}/compare/${base.sha}...${head.sha}`
    const whenAhead = behind > 0 ? 'diverged' : 'ahead'
    const otherwise = behind > 0 ? 'behind' : 'identical'
    return reply(c, {
      url: `${apiUrl(repo)}/compare/${base.sha}...${head.sha}`,
      html_url,
      permalink_url: html_url,
      diff_url: `${html_url}.diff`,
      patch_url: `${html_url}.patch`,
      base_commit: commitJson(repo, base),
      merge_base_commit: commitJson(repo, mergeBase(base, head)),
      status: ahead.length > 0 ? whenAhead : otherwise,
      ahead_by: ahead.length,
      behind_by: behind,
      total_commits: ahead.length,
      commits: commits.map((commit) => commitJson(repo, commit)),
      files: comparedFiles(repo, base, head).slice(0, start === 0 ? 300 : 0),
    })
  })
