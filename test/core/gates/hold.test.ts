import { expect, test } from 'vitest'
import { A, at, gate, opened, rita } from '../builders.ts'

const hold = (accepted) => ({
  kind: 'command',
  key: 'command:1',
  at: at(5),
  by: rita,
  via: 'comment',
  command: { name: 'hold', reason: '' },
  accepted,
  sha: A,
  reply: '',
  spoken: true,
})

test.each([
  ['no hold', {}, 'pass', 'no-hold', null],
  ['an accepted hold', { facts: [opened(), hold(true)] }, 'fail', 'held', 'owner'],
  ['a refused hold', { facts: [opened(), hold(false)] }, 'pass', 'no-hold', null],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('hold', changes)).toMatchObject({ status, code, actor })
})
