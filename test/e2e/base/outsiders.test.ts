// Someone without write access cannot stop the line, or keep setting it back.
import { expect, test } from 'vitest'
import { baseGate, CI_TAKES, HOUR, landed, MINUTE, SECOND, trainRuns, useBase } from './support.ts'

const { wait, repoWith, cleared, heard } = useBase()
const BATCH = CI_TAKES + MINUTE
const TRAIN = 'clearhead/train/main/1'
const FORK = { author: 'stranger', fork: true }
const train = (options = {}) => repoWith({ train: { enabled: true, ...options } })

/** Anyone can start workflows on the default branch's tip, for example with a comment on an issue. */
function crowdTip(repo, runs) {
  const about = { event: 'issue_comment', branch: 'main', newSuite: true }
  return repo.quietly(async () => {
    for (let run = 0; run < runs; run++)
      await repo.checkRun(repo.tip().sha, `triage ${run}`, 'green', about)
  })
}

test("a pull request at the train's commit does not keep its results from the base", async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await repo.open({ ...FORK, head: repo.tip(TRAIN).sha })
  await wait(CI_TAKES - 10 * SECOND)
  expect(landed(pulls)).toEqual([1, 2])
})

test("nor does one at the base's tip keep a failure from it", async () => {
  const repo = await repoWith({ pause_on_red: true })
  await repo.open()
  await repo.push({ branch: 'release' })
  await wait(HOUR)
  await repo.push({ message: 'Notes [skip ci]' })
  await repo.open({ ...FORK, base: 'release', head: repo.tip().sha })
  await wait(MINUTE)
  await repo.checkRun(repo.tip().sha, 'ci', 'red', { event: 'push', branch: 'main' })
  await wait(10 * SECOND)
  expect(heard('base-red')).toHaveLength(1)
})

test("a pull request with a member's head does not spoil the batch", async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  const twin = await repo.open({ ...FORK, head: pulls[0].sha })
  await twin.checkSuite('action_required', { fork: twin.state.headRepo, newSuite: true })
  await wait(CI_TAKES)
  expect([landed(pulls), trainRuns(repo).length]).toEqual([[1, 2], 1])
})

test("a maintainer's uncleared pull request with that head does keep the member back", async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  const twin = await repo.open({ head: pulls[0].sha })
  await twin.checkRun('ci', 'green', { newSuite: true })
  await wait(2 * BATCH)
  expect(landed(pulls)).toEqual([2])
})

test("a fork's author cannot spoil one batch after another", async () => {
  const repo = await train()
  const [fork] = await cleared(repo, { ...FORK, files: ['fork.ts'] }, 'a.ts')
  for (let round = 0; round < 12; round++) {
    await fork.toDraft('stranger')
    await wait(MINUTE)
    await fork.ready('stranger')
    await wait(2 * MINUTE)
  }
  expect(trainRuns(repo).length).toBe(3)
  expect(await baseGate(fork)).toMatchObject({ code: 'train-left' })
  await wait(2 * HOUR)
  expect(fork.merges).toHaveLength(1)
})

test('comments on its members do not delay a batch', async () => {
  const repo = await train()
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(CI_TAKES - 35 * SECOND)
  for (let round = 0; round < 100; round++) {
    await pulls[1].comment('stranger', `Me too ${round}`)
    await wait(300)
  }
  expect(landed(pulls)).toEqual([1, 2])
})

test("more checks on the base's tip than Clearhead reads do not stop the line", async () => {
  const repo = await repoWith({ priority_labels: ['hotfix'] })
  const pull = await repo.open({ ci: 'green' })
  await crowdTip(repo, 510)
  await pull.approve('rita')
  await wait(10 * SECOND)
  expect(pull.merges).toHaveLength(1)
})

test('a batch shrinks to the requests that reading a crowded base has left', async () => {
  const repo = await repoWith({
    pause_on_red: true,
    train: { enabled: true, batch: 30, parallel: 1 },
  })
  const pulls = []
  for (let count = 0; count < 30; count++) pulls.push(await repo.open({ ci: 'green' }))
  await crowdTip(repo, 410)
  await repo.push()
  await crowdTip(repo, 410)
  await wait(BATCH)
  await Promise.all(pulls.map((pull) => pull.approve('rita')))
  await wait(20 * SECOND)
  expect(trainRuns(repo)).toHaveLength(1)
})
