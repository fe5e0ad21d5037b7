import { expect, test } from 'vitest'
import { A, B, codex, finding, gate, opened, post, pushed } from '../builders.ts'

const afterOneRound = (max_rounds) => ({
  policy: { review: { max_rounds }, bots: { codex: { role: 'blocks' } } },
  pull: { head: B },
  facts: [opened(), pushed(A, B, 10)],
  posts: [post('review', codex, 5, { state: 'commented', commit: A, reading: finding('major') })],
})

test.each([
  ['no round', {}, 'pass', 'rounds-left', null],
  ['one round of two', afterOneRound(2), 'pass', 'rounds-left', null],
  ['one round of one', afterOneRound(1), 'fail', 'rounds-used-up', 'owner'],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('rounds', changes)).toMatchObject({ status, code, actor })
})
