import { expect, test } from 'vitest'
import { at, gate, rita } from '../builders.ts'

test.each([
  ['no settling time', {}, 'pass', 'settle-not-set', null],
  ['another gate that waits', { posts: [] }, 'wait', 'settle-not-started', 'machine'],
  [
    'time still to pass',
    { policy: { merge: { settle_seconds: 10 } } },
    'wait',
    'settling',
    'machine',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('settle', changes)).toMatchObject({ status, code, actor })
})

test.each([
  ['has only begun', null, [], 'wait'],
  ['has lasted 9 s', 991, [], 'wait'],
  ['has lasted 10 s', 990, [], 'pass'],
  [
    'was broken between two passes',
    900,
    [{ kind: 'unlabeled', label: 'human-hold', by: rita, at: at(995) }],
    'wait',
  ],
])('settling that %s', (_, since, events, status) => {
  const changes = {
    policy: { merge: { settle_seconds: 10 } },
    ledger: { passingSince: since && at(since) },
    events,
  }
  expect(gate('settle', changes).status).toBe(status)
})
