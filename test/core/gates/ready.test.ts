import { expect, test } from 'vitest'
import { gate } from '../builders.ts'

test.each([
  ['an open pull request', {}, 'pass', 'ready', null],
  ['a draft', { pull: { draft: true } }, 'wait', 'draft', 'author'],
  ['a closed pull request', { pull: { state: 'closed' } }, 'fail', 'closed', 'author'],
  [
    'a list that is too long',
    { overflow: 'It has too many comments.' },
    'fail',
    'too-large',
    'author',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('ready', changes)).toMatchObject({ status, code, actor })
})
