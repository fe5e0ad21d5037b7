import { answering } from '../github/state/unknowns.ts'
import type { History } from './history.ts'
import { Random } from './random.ts'

/** Draws GitHub's answer to each unknown. The stream is its own, so a seed keeps its script. */
export function withUnknowns(history: History): History {
  const random = new Random(history.seed ^ 0x5bd1e995)
  const drawn = Object.entries(answering(() => random.chance(0.3))).filter(([, answer]) => answer)
  // These pull requests are small, so one counts as large from its third post on.
  const quirks = { ...history.setup.quirks, ...Object.fromEntries(drawn), largePull: 3 }
  return { ...history, setup: { ...history.setup, quirks } }
}
