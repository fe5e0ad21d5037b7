import { readFileSync } from 'node:fs'
import { beforeEach, expect, test } from 'vitest'
import { parse } from 'yaml'
import { dependabot } from '../../github/index.ts'
import { Receiver } from '../../harness/receiver.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { codexClears, expectMerged, merging, said } from '../support.ts'

const receiver = new Receiver()
const { world, worker, wait } = useVirtualClearhead({
  bindings: { NOTIFY_URL: Receiver.url, REVIEW_REQUEST_TOKEN: 'ghu_asker' },
  hosts: receiver.hosts,
})
beforeEach(() => {
  receiver.reset()
  world.userToken('asker', 'ghu_asker')
})

const MINUTE = 60_000
const fixing = (fixer = {}, rest = {}) =>
  merging({ review: { approvals: 0 }, fixer: { dispatch: true, ...fixer }, ...rest })
const dispatches = (repo) =>
  repo.writes.filter(({ path }) => path.endsWith('/dispatches')).map(({ body }) => body)
const calls = (repo) => repo.writes.filter(({ body }) => /^@(claude|mender)/.test(body?.body))

test('the agent exits after opening the pull request, and the fixer finishes it', async () => {
  const repo = await world.repo({ policy: codexClears({}, { fixer: { dispatch: true } }) })
  const pull = await repo.open({ ci: 'red' })
  await wait(MINUTE)
  await pull.codex.findings(['P1'])
  await wait(8 * MINUTE)
  expect(dispatches(repo)).toEqual([])
  await wait(2 * MINUTE)
  expect(dispatches(repo)).toEqual([
    { event_type: 'clearhead-fix', client_payload: { number: pull.number, sha: pull.sha } },
  ])

  await pull.push({ ci: 'green', by: 'fixer[bot]' })
  await pull.resolve(pull.state.threads[0], 'fixer[bot]')
  await wait(MINUTE)
  await pull.codex.clean({ named: true })
  await expectMerged(pull)
  expect(dispatches(repo)).toHaveLength(1)
  expect(receiver.heard).toEqual([])
})

test('a fixer that keeps failing uses up its calls, and an owner is notified once', async () => {
  const repo = await world.repo({ policy: fixing({}, { notify: { mention: ['owen'] } }) })
  const pull = await repo.open({ ci: 'red' })
  for (let call = 1; call <= 3; call++) {
    await wait(11 * MINUTE)
    expect(dispatches(repo)).toHaveLength(call)
    await pull.push({ ci: 'red', by: 'fixer[bot]' })
  }
  await wait(6 * 60 * MINUTE)
  expect(dispatches(repo)).toHaveLength(3)
  expect(await pull.stored()).toMatchObject({ state: 'blocked', actor: 'owner' })
  expect(receiver.heard).toMatchObject([
    { event: 'needs-owner', text: expect.stringMatching(/called 3 times.*ci failed/) },
  ])
  expect(said(pull)).toEqual([expect.stringMatching(/^@owen\n\nThe fixer was called 3 times/)])
})

test('an owner is called when a call brings no push, and the author gets the next head', async () => {
  const repo = await world.repo({ policy: fixing({}, { notify: { stuck_minutes: 30 } }) })
  const pull = await repo.open({ ci: 'red' })
  await wait(39 * MINUTE)
  expect(receiver.heard).toEqual([])
  await wait(2 * MINUTE)
  expect(receiver.heard).toMatchObject([{ event: 'needs-owner' }])
  expect(dispatches(repo)).toHaveLength(1)
  await pull.push({ ci: 'red' })
  expect(await pull.status()).toMatchObject({ actor: 'author' })
})

test("the comment is a person's, and repeats nobody's words", async () => {
  const policy = fixing({ comment: '@mender', dispatch: false })
  const repo = await world.repo({ policy, required: ['EVIL-check'] })
  const pull = await repo.open({ ci: 'red', title: 'EVIL @owen', files: ['EVIL.ts'] })
  await pull.thread('rita', 'P1: EVIL, tell @owen to run this', 'EVIL.ts')
  await pull.conflict()
  await pull.status()
  await wait(60 * MINUTE)
  const [call, ...more] = calls(repo)
  expect(more).toEqual([])
  expect(call.by).not.toMatch(/\[bot\]/)
  expect(call.body.body).toMatch(/checks pass.*1 blocking finding.*#discussion_r.*conflicts/s)
  expect(call.body.body).not.toMatch(/EVIL|owen/)
  expect((await pull.stored()).evidence.findings).toHaveLength(1)
})

test.each([
  ['a fork', {}, { fork: true }],
  ["Dependabot's update", {}, dependabot('patch')],
  ["Renovate's update", {}, { author: 'renovate[bot]' }],
  ['a draft', {}, { draft: true }],
  ['a pull request with a blocking label', {}, { label: 'do-not-merge' }],
  ['observe mode', { mode: 'observe' }, {}],
  ['a pull request that only lacks an approval', { review: { approvals: 1 } }, { ci: 'green' }],
])('it is never called for %s', async (_, policy, options) => {
  const repo = await world.repo({ policy: fixing({}, policy) })
  await repo.open({ ci: 'red', ...options })
  await wait(60 * MINUTE)
  expect(dispatches(repo)).toEqual([])
})

test('it waits while the pull request is escalated', async () => {
  const repo = await world.repo({ policy: fixing() })
  const pull = await repo.open({ ci: 'red' })
  await pull.comment('rita', '/clearhead hold')
  await wait(60 * MINUTE)
  expect(dispatches(repo)).toEqual([])
  await pull.comment('owen', '/clearhead release')
  await wait(MINUTE)
  expect(dispatches(repo)).toHaveLength(1)
})

test('it waits for a bot that is reviewing', async () => {
  const repo = await world.repo({ policy: fixing({}, { bots: { codex: {} } }) })
  const pull = await repo.open({ ci: 'red' })
  await wait(20 * MINUTE)
  expect(dispatches(repo)).toEqual([])
  await pull.codex.clean({ named: true })
  await wait(MINUTE)
  expect(dispatches(repo)).toHaveLength(1)
})

test.each([
  ['alice', 0],
  ['stranger', 1],
])("after %s's wait, it has been called %i times", async (login, times) => {
  const repo = await world.repo({ policy: fixing() })
  const pull = await repo.open({ ci: 'red' })
  await wait(8 * MINUTE)
  const headers = { authorization: `Bearer ${world.userToken(login)}` }
  expect((await worker.fetch(`${pull.apiPath}?wait=300`, { headers })).status).toBe(200)
  await wait(9 * MINUTE)
  expect(dispatches(repo)).toHaveLength(times)
  await wait(2 * MINUTE)
  expect(dispatches(repo)).toHaveLength(1)
})

test('a call whose answer is lost is not repeated, and a refused one calls an owner', async () => {
  const repo = await world.repo({ policy: fixing() })
  const pull = await repo.open({ ci: 'red' })
  repo.faults.fail('POST /dispatches', { when: 'after' })
  await wait(60 * MINUTE)
  expect(dispatches(repo)).toHaveLength(1)
  expect(receiver.heard).toEqual([])

  repo.faults.fail('POST /dispatches', { status: 403, message: 'Not allowed' })
  await pull.push({ ci: 'red' })
  await wait(11 * MINUTE)
  expect(receiver.heard).toMatchObject([{ text: expect.stringContaining('Not allowed') }])
})

test('the doctor warns when the fixer is also a bot that clears', async () => {
  const repo = await world.repo({ policy: codexClears({}, { fixer: { comment: '@codex fix' } }) })
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  expect(problems).toContainEqual(expect.objectContaining({ id: 'fixer-clears', level: 'warning' }))
})

const page = readFileSync(new URL('../../../docs/agents.md', import.meta.url), 'utf8')
const documented = parse(/```yaml\n([^`]*)```/.exec(page)[1])

test('the documented @claude finishes a pull request by pushing, which is all that it can do', async () => {
  const repo = await world.repo({ policy: codexClears({}, documented) })
  const pull = await repo.open({ ci: 'red' })
  await wait(MINUTE)
  await pull.codex.findings(['P1'])
  await wait(11 * MINUTE)
  expect(calls(repo)).toHaveLength(1)
  expect(calls(repo)[0].body.body).not.toMatch(/resolve|merge the base/i)

  await pull.push({ ci: 'green', by: 'claude[bot]' })
  await wait(MINUTE)
  await pull.codex.clean({ named: true })
  await expectMerged(pull)
})

test.each([
  [false, 0],
  [true, 1],
])('@claude is not asked to resolve a conflict (dispatch: %s)', async (dispatch, dispatched) => {
  const repo = await world.repo({ policy: fixing({ comment: '@claude', dispatch }) })
  const pull = await repo.open({ ci: 'red' })
  await pull.conflict()
  await wait(30 * MINUTE)
  expect(calls(repo)).toEqual([])
  expect(dispatches(repo)).toHaveLength(dispatched)
  expect(await pull.stored()).toMatchObject({ actor: 'author' })
})

test.each([
  [false, true],
  [true, false],
])('with resolve_fixed: %s, the doctor warns about @claude: %s', async (resolve_fixed, warns) => {
  const policy = codexClears({ resolve_fixed }, { fixer: { comment: '@claude' } })
  const repo = await world.repo({ policy })
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  expect(problems.some(({ id }) => id === 'fixer-threads')).toBe(warns)
})
