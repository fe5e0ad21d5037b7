// The other tests of the base run on a virtual clock. This one has the real Durable Objects and alarms.
import { expect, test } from 'vitest'
import { playTrain } from '../../demo/train.ts'
import { eventually, useClearhead } from '../../harness/index.ts'
import { landed, ownBranches, tipPassedOnTrain, trainRuns } from './support.ts'

const { world } = useClearhead()
const quiet = () => {}

test('runs overlap, a flake is tried again, and a culprit is found', async () => {
  const repo = await playTrain(world, quiet, quiet)
  expect(landed(repo.state.pulls)).toEqual([1, 2, 3])
  expect(trainRuns(repo)[0].result).toBe('failure')
  expect(tipPassedOnTrain(repo)).toBe(true)
  await eventually(() => expect(ownBranches(repo)).toEqual([]))
})
