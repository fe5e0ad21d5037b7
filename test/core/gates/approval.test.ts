import { expect, test } from 'vitest'
import { A, approval, B, gate, opened, post, pushed, rita } from '../builders.ts'

test.each([
  ['an approval', {}, 'pass', 'approved', null],
  ['no approval', { posts: [] }, 'wait', 'approval-missing', 'reviewer'],
  [
    'an approval of an older head',
    { pull: { head: B }, facts: [opened(), pushed(A, B, 10)], posts: [approval(A, 5)] },
    'wait',
    'approval-stale',
    'reviewer',
  ],
  [
    'a request for changes',
    { posts: [post('review', rita, 5, { state: 'changes_requested', commit: A })] },
    'fail',
    'changes-requested',
    'author',
  ],
  [
    'only the author as a reviewer',
    { posts: [], policy: { review: { reviewers: ['alice'] } } },
    'wait',
    'approval-impossible',
    'owner',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('approval', changes)).toMatchObject({ status, code, actor })
})
