// Which reviews a 👍 ends. A arrives at 0 s, B at 100 s and C at 200 s, and a review may take 1,000 s.
import { expect, test } from 'vitest'
import { A, alice, at, B, C, codex, decided, finding, opened, post, pushed } from '../builders.ts'

const policy = {
  external_review: { lines: 0 },
  review: { approvals: 0 },
  bots: { codex: { role: 'clears', timeout_seconds: 1000 } },
}
const withdrawn = (seconds) => ({ kind: 'thumb', key: `${seconds}`, at: at(seconds), bot: 'codex' })
const thumb = (seconds) => ({ content: '+1', by: codex, at: at(seconds) })
const request = (seconds) => post('comment', alice, seconds, { starts: ['codex'], asks: ['codex'] })
const nit = (seconds) =>
  post('review', codex, seconds, { commit: A, state: 'commented', reading: finding('nit') })

function stateOnC({ earlier, posts = [], reactions = [thumb(250)] }) {
  const facts = [opened(), pushed(A, B, 100), pushed(B, C, 200), ...earlier.map(withdrawn)]
  return decided({ policy, pull: { head: C }, facts, posts, reactions, now: 300 }).state
}

test.each([
  ['each head had its own', [50, 150], [], 'cleared'],
  ['B had none', [50], [], 'waiting'],
  ['both came while B stood, so neither counted', [140, 150], [], 'waiting'],
  ['A had two reviews and one 👍', [50, 150], [request(20)], 'waiting'],
  ['A had two reviews, and its one 👍 was seen twice', [50, 50, 150], [request(20)], 'waiting'],
  ['A had two reviews and two 👍s', [50, 60, 150], [request(20)], 'cleared'],
  ["A's spare 👍 came before its second review began", [40, 50, 150], [request(60)], 'waiting'],
  [
    'A had two reviews, and its 👍 came beside findings',
    [50, 150],
    [request(20), nit(51)],
    'waiting',
  ],
  ['A had findings, a request and a 👍', [50, 150], [nit(10), request(20)], 'cleared'],
])('a 👍 on C, when %s', (_, earlier, posts, state) => {
  expect(stateOnC({ earlier, posts })).toBe(state)
})

test('a withdrawn 👍 clears nothing', () => {
  expect(stateOnC({ earlier: [50, 150, 250], reactions: [] })).toBe('waiting')
})

test('a 👍 does not make way for the clean comment of the same review', () => {
  const posts = [post('comment', codex, 201, { reading: { type: 'clean' } })]
  expect(stateOnC({ earlier: [50, 199], posts, reactions: [] })).toBe('waiting')
})
