// Several runs at once, through flakes, outages and merges by hand.
import { describe, expect, test } from 'vitest'
import { command, said } from '../support.ts'
import {
  baseGate,
  CI_TAKES,
  HOUR,
  landed,
  landingOrder,
  MINUTE,
  ownBranches,
  SECOND,
  tipPassedOnTrain,
  trainRuns,
  useBase,
} from './support.ts'

const { world, worker, wait, now, repoWith, cleared, heard } = useBase()
const RUN = CI_TAKES + MINUTE
const train = (more = {}, options = {}) =>
  repoWith({ priority_labels: ['hotfix'], train: { enabled: true, ...more } }, options)
const files = (count) => Array.from({ length: count }, (_, n) => `${n}.ts`)
const summaryOf = async (repo) =>
  (await worker.api(`/api/repos/${repo.fullName}/bases/main`)).json()
const codes = async (pulls) => (await Promise.all(pulls.map(baseGate))).map(({ code }) => code)
const scratchPushes = (repo) =>
  repo.state.pushes.filter(({ branch }) => branch.includes('/scratch/'))
/** Each run's members, such as `1 2`. A control run has none. */
const tested = (repo) =>
  trainRuns(repo).map(({ sha }) =>
    [...world.hub.commits.get(sha).message.matchAll(/^#(\d+)/gm)].map(([, n]) => n).join(' '),
  )

/** One run for each member, which lasts until the test ends it. */
async function byHand(count, more = {}, options = {}) {
  const ci = { takesMs: ({ branch }) => (branch === 'main' ? 0 : Infinity), ...options.ci }
  const repo = await train({ batch: 1, ...more }, { ...options, ci })
  const pulls = await cleared(repo, ...files(count))
  const finish = async (members, result?) => {
    await trainRuns(repo)[tested(repo).lastIndexOf(members)].finish(result)
    await wait(30 * SECOND)
  }
  return { repo, pulls, finish }
}

describe('runs that pass', () => {
  test('up to `parallel` go at once, and a longer one lands without waiting for a shorter', async () => {
    const { repo, pulls, finish } = await byHand(4, { parallel: 3 })
    expect(tested(repo)).toEqual(['1', '1 2', '1 2 3'])
    expect((await summaryOf(repo)).waits_for.code).toBe('places')
    await finish('1 2')
    expect(landingOrder(pulls)).toEqual([1, 2])
    expect(tested(repo).slice(3)).toEqual(['3 4'])
    const { line, runs, batch, waiting } = await summaryOf(repo)
    expect(runs.map(({ id }) => id)).toEqual([3, 4])
    expect([batch.id, waiting.map(({ number }) => number)]).toEqual([3, [4]])
    expect(line.map(({ run, expected_at }) => [run, !!expected_at])).toEqual([
      [3, true],
      [4, true],
    ])
    await finish('1 2 3')
    await finish('3 4')
    expect([landed(pulls).length, tipPassedOnTrain(repo), ownBranches(repo)]).toEqual([4, true, []])
  })

  test('a run whose branch was never made lets no other reach further than `batch`', async () => {
    const repo = await train({ batch: 1 })
    repo.faults.fail(({ body }) => body?.ref === 'refs/heads/clearhead/train/main/1')
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    await wait(2 * RUN)
    expect([tested(repo), landed(pulls)]).toEqual([
      ['1', '1 2'],
      [1, 2],
    ])
  })

  test("a member's author cannot pass a longer run by landing first", async () => {
    const repo = await train({ batch: 1 }, { ci: { branches: ['main'] } })
    const pulls = await cleared(repo, 'a.ts', { files: ['broken.ts'], author: 'bob' })
    const status = (run, by) =>
      repo.commitStatus(repo.tip(`clearhead/train/main/${run}`).sha, 'ci', 'green', { by })
    await status(2, 'alice')
    await status(1, 'buildkite[bot]')
    await wait(RUN)
    expect(landed(pulls)).toEqual([1])
  })

  test('a member is read no more often for having more ahead of it in the landing', async () => {
    const { repo, pulls } = await byHand(8, { parallel: 8 })
    repo.quirks.unknownMs = 6000
    const before = repo.requests.length
    // The others are read for their landing just after the first has made mergeability unknown.
    repo.faults.after('PUT /pulls/1/merge', async () => void (await trainRuns(repo)[7].finish()))
    await trainRuns(repo)[0].finish()
    await wait(2 * MINUTE)
    const reads = ({ number }) =>
      repo.requests.slice(before).filter(({ body }) => body?.variables?.number === number).length
    expect(landed(pulls)).toHaveLength(8)
    expect(reads(pulls[7])).toBeLessThanOrEqual(reads(pulls[2]) + 1)
  })

  test('a change to CI is a barrier', async () => {
    const repo = await train(
      {},
      { policy: { external_review: { paths: [] }, guard: { enabled: false } } },
    )
    const pulls = []
    for (const file of ['a.ts', '.github/workflows/ci.yml', 'b.ts'])
      pulls.push(await repo.open({ ci: 'green', files: [file] }))
    await repo.push({ files: ['notes.md'] })
    for (const pull of pulls) await pull.approve('rita').then(() => wait(10 * SECOND))
    expect([tested(repo), (await summaryOf(repo)).waits_for.code]).toEqual([['1'], 'barrier'])
    await wait(2 * RUN)
    expect(tested(repo)).toEqual(['1', '2', '3'])
  })

  test('only a long-lived base gets a train', async () => {
    const repo = await train({}, { policy: { ci: { required: ['ci'] } } })
    const pulls = []
    for (const base of ['feature', 'release/1']) {
      await repo.push({ branch: base })
      const pull = await repo.open({ base })
      await pull.checkRun('ci', 'green')
      await repo.push({ branch: base, files: ['notes.md'] })
      await pull.approve('rita')
      pulls.push(pull)
    }
    await wait(MINUTE)
    expect([landed(pulls), ownBranches(repo)]).toEqual([[1], ['clearhead/train/release/1/1']])
  })
})

describe('a failure', () => {
  test('of a lone member is tried again with no scratch branch, and is recorded as a flake', async () => {
    const { repo, pulls, finish } = await byHand(1)
    const pushes = scratchPushes(repo).length
    await finish('1', false)
    expect([await codes(pulls), (await summaryOf(repo)).waits_for.code]).toEqual([
      ['in-batch'],
      'search',
    ])
    await finish('1')
    expect([landed(pulls), tested(repo), scratchPushes(repo).length]).toEqual([
      [1],
      ['1', '1'],
      pushes,
    ])
    expect(await worker.query('select name, number from flakes')).toEqual([
      { name: 'ci', number: null },
    ])
  })

  test("is also tried again by GitHub's Re-run", async () => {
    const { repo, pulls, finish } = await byHand(1)
    await finish('1', false)
    await (await trainRuns(repo)[0].rerun()).finish()
    await wait(30 * SECOND)
    expect(landed(pulls)).toEqual([1])
  })

  test.each([
    ['once', (finish) => finish('1', false), [1, 2]],
    ['twice', (finish) => finish('1', false).then(() => finish('1', false)), []],
    [
      'twice, the second time in a Re-run',
      async (finish, repo) => {
        await finish('1', false)
        await (await trainRuns(repo)[0].rerun()).finish(false)
      },
      [],
    ],
  ])('is landed past only if it was the first: %s', async (_, fail, expected) => {
    const { repo, pulls, finish } = await byHand(2)
    await fail(finish, repo)
    await finish('1 2')
    expect(landed(pulls)).toEqual(expected)
  })

  test('is not landed past by a run that skipped the check', async () => {
    const onTrain = (tree) => (tree.has('1.ts') ? 'skipped' : false)
    const ci = {
      checks: ['ci', 'e2e'],
      passes: (tree, _, check) => check === 'ci' || onTrain(tree),
    }
    const { pulls, finish } = await byHand(2, { checks: ['ci', 'e2e'] }, { ci })
    await finish('1')
    await finish('1 2')
    expect(landed(pulls)).toEqual([])
  })

  test('blames nobody if the control run only flaked too', async () => {
    const { pulls, finish } = await byHand(2)
    await finish('1', false)
    await finish('', false)
    await finish('1')
    await finish('1 2')
    expect([landed(pulls), heard('needs-owner')]).toEqual([[1, 2], []])
  })

  test('blames nobody if CI came back just before the control run', async () => {
    const { repo, pulls, finish } = await byHand(1, { parallel: 1 })
    await finish('1', false)
    await finish('1', false)
    await finish('')
    await finish('1')
    expect([landed(pulls), tested(repo)]).toEqual([[1], ['1', '1', '', '1']])
  })

  test('that has come twice is not tried again at each step of the search', async () => {
    const repo = await train({ parallel: 1 })
    const pulls = await cleared(repo, 'broken.ts', ...files(3))
    await wait(7 * RUN)
    expect(tested(repo)).toEqual(['1 2 3 4', '1 2 3 4', '1 2', '1', '', '1', '2 3 4'])
    expect([landed(pulls), (await baseGate(pulls[0])).code]).toEqual([[2, 3, 4], 'train-failed'])
  })

  test('rests the member if no control run can start the check, and the line goes on', async () => {
    const isEmpty = (branch) => repo.tip(branch).tree.size === repo.tip().tree.size
    const repo = await train(
      { batch: 1 },
      { ci: { branches: (name) => name.includes('/train/') && !isEmpty(name) } },
    )
    const pulls = await cleared(repo, 'broken.ts', 'a.ts')
    await wait(3 * RUN)
    expect([landed(pulls), (await baseGate(pulls[0])).code]).toEqual([[2], 'train-unproven'])
  })
})

describe('an outage', () => {
  test('of an hour blames nobody and calls an owner once, and the line recovers at full speed', async () => {
    let until = Infinity
    const repo = await train(
      {},
      { ci: { passes: (_, { branch }) => branch === 'main' || now() > until } },
    )
    const pulls = await cleared(repo, ...files(10))
    until = now() + HOUR
    await wait(HOUR - MINUTE)
    expect(await worker.query("select number from pulls where state = 'blocked'")).toEqual([])
    expect((await summaryOf(repo)).waits_for.code).toBe('outage')
    await wait(MINUTE)
    const before = trainRuns(repo).length
    await wait(HOUR / 2)
    expect(landed(pulls)).toHaveLength(10)
    expect(trainRuns(repo).length - before).toBeLessThanOrEqual(2)
    expect(heard('needs-owner')).toMatchObject([
      { text: expect.stringContaining('nobody is blamed') },
    ])
  })

  test('on a red base whose tip skipped CI backs off, and ends when the base is mended', async () => {
    const repo = await train()
    const pulls = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
    await repo.push({ files: ['broken.ts'], message: 'Tidy [skip ci]' })
    await Promise.all(pulls.map((pull) => pull.approve('rita')))
    await wait(4 * HOUR)
    expect(await codes(pulls)).toEqual(['train-base-fails', 'train-base-fails'])
    expect([heard('needs-owner').length, heard('stuck').length]).toEqual([1, 0])
    const before = trainRuns(repo).length
    expect(before).toBeLessThan(50)
    await repo.push({ files: { 'broken.ts': null } })
    await wait(RUN)
    expect([landed(pulls), trainRuns(repo).length - before]).toEqual([[1, 2], 1])
  })
})

describe('the line', () => {
  test('drops only the runs that hold a member who leaves, and ignores their results', async () => {
    const { repo, pulls, finish } = await byHand(3)
    await pulls[1].comment('rita', '/clearhead hold')
    await wait(MINUTE)
    expect(tested(repo).slice(3)).toEqual(['1 3'])
    await finish('1 2 3')
    expect(landed(pulls)).toEqual([])
    await finish('1')
    expect(landed(pulls)).toEqual([1])
  })

  test('lands a hotfix in one run', async () => {
    const repo = await train({ batch: 1, parallel: 2 })
    const hotfix = await repo.open({ ci: 'green', label: 'hotfix' })
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    await hotfix.approve('rita')
    await wait(CI_TAKES + 20 * SECOND)
    expect(landingOrder([hotfix, ...pulls])[0]).toBe(1)
  })

  test('lets no member that has failed ride with a hotfix, even with one place', async () => {
    const repo = await train({ parallel: 1 })
    const hotfix = await repo.open({ ci: 'green', label: 'hotfix' })
    await cleared(repo, 'broken.ts', 'a.ts')
    await wait(RUN)
    await hotfix.approve('rita')
    await wait(RUN)
    expect(landed([hotfix])).toEqual([1])
  })

  test('tells an owner who keeps moving the base', async () => {
    const repo = await train()
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    for (let move = 0; move < 5; move++) {
      await wait(4 * MINUTE)
      expect(heard('needs-owner')).toHaveLength(move < 3 ? 0 : 1)
      await repo.push({ files: [`hand/${move}.ts`], by: 'will' })
    }
    expect(heard('needs-owner')[0].text).toMatch(/main keeps moving.*moved by will/)
    expect(await baseGate(pulls[1])).toMatchObject({ code: 'train-base-moves', actor: 'owner' })
    await wait(RUN)
    expect(landed(pulls)).toEqual([1, 2])
  })

  test('is not stuck while it moves', async () => {
    const repo = await train(
      { batch: 1, parallel: 1 },
      { policy: { notify: { stuck_minutes: 10 } } },
    )
    const pulls = await cleared(repo, ...files(4))
    await wait(4 * RUN)
    expect([landed(pulls).length, heard('stuck')]).toEqual([4, []])
  })

  test('goes one at a time if runs cancel each other', async () => {
    const takesMs = (run) => {
      for (const other of trainRuns(repo))
        if (other !== run) void wait(SECOND).then(() => other.finish('cancelled'))
      return CI_TAKES
    }
    const repo = await train({ batch: 1, parallel: 2 }, { ci: { takesMs } })
    const pulls = await cleared(repo, ...files(4))
    await wait(3 * RUN)
    expect([landed(pulls).length, heard('needs-owner')]).toEqual([4, []])
    expect(tested(repo)).toEqual(['1', '1 2', '3', '4'])
    const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
    expect(problems.map(({ id }) => id)).toContain('train-runs-cancel')
  })

  test("keeps the other runs when someone pushes to one run's branch", async () => {
    const { repo, pulls, finish } = await byHand(2)
    await repo.push({ branch: 'clearhead/train/main/1', files: ['planted.ts'], by: 'alice' })
    await trainRuns(repo).at(-1).finish()
    await finish('1')
    expect(landed(pulls)).toEqual([])
    await finish('1 2')
    expect([landed(pulls), repo.tip().tree.has('planted.ts')]).toEqual([[1, 2], false])
  })

  test('says that a freeze during a landing left an untested tip, and lands the rest afterwards', async () => {
    const repo = await train()
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    repo.faults.after(
      'PUT /pulls/1/merge',
      async () => void (await pulls[1].comment('rita', '/clearhead freeze')),
    )
    await wait(RUN)
    expect([landed(pulls), (await summaryOf(repo)).untested_tip]).toEqual([[1], true])
    expect(said(pulls[1]).at(-1)).toMatch(/may be one that CI has not tested/)
    await command(pulls[1], 'rita', 'unfreeze')
    await wait(MINUTE)
    expect([landed(pulls), trainRuns(repo).length]).toEqual([[1, 2], 1])
    expect((await summaryOf(repo)).untested_tip).toBe(false)
  })

  test('recovers from a clock that jumps a day and back', async () => {
    const repo = await train()
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    worker.skewClock(24 * HOUR)
    await pulls[0].comment('rita', 'Any news?')
    await wait(2 * MINUTE)
    worker.skewClock(0)
    await wait(3 * RUN)
    expect([landed(pulls), tipPassedOnTrain(repo)]).toEqual([[1, 2], true])
  })
})
