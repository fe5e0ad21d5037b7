import { describe, expect, test } from 'vitest'
import { A, at, decided, gate, opened } from '../builders.ts'

test.each([
  ['the default policy', {}, 'off', 'second-read-off', null],
  [
    'no answer yet',
    { policy: { second_read: { enabled: true } } },
    'wait',
    'second-read-pending',
    'machine',
  ],
  [
    'no model',
    { policy: { second_read: { enabled: true } }, ledger: { settings: { model: false } } },
    'fail',
    'second-read-no-model',
    'owner',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('second-read', changes)).toMatchObject({ status, code, actor })
})

describe('the second read', () => {
  const subject = `${A}:main:d`
  const policy = { second_read: { enabled: true } }
  const asked = (n) =>
    Array.from({ length: n }, (_, i) => ({
      kind: 'question',
      key: `q${i}`,
      at: at(100 * i + 1),
      subject,
    }))

  test.each([
    [0, 'waiting', subject],
    [2, 'waiting', subject],
    [4, 'escalated', null],
  ])('after %i questions with no answer', (n, state, question) => {
    expect(decided({ policy, facts: [opened(), ...asked(n)] })).toMatchObject({
      state,
      plan: { question },
    })
  })

  test('with no model set it escalates', () => {
    expect(decided({ policy, ledger: { settings: { model: false } } }).state).toBe('escalated')
  })
})
