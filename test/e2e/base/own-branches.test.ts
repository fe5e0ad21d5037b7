// Clearhead changes only the branches that it created, and merges no pull request into them.
import { expect, test } from 'vitest'
import { CI_TAKES, landed, MINUTE, ownBranches, useBase } from './support.ts'

const { wait, repoWith, cleared } = useBase()
const BATCH = CI_TAKES + MINUTE
const [SCRATCH, TRAIN] = ['clearhead/scratch/main/1', 'clearhead/train/main/1']
const train = (options = {}) => repoWith({ train: { enabled: true } }, options)

test.each([[[SCRATCH]], [[TRAIN]], [[SCRATCH, TRAIN]]])(
  "someone else's %j is left as it is",
  async (branches) => {
    const repo = await train()
    for (const branch of branches) await repo.push({ branch, files: ['mine.ts'], by: 'alice' })
    const pulls = await cleared(repo, 'a.ts', 'b.ts')
    await wait(2 * BATCH)
    expect(landed(pulls)).toEqual([1, 2])
    expect(ownBranches(repo)).toEqual(branches)
    expect(repo.tip().tree.has('mine.ts')).toBe(false)
  },
)

test("someone else's branch is left although the build is cut off", async () => {
  const repo = await train()
  await repo.push({ branch: TRAIN, files: ['mine.ts'], by: 'alice' })
  repo.faults.fail('POST /merges')
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(2 * BATCH)
  expect(landed(pulls)).toEqual([1, 2])
  expect(ownBranches(repo)).toEqual([TRAIN])
})

test("a pull request into a train's branch is not merged", async () => {
  const repo = await train({ policy: { ci: { required: ['ci'] } } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  const onto = await repo.open({ base: TRAIN, files: ['planted.ts'] })
  await onto.checkRun('ci', 'green')
  await onto.approve('rita')
  await wait(MINUTE)
  expect(onto.mergeCalls).toEqual([])
  expect((await onto.stored()).auto_merge.code).toBe('base-is-train')
  await wait(CI_TAKES)
  expect(landed(pulls)).toEqual([1, 2])
})
