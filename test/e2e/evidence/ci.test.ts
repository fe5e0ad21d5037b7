/** A check passes only if it really judged this code, on this base. */
import { describe, expect, test } from 'vitest'
import { merging } from '../support.ts'
import { MINUTE, SECOND, useStories } from './support.ts'

const { world, tick, wait, held, merged, press } = useStories()

/** GitHub requires nothing here, so only Clearhead stands between the code and the base. */
async function approved(ci = { required: ['ci'] }, options = {}) {
  const repo = await world.repo({ policy: merging({ ci }), required: [] })
  const pull = await repo.open(options)
  await pull.approve()
  await tick()
  return pull
}

/** Reports the jobs of one workflow run in order. The run ends with the last. */
async function run(pull, jobs, options = {}) {
  const entries = Object.entries(jobs)
  for (const [index, [name, result]] of entries.entries()) {
    const more = index < entries.length - 1
    await pull.checkRun(name, result, { ...options, more, newSuite: index === 0 })
  }
}

async function runThenCancel(pull, name, options = {}) {
  await pull.checkRun(name, 'pending', options)
  await wait(20 * SECOND)
  await pull.checkRun(name, 'cancelled', options)
}

describe('a skipped job', () => {
  test('does not pass when another job of its run failed', async () => {
    const pull = await approved()
    await run(pull, { unit: 'red', ci: 'skipped' })
    await held(pull, 'ci', { status: 'fail', actor: 'author', reason: /^unit failed.*ci/ })
    expect((await pull.stored()).evidence.failed_checks).toMatchObject([{ name: 'unit' }])
  })

  test('does not pass while the job that failed is run again', async () => {
    const pull = await approved()
    await run(pull, { unit: 'red', ci: 'skipped' })
    await pull.rerun('unit')
    await held(pull, 'ci', { status: 'wait' })
    await pull.checkRun('unit', 'green', { more: true })
    await held(pull, 'ci', { status: 'wait' })
    await pull.checkRun('ci', 'green')
    await merged(pull)
  })

  test('does not pass because a later run skips the job that failed too', async () => {
    const pull = await approved()
    await run(pull, { unit: 'red', ci: 'skipped' })
    await run(pull, { greet: 'green', unit: 'skipped', ci: 'skipped' })
    await held(pull, 'ci', { status: 'fail', reason: /^unit failed/ })
  })

  test('passes when a path filter skipped it', async () => {
    const pull = await approved()
    await run(pull, { changes: 'green', ci: 'skipped' })
    await merged(pull)
  })

  test('passes beside a failed job that ci.ignore names', async () => {
    const pull = await approved({ required: ['ci'], ignore: ['canary'] })
    await run(pull, { canary: 'red', ci: 'skipped' })
    await merged(pull)
  })

  test.each(['skipped', 'neutral'])('ci.must_run does not accept %s', async (result) => {
    const pull = await approved({ required: ['ci'], must_run: ['c*'] })
    await run(pull, { changes: 'green', ci: result })
    await held(pull, 'ci', { status: 'fail', reason: /ci\.must_run/ })
    await pull.checkRun('ci', 'green')
    await merged(pull)
  })
})

describe('a failure', () => {
  test.each([
    ['a new run skips the job', 'skipped', { newSuite: true }],
    ['a new run ends as neutral', 'neutral', { newSuite: true }],
    ['a re-run skips the job', 'skipped', {}],
  ])('stands when %s', async (_, result, options) => {
    const pull = await approved()
    await pull.checkRun('ci', 'red').then(tick)
    await pull.checkRun('ci', result, options)
    await held(pull, 'ci', { status: 'fail', reason: /^ci failed/ })
    await pull.checkRun('ci', 'green')
    await merged(pull)
  })

  test('stands when a re-run skips the job, although no webhook told of it', async () => {
    const pull = await approved()
    await wait(5 * MINUTE)
    await pull.quietly(() => pull.checkRun('ci', 'red'))
    await wait(10 * SECOND)
    await pull.checkRun('ci', 'skipped')
    await held(pull, 'ci', { status: 'fail' })
  })

  test('may lie behind a skip while GitHub refuses to list the earlier runs', async () => {
    const pull = await approved()
    await wait(5 * MINUTE)
    await pull.quietly(() => pull.checkRun('ci', 'red'))
    await wait(10 * SECOND)
    const listsRuns = ({ path }) => /commits\/\w+\/check-runs/.test(path)
    const mend = pull.repo.faults.fail(listsRuns, { status: 404, times: Infinity })
    await pull.checkRun('ci', 'skipped')
    await held(pull, 'ci', { status: 'wait', actor: 'machine' })
    mend()
    await wait(15 * MINUTE)
    await held(pull, 'ci', { status: 'fail' })
  })

  test.each([
    ['told', (_, act) => act()],
    ['did not tell', (pull, act) => pull.quietly(act)],
  ])('outlasts a cancelled re-run and then a skip, if a webhook %s of it', async (_, report) => {
    const pull = await approved()
    await pull.checkRun('ci', 'pending')
    await wait(5 * MINUTE)
    await report(pull, () => pull.checkRun('ci', 'red'))
    await wait(10 * SECOND)
    await pull.checkRun('ci', 'cancelled').then(tick)
    await run(pull, { greet: 'green', ci: 'skipped' })
    await held(pull, 'ci', { status: 'fail', reason: /^ci failed/ })
    await run(pull, { ci: 'green' })
    await merged(pull)
  })

  test.each(['github-actions[bot]', 'circleci[bot]', 'tom'])(
    "is not ended by %s's status of the same name",
    async (by) => {
      const pull = await approved()
      await pull.commitStatus('ci', 'red').then(tick)
      await pull.commitStatus('ci', 'green', { by })
      await held(pull, 'ci', { status: 'fail', reason: /buildkite\[bot\]/ })
      await pull.commitStatus('ci', 'green')
      await merged(pull)
    },
  )

  test("is not ended by another App's status when no webhook told of it", async () => {
    const first = await approved()
    await first.commitStatus('ci', 'green')
    await merged(first)
    const pull = await first.repo.open()
    await pull.approve()
    await wait(5 * MINUTE)
    await pull.quietly(() => pull.commitStatus('ci', 'red'))
    await pull.commitStatus('ci', 'green', { by: 'circleci[bot]' })
    await held(pull, 'ci', { status: 'fail' })
  })

  test('is ended by a login in ci.reporters', async () => {
    const pull = await approved({ required: ['ci'], reporters: ['tom'] })
    await pull.commitStatus('ci', 'red').then(tick)
    await pull.commitStatus('ci', 'green', { by: 'tom' })
    await merged(pull)
  })

  test('is not ended by the first App that is seen to post that name', async () => {
    const pull = await approved()
    await wait(5 * MINUTE)
    await pull.quietly(() => pull.commitStatus('ci', 'red'))
    await pull.commitStatus('ci', 'green', { by: 'circleci[bot]' })
    await held(pull, 'ci', { status: 'fail' })
    await pull.comment('rita', 'Is it green now?')
    await held(pull, 'ci', { status: 'fail' })
  })

  test("an App's usual green status costs no request for its history", async () => {
    const first = await approved()
    await first.commitStatus('ci', 'green')
    await merged(first)
    const pull = await first.repo.open()
    await pull.approve()
    await pull.commitStatus('ci', 'green')
    await merged(pull)
    const histories = pull.repo.requests.filter(({ path }) => path.endsWith('/statuses'))
    expect(histories.map(({ path }) => path.includes(first.sha))).toEqual([true])
  })
})

describe("a result on GitHub's test merge commit", () => {
  async function reportedThere(result) {
    const pull = await approved({})
    await pull.repo.commitStatus(pull.makeTestMerge(), 'jenkins', result)
    await pull.checkRun('lint', 'green')
    return pull
  }

  test.each([
    ['red', 'fail'],
    ['pending', 'wait'],
  ])('holds the head while it is %s', async (result, status) => {
    const pull = await reportedThere(result)
    await held(pull, 'ci', { status, reason: /jenkins/ })
    await pull.repo.commitStatus(pull.state.testMerge.sha, 'jenkins', 'green')
    await merged(pull, 20 * MINUTE)
  })

  test('says nothing about a later head', async () => {
    const pull = await reportedThere('red')
    await pull.push().then(tick)
    await pull.checkRun('lint', 'green')
    await pull.approve()
    await merged(pull)
  })
})

test("another fork's pass does not count, however many runs follow it", async () => {
  const pull = await approved()
  const { state } = await pull.repo.open({ fork: true, author: 'stranger', head: pull.sha })
  await pull.quietly(async () => {
    await pull.checkRun('ci', 'green', { fork: state.headRepo })
    for (let i = 0; i < 100; i++)
      await pull.checkSuite('green', { fork: state.headRepo, workflow: 'Other', newSuite: true })
  })
  await pull.approve('tom')
  await held(pull, 'ci', { status: 'wait' })
})

describe('a concurrency group', () => {
  test('a job that was cancelled while it ran is not replaced by a skip', async () => {
    const pull = await approved()
    await runThenCancel(pull, 'ci')
    await run(pull, { greet: 'green', ci: 'skipped' })
    await held(pull, 'ci', { status: 'wait', actor: 'author', reason: /cancelled/ })
  })

  test('a job that still runs is not replaced by a skip', async () => {
    const pull = await approved()
    await pull.checkRun('ci', 'pending').then(tick)
    await run(pull, { greet: 'green', ci: 'skipped' })
    await held(pull, 'ci', { status: 'wait' })
  })

  test('a job that never started gives way, once the jobs that did start have passed', async () => {
    const pull = await approved()
    await runThenCancel(pull, 'changes')
    await pull.checkRun('ci', 'cancelled')
    await run(pull, { changes: 'green', ci: 'skipped' })
    await merged(pull)
  })

  test('it does not give way through a run that was itself cancelled at once', async () => {
    const pull = await approved()
    await runThenCancel(pull, 'build')
    await pull.checkRun('ci', 'cancelled')
    await run(pull, { greet: 'cancelled', build: 'cancelled', ci: 'cancelled' })
    await run(pull, { greet: 'green', build: 'skipped', ci: 'skipped' })
    await held(pull, 'ci')
  })

  test.each([
    ['was announced', (_, fail) => fail()],
    ['no webhook told of', (pull, fail) => pull.quietly(fail)],
  ])('a re-run that never started does not hide a failure that %s', async (_, announce) => {
    const pull = await approved()
    await wait(5 * MINUTE)
    await announce(pull, () => pull.checkRun('ci', 'red'))
    await wait(10 * SECOND)
    await pull.checkRun('ci', 'cancelled')
    await run(pull, { greet: 'green', ci: 'skipped' })
    await held(pull, 'ci', { status: 'fail', reason: /^ci failed/ })
  })

  test('it does not give way to a run that skipped those too', async () => {
    const pull = await approved()
    await runThenCancel(pull, 'build')
    await pull.checkRun('ci', 'cancelled')
    await run(pull, { greet: 'green', build: 'skipped', ci: 'skipped' })
    await held(pull, 'ci')
  })
})

describe('with no check required, CI outside Actions that reported on an earlier head', () => {
  async function pushedPast(result, ci = {}) {
    const pull = await approved(ci)
    await pull.quietly(() => pull.commitStatus('buildkite', result))
    await pull.push().then(tick)
    await pull.checkRun('lint', 'green')
    await pull.approve()
    return pull
  }

  test('is awaited', async () => {
    const pull = await pushedPast('red')
    await held(pull, 'ci', { status: 'wait', actor: 'machine', reason: /buildkite/ })
    await pull.commitStatus('buildkite', 'green', { by: 'github-actions[bot]' })
    await held(pull, 'ci', { status: 'wait', reason: /buildkite/ })
    await pull.commitStatus('buildkite', 'green')
    await merged(pull)
  })

  test('is given up after 30 minutes if it had passed', async () => {
    const pull = await pushedPast('green')
    await held(pull, 'ci', { status: 'wait', actor: 'machine' })
    await merged(pull, 29 * MINUTE)
  })

  test("becomes an owner's turn if it had failed", async () => {
    const pull = await pushedPast('red')
    await wait(30 * MINUTE)
    await held(pull, 'ci', { status: 'wait', actor: 'owner', next: /Release/ })
    await press(pull, 'owen', 'release')
    await merged(pull)
  })

  test("becomes an owner's turn if that head had more checks than are read", async () => {
    const pull = await approved({})
    await pull.quietly(async () => {
      for (let i = 0; i < 501; i++) await pull.commitStatus(`shard ${i}`, 'green')
    })
    await pull.push().then(tick)
    await pull.checkRun('lint', 'green')
    await pull.approve()
    await wait(30 * MINUTE)
    await held(pull, 'ci', { code: 'ci-earlier-unread', actor: 'owner', next: /Release/ })
    await press(pull, 'owen', 'release')
    await merged(pull)
  })

  test('is not awaited if it is ignored', async () => {
    await merged(await pushedPast('red', { ignore: ['buildkite'] }))
  })
})

describe('with no check required, a workflow that ran on an earlier head and not on this one', () => {
  const preview = (pull) => pull.commitStatus('Vercel', 'green', { by: 'vercel[bot]' })
  const lint = (pull) => pull.checkRun('lint', 'green', { workflow: 'Lint' })

  async function pushed(pull, report) {
    await tick()
    await pull.push({ files: ['README.md'] }).then(tick)
    await report(pull)
    await pull.approve()
  }

  async function pushedPast(result, event, report, ci = {}) {
    const pull = await approved(ci)
    await pull.checkRun('test', result, { event })
    await pushed(pull, report)
    return pull
  }

  test.each([
    ['a skip directive', 'pull_request', preview],
    ['a path filter that sees only the last push', 'push', lint],
  ])('keeps its failure after %s', async (_, event, report) => {
    const pull = await pushedPast('red', event, report)
    await held(pull, 'ci', { status: 'wait', actor: 'author', reason: /^test failed/ })
    await pushed(pull, async () => {
      await report(pull)
      await pull.checkRun('test under a new name', 'green', { event })
    })
    await merged(pull)
  })

  test('is awaited while it still runs there', async () => {
    const pull = await pushedPast('pending', 'push', lint)
    await held(pull, 'ci', { status: 'wait', actor: 'machine' })
    await pull.repo.checkRun(pull.heads[0].sha, 'test', 'red', { event: 'push' })
    await wait(30 * MINUTE)
    await held(pull, 'ci', { actor: 'author', next: /Release/ })
    await press(pull, 'owen', 'release')
    await merged(pull)
  })

  test.each([
    ['it had passed', 'green', 'push', {}],
    ['it is ignored', 'red', 'push', { ignore: ['test'] }],
    ['its filter saw the whole change', 'red', 'pull_request', {}],
    ['no push starts it', 'red', 'workflow_dispatch', {}],
  ])('holds nothing if %s', async (_, result, event, ci) => {
    await merged(await pushedPast(result, event, lint, ci))
  })

  test('holds nothing if it has passed since it failed', async () => {
    const pull = await pushedPast('red', 'push', (one) =>
      one.checkRun('test', 'green', { event: 'push' }),
    )
    await pushed(pull, lint)
    await merged(pull)
  })
})

describe('after a change of base', () => {
  async function retargeted(options = {}) {
    const pull = await approved(undefined, { base: 'dev', draft: true })
    await pull.checkRun('ci', 'green', options).then(tick)
    await pull.retarget('main').then(tick)
    await pull.ready()
    await pull.approve()
    return pull
  }

  test('only a new run that really runs the job counts', async () => {
    const pull = await retargeted()
    await held(pull, 'ci', { status: 'wait', actor: 'author', next: /close and reopen/ })
    await pull.checkRun('ci', 'green')
    await held(pull, 'ci', { status: 'wait', actor: 'author' })
    await pull.checkRun('ci', 'skipped', { newSuite: true })
    await held(pull, 'ci', { status: 'wait', actor: 'author' })
    await pull.checkRun('ci', 'green', { newSuite: true })
    await merged(pull)
  })

  test('the author is told to start a required check that the old base never ran', async () => {
    const pull = await approved(undefined, { base: 'dev' })
    await pull.retarget('main').then(tick)
    await pull.approve()
    await held(pull, 'ci', { status: 'wait', actor: 'author', next: /close and reopen/ })
    await pull.checkRun('ci', 'green')
    await merged(pull)
  })

  test.each([
    ['a failure', { changes: 'green', unit: 'red', ci: 'skipped' }],
    ["the old base's path filter", { changes: 'green', ci: 'skipped' }],
  ])('a skip for %s is replaced only by a run that did as much', async (_, jobs) => {
    const pull = await approved(undefined, { base: 'dev', draft: true })
    await run(pull, jobs).then(tick)
    await pull.retarget('main').then(tick)
    await pull.ready().then(tick)
    await run(pull, { greet: 'green', changes: 'skipped', unit: 'skipped', ci: 'skipped' })
    await pull.approve()
    await held(pull, 'ci', { code: 'ci-other-base-skipped' })
    await run(pull, { changes: 'green', unit: 'green', ci: 'skipped' })
    await merged(pull)
  })

  test('a run for a push still counts, because it tested no merge', async () => {
    await merged(await retargeted({ event: 'push' }))
  })

  test("the run of an open pull request into another base is not a later one's", async () => {
    const first = await approved(undefined, { base: 'dev', draft: true, ci: 'green' })
    await wait(5 * SECOND)
    const pull = await first.repo.open({ head: first.sha })
    await pull.approve()
    await held(pull, 'ci', { status: 'wait', actor: 'author' })
    await first.ready()
    await pull.checkRun('ci', 'green', { newSuite: true })
    await merged(pull)
  })

  test('the run of a closed pull request into another base does not count', async () => {
    const first = await approved(undefined, { base: 'dev', draft: true, ci: 'green' })
    await wait(5 * SECOND)
    await first.close().then(tick)
    const pull = await first.repo.open({ head: first.sha })
    await pull.approve()
    await held(pull, 'ci', { status: 'wait', actor: 'author' })
    await pull.checkRun('ci', 'green', { newSuite: true })
    await merged(pull)
  })
})

test.each([
  ['renovate/stability-days', 'pending', 'wait'],
  ['renovate/artifacts', 'red', 'fail'],
])("the author App's own %s holds it while %s", async (name, result, status) => {
  const by = 'renovate[bot]'
  const pull = await approved(undefined, { author: by })
  await pull.commitStatus(name, result, { by })
  await pull.checkRun('ci', 'green')
  await held(pull, 'ci', { status, reason: new RegExp(name) })
  await pull.commitStatus(name, 'green', { by })
  await merged(pull, 35 * SECOND)
})

describe("a review bot's red check", () => {
  const app = 'copilot-pull-request-reviewer'

  test('is not CI', async () => {
    const pull = await approved({})
    await pull.checkRun(app, 'red', { app, title: 'Quota exceeded' })
    await pull.checkRun('test', 'green')
    await merged(pull)
  })

  test('makes a bot that is awaited unavailable', async () => {
    const policy = merging({ bots: { copilot: { role: 'blocks' } } })
    const pull = await (await world.repo({ policy, required: [] })).open({ ci: 'green' })
    await pull.approve().then(tick)
    await pull.checkRun(app, 'red', { app })
    await held(pull, 'findings', { code: 'bot-unavailable' })
    expect((await pull.stored()).gates.find(({ id }) => id === 'ci').status).toBe('pass')
  })
})
