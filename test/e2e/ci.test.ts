import { expect, test } from 'vitest'
import { reportSuite } from '../github/tester/ci.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging } from './support.ts'

const { world, tick } = useVirtualClearhead()

async function approved({ ci = {}, ...repoOptions } = {}, options = {}) {
  const repo = await world.repo({ policy: merging({ ci }), ...repoOptions })
  const pull = await repo.open(options)
  await pull.approve()
  return pull
}

/** With nothing required, a head that has passed everything else still waits out its first minute. */
const ONLY_THE_MINUTE = /others may still register/
const ciOf = (decision) => decision.gates.find((gate) => gate.id === 'ci')
const untilCi = (pull, reason) => pull.until((decision) => reason.test(ciOf(decision).reason))

async function withOnlyCla() {
  const pull = await approved({ required: [] })
  await pull.commitStatus('cla', 'green', { by: 'cla-assistant[bot]' })
  return pull
}

test.each([
  ['no result', 'wait', () => {}],
  ['a red result', 'fail', (pull) => pull.commitStatus('ci', 'red')],
])("the author's own green status does not replace %s", async (_, status, report) => {
  const pull = await approved({ required: [], ci: { required: ['ci'] } })
  await report(pull)
  await pull.commitStatus('ci', 'green', { by: 'alice' })
  await expectHeld(pull, 'ci', status, /ignored.* ci from alice/)
  await pull.commitStatus('ci', 'green')
  await expectMerged(pull)
})

test("with nothing required, a pusher's green status hides no red one", async () => {
  const pull = await approved({ required: [] })
  await pull.push({ by: 'paula', commitAuthor: 'alice' })
  await pull.checkRun('lint', 'green')
  await pull.commitStatus('tests', 'red')
  await pull.commitStatus('tests', 'green', { by: 'paula' })
  await pull.commitStatus('tests', 'green', { by: 'alice' })
  await expectHeld(pull, 'ci', 'fail', /^tests failed/)
})

test("the author's own status is not CI on an otherwise empty head", async () => {
  const pull = await approved({ required: [] })
  await pull.commitStatus('tests', 'green', { by: 'alice' })
  await expectHeld(pull, 'ci', 'wait', /No CI has reported.*tests from alice/)
})

test('an App cannot pass its own pull request with a check run', async () => {
  const pull = await approved({}, { author: 'coder[bot]' })
  await pull.checkRun('ci', 'green', { app: 'coder' })
  await expectHeld(pull, 'ci', 'wait', /ci from coder\[bot\]/)
})

test('a login in ci.reporters may report on its own pull request', async () => {
  const pull = await approved({ ci: { reporters: ['alice'] } })
  await pull.commitStatus('ci', 'green', { by: 'alice' })
  await expectMerged(pull)
})

test.each([
  ['is queued', (pull) => pull.checkSuite('queued'), /workflow CI has not finished/],
  ['awaits approval', (pull) => pull.checkSuite('action_required'), /awaits approval/],
  ['has jobs to come', (pull) => pull.checkRun('build', 'green', { more: true }), /not finished/],
])('with nothing required, it waits for a workflow that %s', async (_, begin, reason) => {
  const pull = await withOnlyCla()
  await pull.checkSuite('queued', { app: 'sleeper' })
  await begin(pull)
  await expectHeld(pull, 'ci', 'wait', reason)
  await pull.checkRun('test', 'green')
  await untilCi(pull, ONLY_THE_MINUTE)
})

test('a workflow that fails to start is heard of, and a new run replaces it', async () => {
  const pull = await withOnlyCla()
  await expectHeld(pull, 'ci', 'wait', ONLY_THE_MINUTE)
  await pull.checkSuite('startup_failure')
  await untilCi(pull, /workflow CI failed/)
  await expectHeld(pull, 'ci', 'fail')
  await pull.checkRun('test', 'green', { newSuite: true })
  await untilCi(pull, ONLY_THE_MINUTE)
})

test("a required check waits for its workflow's new run, but for no other workflow", async () => {
  const pull = await approved({}, { ci: 'green', draft: true })
  await pull.checkSuite('queued', { workflow: 'Docs' })
  await pull.checkSuite('startup_failure', { workflow: 'Nightly' })
  await pull.checkSuite('queued', { newSuite: true })
  await pull.ready()
  await expectHeld(pull, 'ci', 'wait', /workflow CI has not finished/)
  await pull.checkRun('ci', 'green', { more: true })
  await expectMerged(pull)
})

test('a suite that finishes with no further job wakes the pull request', async () => {
  const pull = await approved({}, { ci: 'green', draft: true })
  await pull.checkSuite('queued', { event: 'push' })
  await pull.ready()
  await expectHeld(pull, 'ci', 'wait')
  await pull.checkSuite('skipped', { event: 'push' })
  await expectMerged(pull)
})

test("a fork's runs of the same commit neither hold nor pass a pull request", async () => {
  const pull = await approved({ required: [], ci: { required: ['ci'] } }, { ci: 'red' })
  const theirs = await pull.repo.open({ fork: true, author: 'stranger' })
  const fork = theirs.state.headRepo
  await pull.checkRun('ci', 'green', { fork })
  await expectHeld(pull, 'ci', 'fail')
  await pull.checkSuite('action_required', { fork, newSuite: true })
  await pull.checkRun('ci', 'green')
  await expectMerged(pull)
})

test("a fork's own pull request waits for its runs to be approved", async () => {
  const pull = await approved({ required: [] }, { fork: true })
  await pull.checkSuite('action_required', { fork: pull.state.headRepo })
  await expectHeld(pull, 'ci', 'wait', /awaits approval/)
})

test('a suite past the first hundred is read too', async () => {
  const pull = await approved({}, { ci: 'green', draft: true })
  const { repo } = pull
  await repo.act(() => {
    for (let i = 0; i < 120; i++)
      reportSuite(repo.hub, repo.state, pull.sha, 'queued', { workflow: `Other ${i}` })
  })
  await pull.checkSuite('queued', { newSuite: true })
  await pull.ready()
  await expectHeld(pull, 'ci', 'wait', /workflow CI has not finished/)
  await pull.checkRun('ci', 'green')
  await expectMerged(pull)
})

test('a list of suites that GitHub refuses is unknown, not empty', async () => {
  const pull = await approved({}, { ci: 'green', draft: true })
  pull.repo.quirks.hiddenSuites = true
  await pull.ready()
  await expectHeld(pull, 'ci', 'wait', /did not list the workflow runs/)
  pull.repo.quirks.hiddenSuites = false
  await pull.refresh()
  await expectMerged(pull)
})

test('a check that was skipped on the draft must run once it is ready', async () => {
  const pull = await approved({}, { draft: true })
  await pull.checkRun('ci', 'skipped')
  await pull.ready()
  const decision = await expectHeld(pull, 'ci', 'wait', /ci was skipped .* draft/)
  expect(ciOf(decision).next).toMatch(/ready_for_review/)
  await tick()
  await pull.checkRun('ci', 'skipped', { newSuite: true })
  await expectMerged(pull)
})

test.each([
  ['before', false],
  ['between its spells as', true],
])('a check that was skipped %s a draft needs no new run', async (_, draft) => {
  const repo = await world.repo({ policy: merging({}) })
  const pull = await repo.open({ draft })
  if (draft) await pull.ready()
  await tick()
  await pull.checkRun('ci', 'skipped')
  await tick()
  await pull.toDraft()
  await tick()
  await pull.ready()
  await pull.approve()
  await expectMerged(pull)
})

test('a check that was skipped after it became a draft again must run', async () => {
  const pull = await approved({})
  await pull.toDraft()
  await pull.checkRun('ci', 'skipped')
  await tick()
  await pull.ready()
  await expectHeld(pull, 'ci', 'wait', /ci was skipped .* draft/)
})

test('ci.trust_draft_skips lets a skip on the draft pass', async () => {
  const pull = await approved({ ci: { trust_draft_skips: true } }, { draft: true })
  await pull.checkRun('ci', 'skipped')
  await pull.ready()
  await expectMerged(pull)
})

test.each([
  ['unpinned', 'ci'],
  ['pinned', { name: 'ci', app: 'in-house' }],
])("a private App's %s check run is judged", async (_, check) => {
  const pull = await approved({ required: [check], quirks: { privateApps: ['in-house'] } })
  await pull.checkRun('ci', 'red', { app: 'in-house' })
  await expectHeld(pull, 'ci', 'fail')
  await pull.checkRun('ci', 'green', { app: 'in-house' })
  await expectMerged(pull)
})

test("a private App's check run does not pass for another App's", async () => {
  const required = [{ name: 'ci', app: 'buildkite' }]
  const pull = await approved({ required, quirks: { privateApps: ['in-house'] } })
  await pull.checkRun('ci', 'green', { app: 'in-house' })
  await expectHeld(pull, 'ci', 'wait', /Only the App with id/)
})

test('the pin of a status to a private App is left to GitHub', async () => {
  const required = [{ name: 'ci', app: 'in-house' }]
  const pull = await approved({ required, quirks: { privateApps: ['in-house'] } }, { draft: true })
  await pull.commitStatus('ci', 'green', { by: 'in-house[bot]' })
  expect(await pull.gate('ci')).toMatchObject({
    status: 'pass',
    reason: expect.stringMatching(/in-house\[bot\] is a private App.*GitHub/),
  })
  await pull.ready()
  await expectMerged(pull)
})

test('a run that a newer run of its workflow cancelled gives way to that run', async () => {
  const pull = await approved({ required: [], ci: { required: ['ci'] } })
  await pull.checkRun('ci', 'cancelled', { event: 'push' })
  await expectHeld(pull, 'ci', 'fail')
  await pull.checkSuite('queued')
  // GitHub tells other Apps of a suite only when it ends.
  await pull.refresh()
  await expectHeld(pull, 'ci', 'wait')
  await pull.checkRun('ci', 'green')
  await expectMerged(pull)
})
