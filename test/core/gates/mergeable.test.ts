import { expect, test } from 'vitest'
import { gate } from '../builders.ts'

test.each([
  ['no conflict', {}, 'pass', 'no-conflict', null],
  ['a conflict', { pull: { mergeable: 'conflict' } }, 'fail', 'conflict', 'author'],
  [
    'no answer from GitHub',
    { pull: { mergeable: 'unknown' } },
    'wait',
    'mergeability-unknown',
    'machine',
  ],
  [
    'a branch that is behind',
    { pull: { mergeable: 'behind' }, policy: { merge: { update_branch: false } } },
    'fail',
    'behind',
    'author',
  ],
  [
    'a branch that may be updated',
    { pull: { mergeable: 'behind' }, policy: { merge: { update_branch: true } } },
    'wait',
    'awaiting-update',
    'machine',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('mergeable', changes)).toMatchObject({ status, code, actor })
})
