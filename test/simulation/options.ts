// Turns on the settings that carry reviews, update early or resolve threads, with steps that test them.
// They have a random stream of their own, so that a history without them stays as it was.
import type { Move } from './generate.ts'
import type { History } from './history.ts'
import { Random } from './random.ts'

const AFTER_APPROVAL: Move[][] = [
  [['moveBase'], ['rebase']],
  [['rebase'], ['moveBase'], ['rebase']],
  [['touchBase'], ['rebase']],
  [['rebase'], ['amend']],
  [['retarget'], ['rebase']],
  [['rebase'], ['retarget'], ['retarget']],
]

const push: Move = ['push', 'author']
const AFTER_FINDING: Move[][] = [
  [push],
  [push, ['unresolve']],
  [push, ['goBack', 1]],
  [['replyInThreads'], push],
  [['resolve', 'author'], ['unresolve'], push],
  [['rebase']],
  [['askCodex', 'author']],
]

export function withOptions(history: History): History {
  const r = new Random(history.seed + 1_000_003)
  const { setup, steps } = history
  const { policy } = setup
  const insert = (moves: Move[], most: number) => {
    const added = moves.map(([verb, ...args]) => ({
      after: r.between(1000, most),
      verb,
      pull: 0,
      args,
    }))
    steps.splice(steps.findLastIndex(({ verb }) => verb === 'open') + 1, 0, ...added)
  }
  if (r.chance(0.15)) {
    policy.sameFiles = true
    // The draft keeps it from merging before the pushes.
    insert(
      [['toggleDraft'], ['approve', 'rita', 0], ...r.pick(...AFTER_APPROVAL), ['toggleDraft']],
      4000,
    )
  }
  if (policy.updateBranch && r.chance(0.4)) {
    policy.updateEarly = true
    insert([['moveBase'], ['rerun'], ['moveBase']], 20_000)
  }
  if (policy.codex && r.chance(0.35)) {
    policy.resolveFixed = true
    setup.reviews.unshift(
      { answer: 'P1', ms: 2001 },
      { answer: r.pick('named', 'thumbs-up', 'P2'), ms: 3001 },
    )
    insert(r.pick(...AFTER_FINDING), 20_000)
  }
  return history
}
