import { expect, test } from 'vitest'
import { dependabot } from './index.ts'
import { shapeOf, violations } from './openapi.ts'
import { routes } from './routes/index.ts'
import { setUp } from './test-client.ts'

const EVENTS = {
  ping: [''],
  push: [''],
  delete: [''],
  status: [''],
  check_run: ['created', 'completed', 'rerequested'],
  check_suite: ['completed', 'requested'],
  installation: ['created', 'deleted', 'suspend', 'unsuspend'],
  installation_repositories: ['added', 'removed'],
  issue_comment: ['created', 'edited', 'deleted'],
  merge_group: ['checks_requested', 'destroyed'],
  pull_request: `opened synchronize edited closed reopened ready_for_review converted_to_draft
    labeled unlabeled enqueued dequeued`.split(/\s+/),
  pull_request_review: ['submitted', 'edited', 'dismissed'],
  pull_request_review_comment: ['created', 'edited', 'deleted'],
  pull_request_review_thread: ['resolved', 'unresolved'],
  repository: ['renamed', 'transferred'],
}

async function everyVerb({ world, repo }) {
  await world.ping()
  const pull = await repo.open({ ci: 'pending', label: 'wip', draft: true })
  await pull.ready()
  await pull.toDraft()
  await pull.ready()
  await pull.unlabel('wip')
  await pull.editBody('Another description.')
  await pull.retarget('release')
  await pull.retarget('main')
  await pull.push({ files: { 'docs/README.md': { from: 'README.md' } } })
  await pull.forcePush({ ci: 'green' })
  await pull.commitStatus('deploy', 'green')
  const review = await pull.requestChanges('rita', { threads: ['Why?'] })
  const [thread] = review.threads
  await pull.edit(review, 'Not like this.')
  await pull.edit(thread, 'Why so?')
  await pull.delete(await pull.reply(thread, 'alice', 'Because.'))
  await pull.resolve(thread)
  await pull.unresolve(thread)
  await pull.dismiss(review)
  const comment = await pull.comment('stranger', 'Hello')
  await pull.edit(comment, 'Hello again', 'alice')
  await pull.delete(comment)
  await pull.codex.findings()
  await pull.codex.thumbsUp()
  await pull.close()
  await pull.reopen()
  await repo.open({ ...dependabot('patch'), ci: 'green' })
  await repo.open({ fork: true, author: 'stranger', ci: 'red' })
  await repo.stack({ ci: 'green' }, { ci: 'green' })
  repo.setRules({ branch: 'release', required: ['ci'], queue: true, methods: ['squash'] })
  const queued = await repo.open({ base: 'release', ci: 'green' })
  await queued.enqueue()
  await queued.dequeue()
  await queued.enqueue()
  await queued.groupCi('green')
  return pull
}

async function everyRoute({ world, repo, api, asApp, as, advance }, pull) {
  await repo.push()
  const { id } = repo.installation
  for (const path of ['/app', '/app/installations', `/app/installations/${id}`, 'R/installation']) {
    await asApp(`GET ${path}`)
  }
  await asApp('GET /app/hook/deliveries')
  await asApp(`POST /app/hook/deliveries/${repo.deliveries[0].id}/attempts`)
  await as(world.userToken('rita'))('GET /user')

  const run = await api('POST R/check-runs', { name: 'clearhead', head_sha: pull.sha })
  const output = { title: 'Cleared', summary: 'All gates pass.' }
  await api(`PATCH R/check-runs/${run.json.id}`, { conclusion: 'success', output })
  await pull.rerequest()
  await api('POST R/issues', { title: 'A report', labels: ['audit'] })
  await api('POST R/issues/1/comments', { body: 'Hello' })
  await api('POST R/issues/1/labels', { labels: ['one', 'two'] })
  await api('DELETE R/issues/1/labels/one')
  await api('POST R/pulls/1/requested_reviewers', { reviewers: ['rita'] })
  const reads = `/apps/circleci /installation/repositories R R/activity R/rules/branches/main R/branches/main
    R/rules/branches/release R/collaborators R/collaborators/rita/permission /orgs/acme/teams/core/members
    /orgs/acme/teams/core/memberships/rita R/contents/.github/clearhead.yml R/pulls R/pulls/1
    R/pulls/1/files R/pulls/2/commits R/commits/${pull.sha} R/compare/main...${pull.sha} R/issues
    R/issues/1/reactions R/check-runs/${run.json.id} R/commits/${pull.sha}/check-runs
    R/commits/${pull.sha}/statuses R/actions/runs R/git/trees/${pull.sha}?recursive=1
    R/git/ref/heads/main R/git/matching-refs/heads/m R/git/commits/${pull.sha} R/contents/.github`
  for (const path of reads.split(/\s+/)) expect((await api(`GET ${path}`)).status, path).toBe(200)

  await api('POST R/git/refs', { ref: 'refs/heads/scratch', sha: repo.tip().sha })
  const merge = await api('POST R/merges', { base: 'scratch', head: pull.sha })
  const copy = await api('POST R/git/commits', {
    message: 'Copy',
    tree: merge.json.commit.tree.sha,
  })
  await api('PATCH R/git/refs/heads/scratch', { sha: copy.json.sha, force: true })
  await api('DELETE R/git/refs/heads/scratch')

  await api('PATCH R/pulls/1', { base: 'main' })
  await api('PUT R/pulls/1/update-branch')
  await api('PUT R/pulls/2/merge', { merge_method: 'squash' })
  const { json } = await api('PUT R/pulls/5/merge-async')
  await api('PUT R/pulls/5/merge-async')
  await advance(1000)
  await api(`GET R/pulls/5/merge-async/${json.details.uuid}`)
  await api('PUT R/pulls/5/merge-async')
}

test('every reply and every webhook fits what GitHub publishes', async () => {
  const samples = []
  const options = { policy: { mode: 'merge' }, teams: { core: ['rita'] } }
  const setting = await setUp(options, (sample) => samples.push(sample))
  const { world, repo } = setting
  repo.setRules({ kind: 'classic', required: [{ name: 'ci', app: 'github-actions' }] })
  await everyRoute(setting, await everyVerb(setting))
  await repo.rename('gadgets')
  await repo.suspend()
  await repo.unsuspend()
  await repo.deselect()
  await repo.install()
  await repo.transfer()
  await repo.uninstall()

  expect([...new Set(samples.flatMap(violations))]).toEqual([])
  expect(world.problems).toEqual([])
  const seen = new Set(samples.map((sample) => shapeOf(sample).replace(/ \d+$/, '')))
  const expected = [
    // A dispatch, a re-run, a log's redirect and a ref's deletion are answered with no body, so there is nothing to compare.
    ...routes.routes
      .filter((r) => !/\/(graphql|dispatches|rerun-failed-jobs|logs)$/.test(r.path))
      .filter((r) => !(r.method === 'DELETE' && r.path.includes('/git/refs/')))
      .map((r) => `${r.method} ${r.path}`),
    ...Object.entries(EVENTS).flatMap(([event, actions]) =>
      actions.map((action) => (action ? `${event}.${action}` : event)),
    ),
  ]
  expect(expected.filter((shape) => !seen.has(shape))).toEqual([])
})

test('the validator notices what GitHub would not send', () => {
  const merge = { method: 'PUT', route: '/repos/:owner/:repo/pulls/:number/merge', status: 200 }
  expect(violations({ ...merge, body: { merged: 'yes', sha: 'a', message: '' } })).toHaveLength(1)
  expect(violations({ ...merge, status: 201, body: {} })).toHaveLength(1)
  expect(violations({ event: 'status', action: null, body: {} })).not.toEqual([])
})
