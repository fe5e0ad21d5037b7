import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { merging } from '../operation/support.ts'
import { costOf, MINUTE, peakOf, SECOND, withCron } from './support.ts'

const rig = useVirtualClearhead()
const { world, worker, wait } = rig
const policy = merging()

async function repoWith(count: number, options = {}) {
  const repo = await world.repo({ policy, ...options })
  const pulls = []
  for (let i = 0; i < count; i++) pulls.push(await repo.open({ ci: 'green' }))
  await wait(5 * MINUTE)
  return { repo, pulls }
}

async function during(script: () => Promise<unknown>) {
  const before = world.requests.length
  await script()
  return world.requests.slice(before)
}

describe("an installation's quota", () => {
  test('bounds what is in flight when every pull request wakes at once, and still merges an approved one', async () => {
    const { repo, pulls } = await repoWith(30)
    repo.faults.latencyMs = 2000
    const calls = await during(async () => {
      await repo.setPolicy({ ...policy, labels: { block: ['frozen'] } })
      await wait(SECOND)
      await pulls[29].approve('rita')
      await wait(29 * SECOND)
      expect(pulls[29].merges).toHaveLength(1)
      await wait(2 * MINUTE)
    })
    expect(peakOf(calls)).toBeLessThanOrEqual(24)
    expect(costOf(calls).snapshots).toBeGreaterThanOrEqual(30)
  })

  test('keeps its last tenth for merges, and tells the others when their turn comes', async () => {
    const { repo, pulls } = await repoWith(3)
    const [approved, pushed, other] = pulls
    // The sweep learns that rita has write access, which her webhook does not say.
    await withCron(rig, 30)
    repo.faults.hourlyQuota(1000)
    await other.refresh()
    repo.faults.quota.core = 920
    await other.refresh()

    await pushed.push()
    await approved.approve('rita')
    await wait(10 * SECOND)
    expect(approved.merges).toHaveLength(1)
    expect((await pushed.refresh()).problem).toMatch(/keeps it for merges.* will be read at/)

    worker.objects.get(`installation:${repo.state.installation.id}`).restart()
    expect((await other.refresh()).problem).toMatch(/keeps it for merges/)
    await wait(61 * MINUTE)
    expect(await pushed.stored()).toMatchObject({ problem: null, head: { sha: pushed.sha } })
  })

  test('is not used up by an outsider who opens many pull requests', async () => {
    const { repo, pulls } = await repoWith(1)
    const theirs = []
    const calls = await during(async () => {
      for (let i = 0; i < 80; i++) {
        theirs.push(await repo.open({ author: 'stranger', fork: true }))
        await wait(SECOND)
      }
      await withCron(rig, 1)
    })
    expect(calls.length).toBeLessThan(400)
    expect((await theirs[79].stored()).problem).toMatch(/without write access have used up/)

    await theirs[78].ci('green')
    for (const pull of [pulls[0], theirs[78]]) await pull.approve('rita')
    await wait(10 * SECOND)
    expect([pulls[0].merges.length, theirs[78].merges.length]).toEqual([1, 1])
  })

  test('can be unreachable: work then waits, says why, and goes on by itself', async () => {
    const { repo, pulls } = await repoWith(2)
    worker.beforeObjectCall((name) => {
      if (name.startsWith('installation')) throw new Error('Durable Object is overloaded.')
    })
    await pulls[0].approve('rita')
    await repo.quietly(() => pulls[1].approve('rita'))
    const calls = await during(() => withCron(rig, 20))
    expect(costOf(calls).snapshots).toBe(0)
    expect((await pulls[0].stored()).problem).toMatch(/does not answer/)
    const tries = worker.logs.filter((line) => line.includes('object-unreachable'))
    expect(tries.length).toBeLessThan(30)

    worker.beforeObjectCall()
    await withCron(rig, 30)
    expect(pulls.map(({ merges }) => merges.length)).toEqual([1, 1])
  })

  test('that has run out costs idle pull requests no receipt', async () => {
    const { repo } = await repoWith(10)
    const faults = async () => worker.query("select 1 from receipts where kind = 'fault'")
    repo.faults.rateLimit('graphql', 1800)
    const calls = await during(() => withCron(rig, 60))
    expect([await faults(), costOf(calls).snapshots]).toEqual([[], 0])
  })
})

describe('an idle pull request', () => {
  test('has no alarm, and is not read again', async () => {
    const { repo } = await repoWith(5)
    expect(costOf(await during(() => withCron(rig, 120))).snapshots).toBe(0)
    expect(worker.objects.get(`${repo.id}/1`).alarm).toBeNull()
  })

  test('is read again after six hours, in case all else has missed a change', async () => {
    await repoWith(1)
    await wait(6 * 60 * MINUTE)
    expect(costOf(await during(() => withCron(rig, 30))).snapshots).toBe(1)
  })

  const check = { policy: { ...policy, mode: 'check' } }
  const team = {
    policy: merging({}, { review: { reviewers: ['@acme/core'] } }),
    teams: { core: [] },
  }
  const red = (pull) => pull.ci('red')
  const nothing = () => {}
  test.each([
    ['a check turns green', {}, red, (pull) => pull.ci('green'), 'merged'],
    ['a check turns red', check, nothing, red, 'blocked'],
    ['it is closed', {}, red, (pull) => pull.close(), 'closed'],
    [
      'a thread is resolved',
      {},
      (pull) => pull.thread('rita', 'P1: this leaks'),
      (pull) => pull.resolve(pull.state.threads[0], 'rita'),
      'merged',
    ],
    [
      'a check is required no longer',
      { required: ['ci', 'lint'] },
      (pull) => pull.checkRun('lint', 'red'),
      (pull) => void pull.repo.state.rules[0].required.pop(),
      'merged',
    ],
    [
      "GitHub's rules ask for fewer approvals",
      { approvals: 2 },
      nothing,
      (pull) => void Object.assign(pull.repo.state.rules[0], { approvals: 1 }),
      'merged',
    ],
    [
      'CI repeats a status that the author had reported',
      { policy: { ...policy, ci: { required: ['scan'] } } },
      (pull) => pull.commitStatus('scan', 'green', { by: 'alice' }),
      (pull) => pull.commitStatus('scan', 'green'),
      'merged',
    ],
    [
      'its approver loses access',
      check,
      nothing,
      (p) => p.repo.setPermission('rita', 'read'),
      'waiting',
    ],
    [
      'its approver joins the team',
      team,
      nothing,
      (p) => p.repo.setTeam('core', ['rita']),
      'merged',
    ],
  ])('is found by the sweep when %s unannounced', async (_, options, prepare, change, state) => {
    const repo = await world.repo({ policy, ...options })
    const pull = await repo.open({ ci: 'green' })
    await prepare(pull)
    await wait(2 * SECOND)
    await pull.approve('rita')
    await withCron(rig, 60)
    expect((await pull.stored()).state).not.toBe(state)
    await repo.quietly(() => change(pull))
    await withCron(rig, 30)
    expect((await pull.stored()).state).toBe(state)
  })

  test('is found by the sweep when a rule that held it came and went between two sweeps', async () => {
    const repo = await world.repo({ policy })
    const pull = await repo.open({ ci: 'pending' })
    await wait(2 * SECOND)
    await pull.approve('rita')
    await withCron(rig, 30)
    const { required } = repo.state.rules[0]
    required.push({ ...required[0], name: 'audit' })
    await pull.checkRun('ci', 'green')
    await wait(3 * MINUTE)
    expect(pull.merges).toEqual([])
    required.pop()
    await withCron(rig, 30)
    expect(pull.merges).toHaveLength(1)
  })
})
