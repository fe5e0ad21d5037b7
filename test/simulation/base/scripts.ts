// Histories of a base that chance seldom builds. Each goes wrong without the safeguard of its name.
import type { BaseHistory, BaseMoment, BaseSetup, BaseStep, Outcome } from './history.ts'

type Move = [verb: string, ...args: unknown[]]

const after = (seconds: number, pull: number, [verb, ...args]: Move): BaseStep => ({
  after: seconds * 1000,
  pull,
  verb,
  args,
})
const at = (moment: BaseMoment, skip: number, move: Move): BaseStep => ({
  ...after(0, 0, move),
  ambush: { moment, skip, stall: 0 },
})
const opening = (count: number) =>
  Array.from({ length: count }, (_, pull) =>
    after(0.5, pull, ['open', { author: 'alice', work: 'plain', behind: true, ciMs: 0 }]),
  )

function script(batch: number, trainCi: Outcome[], steps: BaseStep[], unnamed?: true): BaseHistory {
  const setup: BaseSetup = {
    policy: { approvals: 0, method: 'merge', settle: 0, train: batch, parallel: 4 },
    rules: { required: [], unnamed },
    quirks: {},
    latency: 60,
    trainCi,
    baseCi: [],
    updateCi: [],
  }
  return { kind: 'base', seed: 1, setup, steps }
}

/** The first run passes after this long, and the later ones hang. */
const onlyFirstPasses = (seconds: number): Outcome[] => [
  { how: 'honest', ms: seconds * 1000 },
  ...Array<Outcome>(10).fill({ how: 'hung', ms: 0 }),
]
const pushToTrain: Move = ['tamper', 'train', 'push']
/** Long after the second member should have landed, so that no later run can make up for it. */
const closeSecond = after(200, 1, ['close'])

export const BASE_SCRIPTS = {
  // It is alone, since another's landing would end the false conflict.
  'train-scratch-conflict': script(
    1,
    [],
    [at('building', 0, ['tamper', 'scratch', 'conflict']), ...opening(1)],
  ),
  // The tests never start on the first run, which is left with one skipped job.
  'train-only-skips': script(
    2,
    [{ how: 'silent', ms: 0 }],
    [at('published', 0, ['skipDeployment']), ...opening(2), after(200, 0, ['wait'])],
    true,
  ),
  'train-begun': script(2, onlyFirstPasses(5), [
    at('landed', 0, pushToTrain),
    ...opening(2),
    closeSecond,
  ]),
  // The third member's run loses its branch three times, the last while the first two land.
  'train-begun-rest': script(2, onlyFirstPasses(60), [
    at('landed', 0, pushToTrain),
    ...opening(3),
    after(20, 0, pushToTrain),
    after(20, 0, pushToTrain),
    closeSecond,
    after(0, 2, ['close']),
  ]),
}
