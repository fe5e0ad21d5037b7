import { expect, test } from 'vitest'
import { descriptionFact } from '../../../src/core/inputs/facts.ts'
import { A, alice, at, B, changed, gate, opened, pushed } from '../builders.ts'

test.each([
  ['a plain description', {}, 'pass', 'body-complete', null],
  ['no rules', { policy: { body: { admissions: false } } }, 'off', 'body-off', null],
  [
    'a missing agent',
    { policy: { body: { require_agent: true } } },
    'fail',
    'body-lacks-agent',
    'author',
  ],
  [
    'a missing section',
    { policy: { body: { require_sections: ['Testing'] } } },
    'fail',
    'body-lacks-sections',
    'author',
  ],
  [
    'an admitted failure',
    { description: { text: 'local verdict: FAIL', digest: 'd' } },
    'fail',
    'body-admits-failure',
    'author',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('body', changes)).toMatchObject({ status, code, actor })
})

test('an admission that was edited out ends with a new head', () => {
  const versions = [
    descriptionFact('local verdict: FAIL', at(0), alice),
    descriptionFact('Fine.', at(20), alice),
  ]
  expect(gate('body', { posts: [], facts: [opened(), ...versions] }).status).toBe('fail')
  expect(
    gate('body', {
      posts: [],
      pull: { head: B },
      facts: [opened(), pushed(A, B, 10), changed(A, B, 'a.ts'), ...versions],
    }).status,
  ).toBe('pass')
})
