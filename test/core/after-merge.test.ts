import { describe, expect, test } from 'vitest'
import { judgeMerge } from '../../src/core/after-merge.ts'
import { A, approval, at, B, check, finding, inputs, opened, post, rita } from './builders.ts'

describe('a merge at 950 s', () => {
  const ours = { kind: 'merge', key: 'merge', at: at(950), sha: A, base: 'main', commit: B }
  const label = (seconds) => ({
    labels: ['human-hold'],
    events: [{ kind: 'labeled', label: 'human-hold', by: rita, at: at(seconds) }],
  })

  const root = post('inline', rita, 5, { id: 7, thread: 7, reading: finding('major'), commit: A })
  const threads = [{ id: 7, resolved: true, resolvedBy: rita, truncated: false }]
  const thread = { posts: [approval(A, 4), root], threads }
  const resolution = (seconds) => ({ kind: 'resolution', key: 'r', at: at(seconds), thread: 7 })

  test.each([
    ['by hand, with a thread resolved before', [resolution(949)], thread, 'cleared'],
    ['by hand, with a thread resolved afterwards', [resolution(952)], thread, 'around'],
    ['by us, with a label after', [ours], label(951), 'cleared'],
    ['by us, with a label before', [ours], label(950), 'raced'],
    ['by us, into another base', [{ ...ours, base: 'release' }], {}, 'raced'],
    ['by hand, when cleared', [], {}, 'cleared'],
    ['by hand, approved afterwards', [], { posts: [approval(A, 951)] }, 'around'],
    [
      'by hand, green afterwards',
      [],
      { checks: [check('ci', 'success', { completedAt: at(951) })] },
      'around',
    ],
  ])('%s', (_, facts, changes, outcome) => {
    const pull = { state: 'merged', merged: { at: at(950), by: rita, sha: B } }
    expect(judgeMerge(...inputs({ pull, facts: [opened(), ...facts], ...changes })).outcome).toBe(
      outcome,
    )
  })
})
