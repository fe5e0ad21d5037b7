import { expect, test } from 'vitest'
import { gate } from '../builders.ts'

test.each([
  ['a valid policy', {}, 'pass', 'policy-valid', null],
  [
    'a broken proposal',
    { proposalProblem: 'Bad YAML.' },
    'fail',
    'policy-proposal-broken',
    'author',
  ],
  [
    'a team that cannot be read',
    { policy: { review: { reviewers: ['@acme/core'] } } },
    'fail',
    'policy-team-unreadable',
    'owner',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('policy', changes)).toMatchObject({ status, code, actor })
})
