import { expect, test } from 'vitest'
import { command, said } from '../support.ts'
import {
  baseGate,
  CI_TAKES,
  HOUR,
  landed,
  MINUTE,
  ownBranches,
  passes,
  SECOND,
  tipPassedOnTrain,
  trainRuns,
  useBase,
} from './support.ts'

const { world, worker, wait, repoWith, cleared, heard } = useBase()
const train = (more = {}, options = {}) => repoWith({ train: { enabled: true, ...more } }, options)
const BATCH = CI_TAKES + MINUTE

test.each(['squash', 'merge', 'rebase'])(
  'a batch is tested once and lands by %s',
  async (method) => {
    const repo = await repoWith({ method, train: { enabled: true } })
    const pulls = await cleared(repo, 'a.ts', 'b.ts', 'c.ts')
    expect(await baseGate(pulls[1])).toMatchObject({
      status: 'wait',
      code: 'in-batch',
      actor: 'machine',
    })
    expect(pulls[1].check.conclusion).toBeNull()
    expect(ownBranches(repo)).toEqual(['clearhead/train/main/1'])
    expect(landed(pulls)).toEqual([])

    await wait(BATCH)
    expect(landed(pulls)).toEqual([1, 2, 3])
    expect(trainRuns(repo)).toHaveLength(1)
    expect(tipPassedOnTrain(repo)).toBe(true)
    expect(ownBranches(repo)).toEqual([])
    const rows = await worker.query("select body from receipts where kind = 'landing'")
    const landings = rows.map(({ body }) => JSON.parse(body))
    expect(landings.map(({ number, expected, found }) => [number, expected === found])).toEqual([
      [1, true],
      [2, true],
      [3, true],
    ])
  },
)

test('a waiting pull request shows its place and what is ahead of it', async () => {
  const repo = await train({ batch: 2, parallel: 1 })
  const pulls = await cleared(repo, 'a.ts', 'b.ts', 'c.ts', 'd.ts')
  expect(pulls[3].check.summary).toMatch(/number 4 in line for main, behind \S*1, \S*2 and \S*3/)
  await wait(2 * BATCH)
  expect(landed(pulls)).toHaveLength(4)
  expect(trainRuns(repo)).toHaveLength(2)
})

test('the culprit of a failing run is found, and the rest land', async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'left.ts', 'a.ts', 'right.ts', 'b.ts')
  await wait(6 * BATCH)
  expect(landed(pulls)).toEqual([1, 2, 4])
  expect(await pulls[2].stored()).toMatchObject({ state: 'blocked', actor: 'author' })
  expect(await baseGate(pulls[2])).toMatchObject({
    code: 'train-failed',
    reason: expect.stringMatching(/^ci failed/),
  })
  expect(
    repo.ciRuns.filter(({ branch, result }) => branch === 'main' && result !== 'success'),
  ).toEqual([])

  // Leaving the line and coming back does not shed the failure. A new head does.
  await pulls[2].toDraft()
  await wait(MINUTE)
  await pulls[2].ready()
  await pulls[2].ci('green')
  await wait(MINUTE)
  expect(await baseGate(pulls[2])).toMatchObject({ code: 'train-failed' })
  await pulls[2].push({ ci: 'green', files: { 'right.ts': null, 'c.ts': 1 } })
  await wait(2 * SECOND)
  await pulls[2].approve('rita')
  await wait(BATCH)
  expect(landed(pulls)).toHaveLength(4)
})

test('retry lets a head that was blamed try again, for someone with write access only', async () => {
  let flakes = 3
  const repo = await train(
    {},
    { ci: { passes: (tree, run) => run.branch === 'main' || !tree.has('a.ts') || flakes-- <= 0 } },
  )
  const [pull] = await cleared(repo, 'a.ts')
  await command(pull, 'alice', 'retry')
  expect(said(pull).at(-1)).toMatch(/Nothing has gone wrong/)
  await wait(BATCH)
  await command(pull, 'stranger', 'retry')
  await wait(HOUR)
  expect(await baseGate(pull)).toMatchObject({ code: 'train-failed' })
  await command(pull, 'alice', 'retry')
  await wait(BATCH)
  expect(pull.merges).toHaveLength(1)
  expect(trainRuns(repo).at(-1).result).toBe('success')
})

test('nobody is blamed while the base fails the same check, and a fix gets through', async () => {
  const repo = await train()
  await repo.push({ files: ['broken.ts'] })
  const [pull] = await cleared(repo, 'a.ts')
  await wait(3 * BATCH)
  expect(await baseGate(pull)).toMatchObject({ status: 'wait', code: 'train-base-fails' })
  const [fix] = await cleared(repo, { files: { 'broken.ts': null } })
  await wait(3 * BATCH)
  expect(landed([pull, fix])).toEqual([1, 2])
})

test('a lone pull request that contains the tip needs no run', async () => {
  const repo = await train()
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await wait(30 * SECOND)
  expect(pull.merges).toHaveLength(1)
  expect(trainRuns(repo)).toEqual([])
  expect(repo.writes.filter(({ path }) => path.includes('/git/'))).toEqual([])
})

test('it does need one if the train asks for a check that it has not passed', async () => {
  const repo = await train({ checks: ['e2e'] }, { ci: { checks: ['e2e'] } })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await wait(MINUTE)
  expect(pull.merges).toEqual([])
  await wait(BATCH)
  expect([pull.merges.length, trainRuns(repo).length]).toEqual([1, 1])
})

test('a member that conflicts with an earlier one waits, and is then told of the conflict', async () => {
  const repo = await train()
  const pulls = await cleared(
    repo,
    { files: { 'x.ts': 'one\n' } },
    { files: { 'x.ts': 'two\n' } },
    'c.ts',
  )
  expect(await baseGate(pulls[1])).toMatchObject({ code: 'in-line' })
  await wait(2 * BATCH)
  expect(landed(pulls)).toEqual([1, 3])
  expect(await pulls[1].stored()).toMatchObject({
    state: 'blocked',
    actor: 'author',
    next: expect.stringMatching(/conflict/),
  })
})

test('members that share commits go in separate batches', async () => {
  const repo = await repoWith({ method: 'merge', train: { enabled: true } })
  const first = await repo.open({ ci: 'green', files: ['a.ts'] })
  const second = await repo.open({ head: first.sha })
  await second.push({ ci: 'green', files: ['b.ts'] })
  await repo.push({ files: ['notes.md'] })
  await wait(BATCH)
  await Promise.all([first.approve('rita'), second.approve('rita')])
  await wait(2 * BATCH + MINUTE)
  expect(landed([first, second])).toEqual([1, 2])
  expect(trainRuns(repo)).toHaveLength(2)
})

test('a change of workflows goes alone, and an owner is called if GitHub refuses it', async () => {
  const repo = await train({}, { policy: { external_review: { paths: [] } } })
  delete repo.installation.permissions.workflows
  const pulls = await cleared(repo, '.github/workflows/ci.yml', 'a.ts', 'b.ts')
  await wait(BATCH)
  expect(landed(pulls)).toEqual([2, 3])
  expect(await baseGate(pulls[0])).toMatchObject({
    code: 'train-refused',
    actor: 'owner',
    next: expect.stringMatching(/Workflows: write/),
  })
  expect(heard('needs-owner').map(({ number }) => number)).toEqual([1])
})

test("a fork rides only with a trusted person's approval, whatever outsiders_need_person says", async () => {
  const repo = await train(
    {},
    { policy: { review: { approvals: 0, outsiders_need_person: false } } },
  )
  const pull = await repo.open({ ci: 'green', author: 'stranger', fork: true })
  await repo.push({ files: ['notes.md'] })
  await wait(HOUR)
  expect(await baseGate(pull)).toMatchObject({ code: 'train-fork' })
  expect(repo.writes.filter(({ path }) => /\/git\/|\/merges/.test(path))).toEqual([])
  await pull.approve('rita')
  await wait(BATCH)
  expect(pull.merges).toHaveLength(1)
})

test('one that is left to a person waits, and stays off the train', async () => {
  const repo = await repoWith({ rules: [], train: { enabled: true } })
  const [pull] = await cleared(repo, 'a.ts')
  expect(pull.check.conclusion).toBeNull()
  await wait(BATCH)
  expect([pull.merges, trainRuns(repo)]).toEqual([[], []])
})

test('CI that never reports blames nobody, frees the train and tells an owner what to add', async () => {
  const repo = await train({ timeout_minutes: 10 }, { ci: { branches: ['main'] } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(14 * MINUTE)
  expect(await baseGate(pulls[0])).toMatchObject({
    status: 'wait',
    actor: 'owner',
    code: 'train-silent',
    next: expect.stringContaining("'clearhead/train/**'"),
  })
  expect(heard('needs-owner')).toHaveLength(1)
  expect(ownBranches(repo)).toEqual([])
  repo.runCi({ passes, takesMs: CI_TAKES, pulls: false })
  await wait(HOUR)
  expect(landed(pulls)).toEqual([1, 2])
})

test('a member that makes CI hang does not keep the others back for good', async () => {
  const hangs = (run) => (world.hub.commits.get(run.sha).tree.has('hang.ts') ? Infinity : MINUTE)
  const repo = await train({ timeout_minutes: 10 }, { ci: { takesMs: hangs } })
  const pulls = await cleared(repo, 'hang.ts', 'b.ts')
  await wait(40 * MINUTE)
  expect(landed(pulls)).toEqual([2])
  expect(await baseGate(pulls[0])).toMatchObject({ code: 'train-timeout' })
})

test.each([
  ['strict', { strict: true }, /Require branches to be up to date/],
  ['queue', { queue: true }, /Require merge queue/],
])('under a %s rule the train is off, and the status names the rule', async (_, rules, advice) => {
  const repo = await train({}, rules)
  const pull = await repo.open({ ci: 'green' })
  let seen = ''
  repo.faults.before(
    /\/merge$|graphql/,
    () => {
      seen += pull.check?.summary ?? ''
    },
    { times: Infinity },
  )
  await pull.approve('rita')
  await wait(MINUTE)
  expect(pull.mergeCalls.length).toBeGreaterThan(0)
  expect(seen).toMatch(advice)
  expect(trainRuns(repo)).toEqual([])
})

test('under strict classic protection, which Clearhead cannot read, everything still lands', async () => {
  const repo = await repoWith(
    { update_branch: true, train: { enabled: true } },
    { kind: 'classic', strict: true, ci: { pulls: true } },
  )
  const pulls = await cleared(repo, 'a.ts', 'b.ts', 'c.ts')
  expect((await baseGate(pulls[2])).reason).toMatch(/Require branches to be up to date/)
  await wait(4 * BATCH)
  expect(landed(pulls)).toEqual([1, 2, 3])
  expect(trainRuns(repo)).toEqual([])
})
