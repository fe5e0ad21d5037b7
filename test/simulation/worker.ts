// The bundle's entry: a thread that plays the seeds and scripts that it is sent.
import { parentPort } from 'node:worker_threads'
import { generateBase } from './base/generate.ts'
import { generateDefects } from './defects/generate.ts'
import { generate } from './generate.ts'
import { describe } from './history.ts'
import { generateHostile } from './hostile/generate.ts'
import { generateLoop } from './loop.ts'
import { generateOffers } from './offers.ts'
import { play } from './play.ts'
import type { Result } from './result.ts'
import { shrink } from './shrink.ts'
import { withUnknowns } from './unknowns.ts'

export interface Played extends Result {
  seed: number
  /** The shrunk history of a failure. */
  story?: string
  trace?: string[]
}

const GENERATORS = {
  loop: generateLoop,
  ordinary: generate,
  hostile: generateHostile,
  base: generateBase,
  defects: generateDefects,
  offers: generateOffers,
}

parentPort?.on('message', async ({ source, kind, traced, shrinks }) => {
  let history = typeof source === 'number' ? withUnknowns(GENERATORS[kind](source)) : source
  const played: Played = { seed: history.seed, ...(await play(history)) }
  if (played.violation && shrinks) history = await shrink(history, played.violation.kind)
  if (played.violation || traced) {
    played.trace = traced ? [] : undefined
    played.violation = (await play(history, played.trace)).violation
    played.story = describe(history)
  }
  parentPort?.postMessage(played)
})
