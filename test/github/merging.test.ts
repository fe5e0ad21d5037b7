import { expect, test } from 'vitest'
import { setUp } from './test-client.ts'

const SQUASH = { merge_method: 'squash' }

test.each([
  [{ required: ['ci', 'clearhead'] }, 'Required status check "clearhead" is expected.'],
  [{ kind: 'classic', required: ['clearhead'] }, /^Required status check/],
  [{ approvals: 1 }, 'At least 1 approving review is required'],
  [{ codeOwners: ['owen'] }, 'Waiting on code owner review from owen.'],
  [{ strict: true }, 'Required status check "ci" is expected.'],
  [{ allowedMethods: ['merge'] }, 'Squash merges are not allowed on this repository.'],
  [{ queue: true }, 'Changes must be made through the merge queue'],
])('%j refuses a merge', async (rules, message) => {
  const { repo, api } = await setUp(rules)
  const pull = await repo.open({ ci: 'green' })
  await repo.push()
  const { status, json } = await api('PUT R/pulls/1/merge', SQUASH)
  expect(status).toBe(405)
  expect(json.message).toMatch(message)
  expect(pull.merges).toEqual([])
})

test('a pinned check counts only from its App', async () => {
  const { repo, api } = await setUp({ required: [{ name: 'ci', app: 'circleci' }] })
  const pull = await repo.open()
  await pull.checkRun('ci', 'green')
  expect((await api('PUT R/pulls/1/merge')).status).toBe(405)
  await pull.ci('green')
  expect((await api('PUT R/pulls/1/merge')).status).toBe(200)
})

test('a merge is pinned to a head but not to labels, and both are on the record', async () => {
  const { repo, api } = await setUp()
  const pull = await repo.open({ ci: 'green' })
  repo.faults.before('PUT /merge', () => pull.push({ ci: 'green' }))
  await api('PUT R/pulls/1/merge', { ...SQUASH, sha: pull.sha })
  repo.faults.before('PUT /merge', () => pull.label('do-not-merge'))
  await api('PUT R/pulls/1/merge', { ...SQUASH, sha: pull.sha })
  expect(pull.mergeCalls.map(({ status }) => status)).toEqual([409, 200])
  expect(pull.merges).toMatchObject([{ sha: pull.sha, labels: ['do-not-merge'] }])
  expect((await api('GET R/commits/main')).json.commit.message).toBe('Make a change (#1)')
})

test('a merge whose reply is lost reads open for a while, and would land twice', async () => {
  const { repo, api, read, advance } = await setUp({ quirks: { mergeLagMs: 5000 } })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.fail('PUT /merge', { when: 'after' })
  expect((await api('PUT R/pulls/1/merge', SQUASH)).status).toBe(502)
  expect(await read('state')).toEqual({ state: 'OPEN' })
  await api('PUT R/pulls/1/merge', SQUASH)
  expect(pull.merges).toHaveLength(2)
  await advance(5000)
  expect(await read('state')).toEqual({ state: 'MERGED' })
})

test('updating a branch merges the base in later, with the same diff', async () => {
  const { repo, api, advance } = await setUp()
  const pull = await repo.open()
  const [head, base] = [pull.sha, await repo.push()]
  const accept = { accept: 'application/vnd.github.diff' }
  const diff = async () => (await api(`GET R/compare/main...${pull.sha}`, undefined, accept)).text
  const before = await diff()
  expect((await api('PUT R/pulls/1/update-branch', { expected_head_sha: base })).status).toBe(422)
  await api('PUT R/pulls/1/update-branch', { expected_head_sha: head })
  await advance(1000)
  expect(pull.state.head.parents.map(({ sha }) => sha)).toEqual([head, base])
  expect(pull.head).toMatchObject({ cause: 'update-branch', by: { login: 'clearhead[bot]' } })
  expect(await diff()).toBe(before)
})

test('merging the top of a stack lands what is below it', async () => {
  const { repo, api, advance } = await setUp()
  const [bottom, top] = await repo.stack({ ci: 'green' }, { ci: 'green' })
  expect((await api('PUT R/pulls/2/merge')).status).toBe(405)
  await api('PUT R/pulls/2/merge-async', SQUASH)
  await advance(1000)
  expect([...bottom.merges, ...top.merges]).toMatchObject([{ base: 'main' }, { base: 'main' }])
})

test('the queue drops a red group, rebuilds the one behind it and lands it', async () => {
  const { repo, graphql, read } = await setUp({ queue: true })
  const [first, second] = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
  await first.enqueue()
  await graphql(
    'mutation ($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }',
    await read('id', 2),
  )
  await second.groupCi('green')
  await first.groupCi('red')
  expect([first.queued, second.queued, second.merges]).toEqual([false, true, []])
  await second.groupCi('green')
  expect(second.merges).toMatchObject([{ via: 'queue', by: 'clearhead[bot]' }])
  expect(repo.writes).toHaveLength(1)
})

test('a revert is a new pull request that undoes the change', async () => {
  const { repo, graphql, read } = await setUp()
  await (await repo.open()).merge()
  await graphql(
    'mutation ($id: ID!) { revertPullRequest(input: { pullRequestId: $id }) { clientMutationId } }',
    await read('id'),
  )
  expect(await read('title deletions', 2)).toEqual({
    title: 'Revert "Make a change"',
    deletions: 10,
  })
})
