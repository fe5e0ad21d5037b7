/** Where GitHub's documented behaviour is easy to get wrong, and what a faulty setup is told. */
import { expect, test } from 'vitest'
import { eventually } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { withCron } from '../scale/support.ts'
import { expectHeld, expectMerged, merging, receiptsOf } from '../support.ts'

const { world, worker, wait } = useVirtualClearhead()

async function approved(options = {}, opening = {}) {
  const repo = await world.repo({ policy: merging(), ...options })
  const pull = await repo.open({ ci: 'green', ...opening })
  await pull.approve()
  return pull
}

async function doctor({ repo }) {
  return (await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()).problems
}

async function queuedStack(quirks = {}) {
  const repo = await world.repo({ policy: merging(), queue: true, quirks })
  const [bottom] = await repo.stack({ ci: 'green' }, { ci: 'green' })
  return bottom
}

test("a stack's member joins the merge queue asynchronously, with no method", async () => {
  const pull = await queuedStack()
  await pull.approve()
  await eventually(() => pull.queued)
  await wait(20_000)
  expect(pull.mergeCalls.map(({ body }) => body)).toEqual([
    { sha: pull.sha, merge_action: 'merge_queue' },
  ])
  expect((await pull.status()).state).toBe('cleared')
  await pull.groupCi('green')
  await pull.until('merged')
  const receipts = await receiptsOf(worker, pull.repo)
  expect(receipts.flatMap(({ kind, action }) => action ?? (kind === 'merge' ? kind : []))).toEqual([
    'enqueue',
  ])
})

test("a stack's member that is held while it joins the queue is taken out again", async () => {
  const pull = await queuedStack({ asyncMs: 5000 })
  await pull.approve()
  await eventually(() => pull.mergeCalls[0])
  await pull.label('do-not-merge')
  await wait(20_000)
  expect(pull.state.timeline.at(-1).type).toBe('RemovedFromMergeQueueEvent')
})

test("a refusal that comes only with the queue's late answer is shown", async () => {
  const pull = await queuedStack()
  pull.repo.faults.after('PUT /merge-async', () =>
    pull.repo.setRules({ queue: true, required: ['e2e'] }),
  )
  await pull.approve()
  await eventually(() => pull.mergeCalls[0])
  await wait(500)
  pull.repo.setRules({ queue: true, required: ['ci'] })
  await pull.until(({ auto_merge }) => /merge queue.*"e2e"/s.test(auto_merge.reason))
  await withCron({ worker, wait }, 30, () => pull.queued)
  expect(pull.queued).toBeTruthy()
})

test('"Re-run all checks" makes Clearhead look again', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await wait(10_000)
  await pull.quietly(() => pull.approve())
  await pull.rerequestSuite()
  await expectMerged(pull, { timeout: 5000 })
})

test('a status meets a required check whatever its letter case, as soon as it arrives', async () => {
  const pull = await approved(
    { required: [{ name: 'CI/Build', app: 'circleci' }] },
    { ci: undefined },
  )
  await pull.commitStatus('ci/build', 'red', { by: 'circleci[bot]' })
  await expectHeld(pull, 'ci', 'fail')
  await pull.commitStatus('Ci/build', 'green', { by: 'circleci[bot]' })
  await expectMerged(pull, { timeout: 5000 })
})

test.each(['classic', 'ruleset'])('a %s push restriction is named with its fix', async (kind) => {
  const pull = await approved({ kind, restrictPushes: true, required: ['ci'] })
  await pull.until(({ auto_merge }) =>
    /restricts who may push.*Add the App/s.test(auto_merge.reason),
  )
  const found = (await doctor(pull)).some(({ id }) => id === 'push-restricted')
  expect(found).toBe(kind === 'ruleset')
})

test.each([
  ['checks', 'read', /Checks: write/],
  ['checks', undefined, /Checks: (read|write)/],
  ['contents', 'read', /Contents: write/],
])('with %s at %s, the status and the doctor name the permission', async (id, level, named) => {
  const repo = await world.repo({ policy: merging() })
  repo.installation.permissions[id] = level
  const pull = await repo.open({ ci: 'green' })
  await pull.approve()
  const told = ({ problem, auto_merge }) => problem ?? auto_merge.reason
  const status = await pull.until((status) => named.test(told(status)))
  const { problem, fix } = (await doctor(pull)).find(({ id }) => id === 'permissions')
  expect(problem).toMatch(named)
  expect(told(status)).toContain(fix)
})

test.each([
  [401, 'A JSON web token could not be decoded', /GITHUB_PRIVATE_KEY is not a key of the App/],
  [404, 'Integration not found', /no App has the id in GITHUB_APP_ID/],
])('after %i "%s", the status and the doctor name the setting', async (status, message, named) => {
  const pull = await approved({}, { ci: 'pending' })
  await wait(10_000)
  pull.repo.revokeTokens()
  world.faults.fail(/ \/app\b|\/installation$/, { status, message, times: Infinity })
  await pull.ci('green')
  const { problem } = await pull.until(({ problem }) => named.test(problem))
  const [found] = await doctor(pull)
  expect(found).toMatchObject({ id: 'credentials', problem: expect.stringMatching(named) })
  expect(problem).toContain(found.fix)
})
