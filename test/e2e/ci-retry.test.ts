/** `ci.retry` gives a flaky job one more try, and every flake is recorded. */
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { Client } from '../http/pages/client.ts'
import { MINUTE, SECOND, useStories } from './evidence/support.ts'
import { merging } from './support.ts'

const stage = useStories()
const { world, worker, tick, wait, held, merged } = stage

const RERUN = 'POST /rerun-failed-jobs'
const reruns = ({ repo }) => repo.requests.filter(({ path }) => path.endsWith('/rerun-failed-jobs'))
const report = async ({ repo }, name) =>
  (await worker.api(`/api/repos/${repo.fullName}/${name}`)).json()

async function approved({
  ci = {},
  policy = {},
  actions = 'write',
  pushedBy = '',
  ...options
} = {}) {
  const repo = await world.repo({
    policy: merging({ ci: { required: ['ci'], retry: ['e2e*'], ...ci }, ...policy }),
    required: [],
  })
  repo.installation.permissions.actions = actions
  const head = pushedBy ? await repo.push({ branch: options.branch, by: pushedBy }) : undefined
  const pull = await repo.open({ head, ...options })
  await pull.approve()
  await tick()
  return pull
}

/** Reports the jobs of one attempt, a few seconds apart. The run ends with the last. */
async function run(pull, jobs, options = {}) {
  const entries = Object.entries(jobs)
  for (const [index, [name, result]] of entries.entries()) {
    await pull.checkRun(name, result, { more: index < entries.length - 1, ...options })
    await wait(3 * SECOND)
  }
  await wait(20 * SECOND)
}

const FLAKY = { 'e2e (linux)': 'red', ci: 'red' }
const GREEN = { 'e2e (linux)': 'green', ci: 'green' }

describe('ci.retry', () => {
  test("runs the failed jobs again, on a machine's turn, and then it merges", async () => {
    const pull = await approved()
    await run(pull, FLAKY)
    expect(reruns(pull)).toMatchObject([{ status: 201 }])
    await held(pull, 'ci', { status: 'wait', actor: 'machine' })
    await run(pull, GREEN)
    await merged(pull)
  })

  test.each([
    ['runs again a new head that its own re-run cancelled', 0, 2],
    ['leaves alone a new head that was cancelled much later', 5 * MINUTE, 1],
  ])('%s', async (_, later, expected) => {
    const pull = await approved()
    await run(pull, FLAKY)
    await pull.push()
    await wait(later)
    await run(pull, { build: 'cancelled', ci: 'cancelled' })
    expect(reruns(pull)).toHaveLength(expected)
  })

  test('leaves alone a new head whose run a newer one cancelled', async () => {
    const pull = await approved()
    await run(pull, FLAKY)
    await pull.push()
    await pull.checkRun('build', 'green', { more: true })
    await pull.checkRun('unit', 'pending', { more: true })
    await wait(3 * SECOND)
    await Promise.all([
      pull.checkRun('unit', 'cancelled', { more: true }),
      pull.checkRun('ci', 'cancelled'),
      pull.checkRun('title', 'green', { newSuite: true, more: true }),
      pull.checkRun('build', 'skipped', { more: true }),
      pull.checkRun('unit', 'skipped', { more: true }),
      pull.checkRun('ci', 'skipped'),
    ])
    await wait(MINUTE)
    expect(reruns(pull)).toHaveLength(1)
  })

  test('waits until the whole workflow run has ended', async () => {
    const pull = await approved({ ci: { required: ['e2e'] } })
    await pull.checkRun('slow', 'pending')
    await run(pull, { e2e: 'red' })
    await held(pull, 'ci', { code: 'ci-retry-later', actor: 'machine' })
    expect(reruns(pull)).toEqual([])
    await run(pull, { slow: 'green' })
    expect(reruns(pull)).toMatchObject([{ status: 201 }])
  })

  test('gives each head one second try, even after a new run or in another pull request', async () => {
    const pull = await approved()
    await run(pull, FLAKY)
    await run(pull, FLAKY)
    await held(pull, 'ci', { status: 'fail', actor: 'author', reason: /no further try/ })
    await pull.close()
    const copy = await pull.repo.open({ branch: pull.branch, head: pull.sha })
    await held(copy, 'ci', { actor: 'author', reason: /no further try/ })
    await copy.checkRun('e2e (linux)', 'red', { newSuite: true, more: true })
    await run(copy, { ci: 'red' })
    expect(reruns(pull)).toHaveLength(1)
    await copy.push()
    await run(copy, FLAKY)
    expect(reruns(pull)).toHaveLength(2)
  })

  test("leaves alone another branch's run, which could cancel that branch's newer one", async () => {
    const first = await approved()
    const { repo, sha } = first
    await first.checkRun('e2e (linux)', 'pending', { more: true })
    for (const suite of repo.state.suites) suite.branch = first.branch
    await repo.open({ branch: 'copy', head: sha })
    await first.push()
    await repo.checkRun(sha, 'e2e (linux)', 'red', { more: true })
    await repo.checkRun(sha, 'ci', 'red')
    await wait(MINUTE)
    expect(reruns(first)).toEqual([])
  })

  test.each([
    ['another job failed first', {}, { lint: 'red', ...FLAKY }],
    ['someone cancelled the job', {}, { e2e: 'cancelled', ci: 'red' }],
    ['the mode is observe', { policy: { mode: 'observe' } }, FLAKY],
    ["it is an outsider's fork", { author: 'stranger', fork: true }, FLAKY],
    ['no check is listed', { ci: { retry: [] } }, FLAKY],
  ])('does nothing if %s', async (_, options, jobs) => {
    const pull = await approved(options)
    await run(pull, jobs)
    expect(await pull.gate('ci')).toMatchObject({ status: 'fail', actor: 'author' })
    expect(reruns(pull)).toEqual([])
  })

  test.each([
    ["the train's run", {}, 'clearhead/train/main/1'],
    ["a branch's own run, when an outsider opens a pull request", { author: 'stranger' }, 'dev'],
  ])('leaves alone %s from that branch', async (_, options, branch) => {
    const pull = await approved({ ...options, branch, pushedBy: 'owen' })
    await run(pull, FLAKY, { event: 'push', branch })
    await held(pull, 'ci', { status: 'fail' })
    expect(reruns(pull)).toEqual([])
  })

  test('does nothing while another workflow has really failed', async () => {
    const pull = await approved({ ci: { required: ['ci', 'lint'] } })
    await run(pull, { lint: 'red' }, { workflow: 'Lint' })
    await run(pull, FLAKY)
    await held(pull, 'ci', { status: 'fail', actor: 'author' })
    expect(reruns(pull)).toEqual([])
  })

  test('leaves alone a head that was replaced unannounced', async () => {
    const pull = await approved()
    pull.repo.faults.before('GET /actions/runs', async () => {
      pull.repo.faults.webhooks = 'hold'
      await pull.push()
    })
    await run(pull, FLAKY)
    expect(pull.heads).toHaveLength(2)
    expect(reruns(pull)).toEqual([])
  })

  test("a refusal makes it the author's turn, and a re-run by hand still counts", async () => {
    const pull = await approved({ actions: 'read' })
    await run(pull, FLAKY)
    await held(pull, 'ci', { code: 'ci-failed', actor: 'author', reason: /Actions: write/ })
    expect(reruns(pull)).toMatchObject([{ status: 403 }])
    await run(pull, GREEN)
    await merged(pull)
  })

  test.each([
    ['before', { actor: 'author', reason: /no new run began/ }],
    ['after', { actor: 'machine' }],
  ])('a request that fails %s it takes effect is not repeated', async (when, gate) => {
    const pull = await approved()
    pull.repo.faults.fail(RERUN, { when })
    await run(pull, FLAKY)
    await held(pull, 'ci', gate)
    expect(reruns(pull)).toHaveLength(1)
  })
})

describe('the record of flakes', () => {
  test('counts a re-run by anyone once, and the doctor proposes the line', async () => {
    const pull = await approved({ ci: { required: ['ci', 'deploy'], retry: ['old'] } })
    const name = 'e2e <b>"1"'
    for (const result of ['red', 'green', 'green']) {
      await pull.commitStatus('buildkite', result)
      await run(pull, { [name]: result, ci: 'green' })
      await pull.refresh()
    }
    expect((await report(pull, 'metrics')).flakes).toMatchObject([
      { check: 'buildkite', count: 1, actions: false },
      { check: name, count: 1, on_train: 0, actions: true },
    ])
    const proposal = (await report(pull, 'doctor')).problems.find(({ id }) => id === 'flakes')
    expect(parse(proposal.lines.join('\n'))).toEqual({ ci: { retry: ['old', name] } })
    const owen = await new Client(stage).signIn('owen')
    const { text, html } = await owen.request(`/repos/${pull.repo.fullName}`)
    expect(text).toMatch(/Flaky checks times buildkite 1 e2e <b>"1" 1/)
    expect(html).not.toContain('e2e <b>')
  })

  test.each([
    ['a push', 'red', (pull) => pull.push(), {}],
    ['a new run, which may test another merge', 'red', () => {}, { newSuite: true }],
    ['a cancellation', 'cancelled', () => {}, {}],
  ])('has no pass that follows %s', async (_, first, between, options) => {
    const pull = await approved({ ci: { retry: [] } })
    await pull.checkRun('ci', 'pending')
    await wait(20 * SECOND)
    await run(pull, { ci: first })
    await between(pull)
    await run(pull, { ci: 'green' }, options)
    await wait(MINUTE)
    expect((await report(pull, 'metrics')).flakes).toEqual([])
  })

  test.each([
    ['read', true],
    ['write', false],
  ])('with Actions: %s, the doctor warns about ci.retry: %s', async (actions, warns) => {
    const { problems } = await report(await approved({ actions }), 'doctor')
    expect(problems.some(({ id }) => id === 'retry-permission')).toBe(warns)
  })
})
