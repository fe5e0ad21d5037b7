// Something changes while a batch is on its way.
import { expect, test } from 'vitest'
import { command, said } from '../support.ts'
import {
  baseGate,
  CI_TAKES,
  HOUR,
  landed,
  MINUTE,
  ownBranches,
  SECOND,
  tipPassedOnTrain,
  trainRuns,
  useBase,
} from './support.ts'

const { world, worker, wait, repoWith, cleared, heard } = useBase()
const BATCH = CI_TAKES + MINUTE
const TRAIN = 'clearhead/train/main/1'
const SCRATCH = 'clearhead/scratch/main/1'

async function underWay(options = {}, files = ['a.ts', 'b.ts', 'c.ts']) {
  const repo = await repoWith({ train: { enabled: true } }, options)
  return { repo, pulls: await cleared(repo, ...files) }
}

test.each([
  ['a push', (pull) => pull.push({ ci: 'green', files: ['broken.ts'] })],
  ['a hold', (pull) => pull.comment('rita', '/clearhead hold')],
  ['a hold whose webhook is lost', (pull) => pull.quietly(() => pull.label('do-not-merge'))],
  ['closing', (pull) => pull.close()],
])('%s throws away the results that rested on the member', async (_, change) => {
  const { repo, pulls } = await underWay()
  await wait(3 * MINUTE)
  await change(pulls[2])
  await wait(2 * MINUTE + 30 * SECOND)
  expect(landed(pulls)).toEqual([])
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1, 2])
  expect(tipPassedOnTrain(repo)).toBe(true)
})

test('a member whose hold went unannounced does not get onto a train branch', async () => {
  const repo = await repoWith({ train: { enabled: true, batch: 1, parallel: 1 } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(3 * MINUTE)
  await pulls[1].quietly(() => pulls[1].label('do-not-merge'))
  await wait(HOUR)
  expect(landed(pulls)).toEqual([1])
  expect(trainRuns(repo)).toHaveLength(1)
})

test.each([
  [
    'moves the base',
    (repo) => repo.quietly(() => repo.push({ files: ['other.ts'] })),
    /moved the base/,
  ],
  [
    'moves its branch',
    (repo) => repo.quietly(() => repo.moveBranch(TRAIN, repo.tip().sha, 'alice')),
    /moved its branch/,
  ],
  [
    'deletes its branch',
    (repo) => repo.quietly(() => repo.deleteBranch(TRAIN, 'alice')),
    /deleted its branch/,
  ],
])('when someone %s, the batch is built again', async (_, change, cause) => {
  const { repo, pulls } = await underWay()
  await change(repo)
  await wait(4 * MINUTE + 50 * SECOND)
  expect(landed(pulls)).toEqual([])
  expect((await baseGate(pulls[0])).reason).toMatch(cause)
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1, 2, 3])
  expect(tipPassedOnTrain(repo)).toBe(true)
  expect(ownBranches(repo)).toEqual([])
})

test('a commit pushed to the scratch branch does not ride along', async () => {
  const repo = await repoWith({ train: { enabled: true } })
  const plant = () => repo.push({ branch: SCRATCH, files: ['planted.ts'], by: 'alice' })
  repo.faults.after('POST /merges', async () => void (await plant()))
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1, 2])
  const trains = trainRuns(repo).filter(({ branch }) => branch.includes('/train/'))
  expect(trains.map(({ sha }) => world.hub.commits.get(sha).tree.has('planted.ts'))).toEqual([
    false,
  ])
})

test('a member that someone put on the scratch branch is still tested', async () => {
  const ci = { branches: ['clearhead/train/**'] }
  const repo = await repoWith({ train: { enabled: true } }, { ci })
  const headOf = (number) => repo.state.pulls[number - 1].head.sha
  repo.faults.after('POST /merges', async () => void (await repo.moveBranch(SCRATCH, headOf(2))))
  const pulls = await cleared(repo, 'a.ts', 'broken.ts')
  await wait(3 * BATCH)
  expect([landed(pulls), tipPassedOnTrain(repo)]).toEqual([[1], true])
})

test('a conflict with a commit pushed to the scratch branch is held against nobody', async () => {
  const repo = await repoWith({ train: { enabled: true } })
  const plant = () => repo.push({ branch: SCRATCH, files: { 'a.ts': 'planted' }, by: 'will' })
  repo.faults.before('POST /merges', async () => void (await plant()))
  const pulls = await cleared(repo, 'a.ts')
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1])
})

test.each([
  ['deletes', (repo) => repo.deleteBranch(TRAIN)],
  ['pushes to', (repo) => repo.push({ branch: TRAIN, files: ['planted.ts'] })],
])("a landing that has begun is finished although someone %s the run's branch", async (_, act) => {
  const { repo, pulls } = await underWay()
  repo.faults.after('PUT /pulls/1/merge', async () => void (await act(repo)))
  await wait(BATCH)
  expect([landed(pulls), tipPassedOnTrain(repo)]).toEqual([[1, 2, 3], true])
  expect(repo.tip().tree.has('planted.ts')).toBe(false)
})

test("nor does the third loss of another run's branch stop it", async () => {
  const takesMs = ({ branch }) => (branch === 'main' ? 0 : Infinity)
  const repo = await repoWith({ train: { enabled: true, batch: 2 } }, { ci: { takesMs } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts', 'c.ts')
  const deleteNewest = () => repo.deleteBranch(trainRuns(repo).at(-1).branch)
  for (const _ of [1, 2]) await deleteNewest().then(() => wait(4 * MINUTE))
  repo.faults.after('PUT /pulls/1/merge', async () => void (await deleteNewest()))
  await trainRuns(repo)[0].finish()
  await wait(MINUTE)
  expect([landed(pulls), tipPassedOnTrain(repo)]).toEqual([[1, 2], true])
})

test.each([
  ['that no member skipped proves nothing', false, []],
  ['that a member skipped too passes', true, [1, 2]],
])('with no check required, a run of only a skipped job %s', async (_, onMember, expected) => {
  const { repo, pulls } = await underWay({ required: [], ci: { branches: [] } }, ['a.ts', 'b.ts'])
  if (onMember) await pulls[0].checkRun('deploy', 'skipped')
  await repo.checkRun(repo.tip(TRAIN).sha, 'deploy', 'skipped', { event: 'push', branch: TRAIN })
  await wait(BATCH)
  expect(landed(pulls)).toEqual(expected)
})

test.each([
  ["a member's author", (repo, sha) => repo.commitStatus(sha, 'ci', 'green', { by: 'alice' })],
  [
    "a workflow's status",
    (repo, sha) => repo.commitStatus(sha, 'ci', 'green', { by: 'github-actions[bot]' }),
  ],
  [
    'a run on another branch',
    (repo, sha) => repo.checkRun(sha, 'ci', 'green', { event: 'push', branch: 'mine' }),
  ],
  [
    'a run for another event',
    (repo, sha) => repo.checkRun(sha, 'ci', 'green', { event: 'workflow_dispatch', branch: TRAIN }),
  ],
])('a result from %s does not count', async (_, report) => {
  const { repo, pulls } = await underWay({ ci: { branches: ['main'] } })
  await report(repo, repo.tip(TRAIN).sha)
  await wait(30 * MINUTE)
  expect(landed(pulls)).toEqual([])
  await repo.commitStatus(repo.tip(TRAIN).sha, 'ci', 'green', { by: 'buildkite[bot]' })
  await wait(MINUTE)
  expect(landed(pulls)).toEqual([1, 2, 3])
})

test("an author's status neither hides nor fakes the result of the real CI", async () => {
  const { repo, pulls } = await underWay({ ci: { branches: ['main'] } })
  const { sha } = repo.tip(TRAIN)
  await repo.quietly(() => repo.commitStatus(sha, 'ci', 'green', { by: 'buildkite[bot]' }))
  await repo.commitStatus(sha, 'ci', 'red', { by: 'alice' })
  await wait(MINUTE)
  expect(landed(pulls)).toEqual([1, 2, 3])
})

test('a check that ran on a member may not be skipped on the train', async () => {
  const { pulls } = await underWay({
    ci: { passes: (_, run) => run.branch === 'main' || 'skipped' },
  })
  await wait(BATCH)
  expect(landed(pulls)).toEqual([])
  expect(await baseGate(pulls[0])).toMatchObject({ code: 'train-skipped', actor: 'owner' })
})

test('a landing that leaves another tree stops the batch, and is reported as raced', async () => {
  const { repo, pulls } = await underWay({ quirks: { conflicts: true, skewedLandings: [2] } })
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1, 2])
  expect(heard('raced')).toMatchObject([{ number: 2, text: expect.stringContaining('run 1') }])
  expect(said(pulls[1]).at(-1)).toMatch(/CI has not passed what is on the base/)
  await wait(BATCH)
  expect(landed(pulls)).toEqual([1, 2, 3])
  expect(tipPassedOnTrain(repo)).toBe(true)
})

test('a tested batch waits out a freeze, and needs no new run', async () => {
  const { repo, pulls } = await underWay()
  await command(pulls[0], 'rita', 'freeze')
  await wait(HOUR)
  expect(landed(pulls)).toEqual([])
  await command(pulls[0], 'rita', 'unfreeze')
  await wait(MINUTE)
  expect(landed(pulls)).toEqual([1, 2, 3])
  expect(trainRuns(repo)).toHaveLength(1)
})

test.each(['POST /git/refs', 'POST /merges', 'POST /git/commits', 'PUT /merge', 'DELETE'])(
  'a restart of every object just after %s loses nothing, and leaves no branch',
  async (request) => {
    const repo = await repoWith({ train: { enabled: true } })
    const restart = () => {
      for (const object of worker.objects.values()) object.restart()
    }
    repo.faults.after(request === 'DELETE' ? /^DELETE .*git/ : request, restart)
    const pulls = await cleared(repo, 'a.ts', 'b.ts', 'c.ts')
    await wait(3 * BATCH)
    expect(landed(pulls)).toEqual([1, 2, 3])
    expect(tipPassedOnTrain(repo)).toBe(true)
    expect(ownBranches(repo)).toEqual([])
  },
)

test("nothing lands while the base's object or GitHub's answer to it is out of reach", async () => {
  const { repo, pulls } = await underWay()
  const heal = repo.faults.fail('Base', { times: Infinity })
  await wait(HOUR)
  expect(await baseGate(pulls[0])).toMatchObject({
    code: 'base-unreadable',
    reason: expect.stringContaining('502'),
  })
  worker.beforeObjectCall((name) => {
    if (name.startsWith('base:')) throw new Error('overloaded')
  })
  heal()
  await wait(20 * MINUTE)
  expect(landed(pulls)).toEqual([])
  worker.beforeObjectCall()
  await wait(HOUR)
  expect(landed(pulls)).toEqual([1, 2, 3])
})

test('a member that GitHub keeps refusing makes way for the others', async () => {
  const { repo, pulls } = await underWay()
  repo.faults.fail('PUT /pulls/1/merge', {
    status: 405,
    message: 'Waiting on code owner review',
    times: Infinity,
  })
  await wait(3 * BATCH)
  expect(landed(pulls)).toEqual([2, 3])
  await wait(12 * HOUR)
  expect(trainRuns(repo).length).toBeLessThan(12)
  expect(await pulls[0].stored()).toMatchObject({ actor: 'owner' })
})
