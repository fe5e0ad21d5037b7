import { describe, expect, test } from 'vitest'
import { suiteKey } from '../../../src/core/inputs/checks.ts'
import { parseSuites } from '../../../src/github/ci/suites.ts'
import { checkDelay } from '../../../src/pull/plan.ts'
import { A, alice, at, B, check, gate, rita, us } from '../builders.ts'

const buildkite = { id: 20, login: 'buildkite[bot]' }
const NOTHING = { required: [] }
const READY = { events: [{ kind: 'ready', at: at(50), by: alice }] }

const suite = (id, state, { workflow = 1, event = 'pull_request', created = 1 } = {}) => {
  const unfinished = ['queued', 'in_progress', 'waiting'].includes(state)
  return {
    id,
    workflow: workflow && { id: workflow, name: `W${workflow}`, event },
    status: unfinished ? state : 'completed',
    conclusion: unfinished ? null : state,
    createdAt: at(created),
  }
}
const status = (name, conclusion, by, fields = {}) =>
  check(name, conclusion, { kind: 'status', origin: '', suite: null, app: null, by, ...fields })

/** Each workflow run is a suite and the conclusions of its jobs, by name. */
function actions(...runs) {
  const checks = runs.flatMap(([{ id, workflow, createdAt }, jobs = {}]) =>
    Object.entries(jobs).map(([name, conclusion]) =>
      check(name, conclusion, {
        suite: id,
        origin: workflow ? `${workflow.id}:${workflow.event}` : `${id}`,
        startedAt: createdAt,
        // A job that is cancelled in its first second never started.
        ...(conclusion === 'cancelled' && { completedAt: createdAt + 1000 }),
      }),
    ),
  )
  return { suites: runs.map(([one]) => one), checks }
}
const green = [suite(1, 'success'), { ci: 'success' }]
const other = (state, jobs?) => [suite(2, state, { workflow: 2 }), jobs]

describe('who may report', () => {
  const own = (replaced?) => status('ci', 'success', alice, { replaced })
  const lint = check('lint', 'success')
  test.each([
    ["another person's status", 'pass', 'pass', [status('ci', 'success', rita)]],
    ["the author's status alone", 'wait', 'wait', [own([])]],
    ["the author's status beside other CI", 'wait', 'pass', [own([]), lint]],
    ['one that replaced a red', 'fail', 'fail', [own([status('ci', 'error', buildkite)]), lint]],
    ['one that replaced a pending', 'wait', 'wait', [own([status('ci', null, buildkite)]), lint]],
    ['one that replaced a green', 'pass', 'pass', [own([status('ci', 'success', buildkite)])]],
    ['one whose history is unknown', 'wait', 'wait', [own(), lint]],
    ['one beside a green run', 'pass', 'pass', [own([]), check('ci', 'success')]],
    ['one beside a red run', 'fail', 'fail', [own([]), check('ci', 'failure')]],
    ["the author's red status", 'fail', 'fail', [status('ci', 'failure', alice), lint]],
    [
      'a run of an unknown App',
      'wait',
      'wait',
      [check('ci', 'success', { app: null, by: { id: 0, login: 'ghost' } })],
    ],
  ])('%s: %s if required, %s if not', (_, ifRequired, ifNot, checks) => {
    expect(gate('ci', { checks }).status).toBe(ifRequired)
    expect(gate('ci', { checks, ...NOTHING }).status).toBe(ifNot)
  })
})

describe('workflow runs', () => {
  const push = { event: 'push' }
  const cancelled = [suite(1, 'cancelled', push), { ci: 'cancelled' }]
  const hidden = { workflow: null }
  test.each([
    ['another workflow is queued', 'pass', 'wait', [green, other('queued')]],
    ['another awaits approval', 'pass', 'wait', [green, other('action_required')]],
    ['another has jobs to come', 'pass', 'wait', [green, other('in_progress', { a: 'success' })]],
    ['another failed to start', 'pass', 'fail', [green, other('startup_failure')]],
    [
      'another failed after green jobs',
      'pass',
      'fail',
      [green, other('failure', { a: 'success' })],
    ],
    ['another was skipped', 'pass', 'pass', [green, other('skipped')]],
    [
      'its own has optional jobs to come',
      'pass',
      'wait',
      [[suite(1, 'in_progress'), { ci: 'success' }]],
    ],
    ['its own is queued for a re-run', 'wait', 'wait', [[suite(1, 'queued'), { ci: 'success' }]]],
    ['its own started anew', 'wait', 'wait', [green, [suite(2, 'in_progress'), { a: 'success' }]]],
    ['its own is queued for another event', 'wait', 'wait', [[suite(0, 'queued', push)], green]],
    ['its new run failed to start', 'fail', 'fail', [green, [suite(2, 'startup_failure')]]],
    [
      'a newer run replaced one that failed to start',
      'pass',
      'pass',
      [[suite(0, 'startup_failure')], green],
    ],
    ['a newer run replaced one that never started', 'pass', 'pass', [[suite(0, 'queued')], green]],
    [
      'a skipped run follows a queued one',
      'wait',
      'wait',
      [[suite(0, 'queued')], [suite(1, 'skipped'), { a: 'skipped' }]],
    ],
    [
      'a newer run of a hidden workflow is queued',
      'wait',
      'wait',
      [[suite(1, 'success', hidden), { ci: 'success' }], [suite(2, 'queued', hidden)]],
    ],
    [
      'cancelled, and the newer run passed',
      'pass',
      'pass',
      [cancelled, [suite(2, 'success'), { ci: 'success' }]],
    ],
    ['cancelled, and the newer run is queued', 'wait', 'wait', [cancelled, [suite(2, 'queued')]]],
    [
      'cancelled, and the newer run skipped it',
      'fail',
      'fail',
      [cancelled, [suite(2, 'success'), { ci: 'skipped', a: 'success' }]],
    ],
    [
      'cancelled, and another workflow passed',
      'fail',
      'fail',
      [cancelled, other('success', { ci: 'success' })],
    ],
    [
      'red, and another event passed',
      'fail',
      'fail',
      [[suite(0, 'failure', push), { ci: 'failure' }], green],
    ],
  ])('%s: %s if required, %s if not', (_, ifRequired, ifNot, runs) => {
    expect(gate('ci', actions(...runs)).status).toBe(ifRequired)
    expect(gate('ci', { ...actions(...runs), ...NOTHING }).status).toBe(ifNot)
  })

  test('ci.allow_none does not excuse a workflow that awaits approval', () => {
    const changes = { ...actions(other('action_required')), ...NOTHING }
    expect(gate('ci', { ...changes, policy: { ci: { allow_none: true } } }).status).toBe('wait')
  })

  test('an unknown list waits, and a receipt from before suites were read does not', () => {
    expect(gate('ci', { suites: null }).status).toBe('wait')
    expect(gate('ci', { suites: null, ...NOTHING }).status).toBe('wait')
    expect(gate('ci', { suites: undefined }).status).toBe('pass')
  })

  const page = (nodes, hasNextPage = false) => ({ nodes, pageInfo: { hasNextPage } })
  test.each([
    ['is refused', { oid: A, checkSuites: null }],
    ['has a hole', { oid: A, checkSuites: page([null]) }],
    ['goes on', { oid: A, checkSuites: page([], true) }],
    ["is another commit's", { oid: B, checkSuites: page([]) }],
    ['has no commit', undefined],
  ])('a list that %s is unknown', (_, raw) => {
    expect(parseSuites([raw], A)).toBeNull()
  })
})

describe('skips on a draft', () => {
  const skipped = (id, options) => [suite(id, 'skipped', options), { ci: 'skipped' }]
  test.each([
    ['before it was ready', 'wait', 'wait', [skipped(1, { created: 49 })]],
    ['in the same second', 'wait', 'wait', [skipped(1, { created: 50 })]],
    ['after it was ready', 'pass', 'pass', [skipped(1, { created: 51 })]],
    ['and again afterwards', 'pass', 'pass', [skipped(1, {}), skipped(2, { created: 51 })]],
    ['for a push', 'wait', 'pass', [skipped(1, { event: 'push' })]],
    [
      'for a push, and run for the pull request',
      'pass',
      'pass',
      [skipped(0, { event: 'push' }), green],
    ],
    [
      'and passed by another workflow',
      'wait',
      'wait',
      [skipped(1, {}), other('success', { ci: 'success' })],
    ],
  ])('skipped %s: %s if required, %s if not', (_, ifRequired, ifNot, runs) => {
    const changes = { ...actions(...runs), ...READY }
    expect(gate('ci', changes).status).toBe(ifRequired)
    expect(gate('ci', { ...changes, ...NOTHING }).status).toBe(ifNot)
    expect(gate('ci', { ...changes, policy: { ci: { trust_draft_skips: true } } }).status).toBe(
      'pass',
    )
  })

  test('a job of a run that began on the draft counts as skipped on the draft', () => {
    const checks = [check('ci', 'skipped', { startedAt: at(60), completedAt: at(60) })]
    expect(gate('ci', { checks, suites: [suite(1, 'skipped')], ...READY }).status).toBe('wait')
  })
})

describe('the end of a suite', () => {
  const [one, two] = [suiteKey(1), suiteKey(2)]
  test.each([
    ['costs no pass when its jobs said everything', 'success', 3, ['ci'], ['ci'], null],
    ['costs no pass when an optional job failed', 'failure', 3, ['ci'], [], null],
    ['costs no pass once the pull request is closed', 'startup_failure', 0, [], [], null],
    ['wakes when it failed with no jobs', 'startup_failure', 0, null, [], 0],
    ['wakes when it was the last one awaited', 'success', 3, null, [one], 0],
    ['wakes when it may replace an awaited one', 'success', 3, null, [two], 0],
    ['is collected while another is awaited', 'success', 3, null, [one, two], 30_000],
  ])('%s', (_, conclusion, runs, matter, awaited, delay) => {
    const news = { sha: A, name: one, conclusion, suite: { runs } }
    expect(checkDelay(news, { sha: A, checks: { matter, awaited } }, [news], false)).toBe(delay)
  })
})

test.each([
  ['a green check', {}, 'pass', 'ci-passed', null],
  ['a red check', { checks: [check('ci', 'failure')] }, 'fail', 'ci-failed', 'author'],
  ['no result', { checks: [] }, 'wait', 'ci-pending', 'machine'],
  ['no CI at all', { checks: [], required: [] }, 'wait', 'ci-none', 'machine'],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('ci', changes)).toMatchObject({ status, code, actor })
})

test.each([
  ['nothing reported', { checks: [] }, 'wait'],
  [
    'nothing reported, with allow_none',
    { checks: [], policy: { ci: { allow_none: true } } },
    'pass',
  ],
  ['a head under 60 s old', { now: 59 }, 'wait'],
  ['a head 60 s old', { now: 60 }, 'pass'],
  ['one red among green', { checks: [check('a', 'success'), check('b', 'timed_out')] }, 'fail'],
  ['neutral and skipped', { checks: [check('a', 'neutral'), check('b', 'skipped')] }, 'pass'],
  ['only our own check', { checks: [check('clearhead', 'success', { app: us.id })] }, 'wait'],
  [
    'two jobs of one name at once',
    { checks: [check('a', 'failure', { completedAt: at(9) }), check('a', 'success')] },
    'fail',
  ],
  ["another commit's checks", { checks: null }, 'wait'],
])('ci with nothing required: %s', (_, changes, status) => {
  expect(gate('ci', { required: [], ...changes }).status).toBe(status)
})
