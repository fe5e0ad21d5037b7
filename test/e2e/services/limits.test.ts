/** An installation against GitHub's limits on queries, its outages and its subscriptions. */
import { describe, expect, test } from 'vitest'
import { manifestOf } from '../../../src/github/setup/manifest.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { times } from '../operation/support.ts'
import { MINUTE, withCron } from '../scale/support.ts'
import { expectMerged, merging } from '../support.ts'

const SUBSCRIBED_EVENTS = manifestOf('https://clearhead.test', { name: 'Clearhead' }).default_events
const rig = useVirtualClearhead()
const { world, worker, wait } = rig

async function repoWith(count, options = {}) {
  const repo = await world.repo({ policy: merging(), ...options })
  for (let n = 0; n < count; n++) await repo.open({ ci: 'green' })
  await wait(5 * MINUTE)
  return repo
}

const answered = (repo, status) => repo.requests.filter((call) => call.status === status)

test('the sweep remembers that its pages were too large', async () => {
  const repo = await repoWith(30, { quirks: { slowLists: true } })
  await withCron(rig, 30)
  await repo.quietly(() => repo.pulls[29].approve())
  await withCron(rig, 10)
  expect(repo.pulls[29].merges).toHaveLength(1)
  expect(answered(repo, 502)).toHaveLength(1)
})

test("a catch-up stays within GraphQL's time for a minute, and leaves some for a merge", async () => {
  const repo = await repoWith(60)
  repo.faults.queryMs = 1500
  const before = repo.requests.length
  await repo.setPolicy(merging({ labels: { block: ['later'] } }))
  await wait(20_000)
  await repo.pulls[0].approve()
  await expectMerged(repo.pulls[0], { timeout: 15_000 })
  await wait(12 * MINUTE)
  expect(answered(repo, 403)).toEqual([])
  const read = repo.requests.slice(before).flatMap(({ body }) => body.variables?.number ?? [])
  expect(new Set(read).size).toBe(60)
})

describe('50 pull requests that are opened at once', () => {
  /** The seconds until Clearhead's check is on each, in steps of five. */
  async function openAll(repo) {
    const pulls = await Promise.all(times(50, () => repo.open({ ci: 'green' })))
    const undecided = () => pulls.filter((pull) => !pull.check).length
    let seconds = 0
    for (; undecided() > 0 && seconds < 3600; seconds += 5) await wait(5000)
    expect(answered(repo, 403)).toEqual([])
    return seconds
  }

  test.each([
    [100, 0, 15],
    [1500, 60, 150],
  ])('with queries of %i ms, are decided after %i to %i s', async (ms, least, most) => {
    const repo = await repoWith(1)
    repo.faults.queryMs = ms
    const seconds = await openAll(repo)
    expect(seconds).toBeGreaterThan(least)
    expect(seconds).toBeLessThanOrEqual(most)
  })

  test.each([
    ['left time for them', 9000, 15],
    ["used up the minute's time", 50_000, 240],
  ])('are not paced as if each were like one slow pass, which %s', async (_, ms, most) => {
    const repo = await repoWith(1)
    repo.faults.delay('/graphql', ms, { times: 1 })
    await repo.pulls[0].push()
    await wait(ms + 2000)
    repo.faults.queryMs = 100
    expect(await openAll(repo)).toBeLessThanOrEqual(most)
  })
})

describe('/health', () => {
  const health = async () => {
    const response = await worker.fetch('/health')
    return [response.status, ...(await response.json()).problems]
  }

  test.each([
    ['*', 401],
    ['*', 502],
    ['POST /access_tokens', 401],
    ['/graphql', 502],
  ])('answers 503 once %s has long been answered with %i, and recovers', async (match, status) => {
    const repo = await repoWith(1)
    await withCron(rig, 10)
    repo.revokeTokens()
    const mend = world.faults.fail(match, { status, times: Infinity })
    await withCron(rig, 10)
    expect(await health()).toEqual([200])
    await withCron(rig, 20)
    const [code, problem] = await health()
    expect([code, problem]).toEqual([503, expect.stringContaining(String(status))])
    expect(problem).not.toContain(repo.name)
    mend()
    await withCron(rig, 5)
    expect(await health()).toEqual([200])
  })

  test('stays 200 through a rate limit, and while only one installation fails', async () => {
    const [broken, limited] = [await repoWith(1), await repoWith(1)]
    broken.faults.fail('*', { times: Infinity })
    await withCron(rig, 40)
    expect(await health()).toEqual([200])
    broken.faults.clear()
    for (const repo of [broken, limited]) repo.faults.rateLimit('secondary', 3000)
    await withCron(rig, 40)
    expect(await health()).toEqual([200])
  })
})

describe.each([true, false])("when other Apps' suites need a subscription: %s", (answer) => {
  async function finishing(events) {
    const repo = await repoWith(0, { required: [], quirks: { suitesNeedSubscription: answer } })
    repo.installation.events = events
    const pull = await repo.open()
    await pull.checkRun('test', 'green', { more: true })
    await pull.approve()
    await wait(3 * MINUTE + 10_000)
    await pull.checkSuite('done')
    const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
    return { pull, named: problems.filter(({ problem }) => problem.includes('check_suite')) }
  }

  test('a new App merges as soon as the last workflow ends', async () => {
    const { pull, named } = await finishing(SUBSCRIBED_EVENTS)
    await expectMerged(pull, { timeout: 3000 })
    expect(named).toEqual([])
  })

  test('an older App still merges, and the doctor says to subscribe', async () => {
    const { pull, named } = await finishing(SUBSCRIBED_EVENTS.filter((e) => e !== 'check_suite'))
    await expectMerged(pull, { timeout: 10 * MINUTE })
    expect(named).toMatchObject([{ level: 'warning', fix: expect.stringContaining('Check suite') }])
  })
})

describe('waking the pull requests that are marked', () => {
  const freezes = (repo, method) =>
    worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, {
      method,
      ...(method === 'PUT' && { json: { base: 'main', reason: 'deploying' } }),
    })
  const states = (repo) => Promise.all(repo.pulls.map(async (pull) => (await pull.stored()).state))

  async function green(count) {
    const repo = await repoWith(count, { policy: merging({ mode: 'check' }) })
    for (const pull of repo.pulls) await pull.approve()
    await wait(5 * MINUTE)
    return repo
  }

  test('loses no mark that is made while a batch is being woken', async () => {
    const repo = await green(2)
    // The first has been read before the second's object answers.
    worker.beforeObjectCall(async (name) => {
      if (!name.endsWith('/2')) return
      worker.beforeObjectCall()
      await wait(1000)
      await freezes(repo, 'DELETE')
    })
    await freezes(repo, 'PUT')
    await wait(MINUTE)
    expect(await states(repo)).toEqual(['cleared', 'cleared'])
  })

  test('loses none when the object restarts in the middle', async () => {
    const repo = await green(2)
    worker.beforeObjectCall((name) => {
      if (!name.endsWith('/2')) return
      worker.beforeObjectCall()
      worker.objects.get(`installation:${repo.installation.id}`).restart()
      return new Promise(() => {})
    })
    await freezes(repo, 'PUT')
    await wait(MINUTE)
    expect(await states(repo)).toEqual(['waiting', 'waiting'])
  })

  test('wakes the others once while one object is down, and that one afterwards', async () => {
    const repo = await green(3)
    worker.beforeObjectCall((name) => {
      if (name.endsWith('/2')) throw new Error('Durable Object is overloaded.')
    })
    const before = repo.requests.length
    await freezes(repo, 'PUT')
    await wait(10 * MINUTE)
    expect(repo.requests.length - before).toBeLessThan(60)
    worker.beforeObjectCall()
    await wait(6 * MINUTE)
    expect(await states(repo)).toEqual(['waiting', 'waiting', 'waiting'])
  })
})

test("a writer's first approval is prompt while outsiders have used up their share", async () => {
  const repo = await repoWith(1)
  repo.setPermission('wendy', 'write')
  repo.faults.hourlyQuota(1500)
  await withCron(rig, 30)
  for (let n = 0; n < 150; n++) await repo.open({ fork: true, author: `stranger${n}`, ci: 'green' })
  await wait(10_000)
  await repo.pulls[0].approve('wendy')
  await expectMerged(repo.pulls[0], { timeout: 5000 })
})
