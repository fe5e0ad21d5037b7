// The story that `npm start` tells, and a search with CI that answers at once.
import { expect, test } from 'vitest'
import { playTrain } from '../../demo/train.ts'
import { baseGate, landed, tipPassedOnTrain, useBase } from './support.ts'

const { world, repoWith, cleared } = useBase()
const quiet = () => {}

test('runs overlap, a flake is tried again, and a culprit is found', async () => {
  const repo = await playTrain(world, quiet, quiet)
  expect([landed(repo.pulls), tipPassedOnTrain(repo)]).toEqual([[1, 2, 3], true])
})

test('the search waits for nothing but CI', async () => {
  const repo = await repoWith({ train: { enabled: true } }, { ci: { takesMs: 0 } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts', 'broken.ts', 'd.ts')
  expect([landed(pulls), (await baseGate(pulls[2])).code]).toEqual([[1, 2, 4], 'train-failed'])
})
