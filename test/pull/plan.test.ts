/** Races in a pull request's object, as scripts of events with the trace that each must leave. */
import { expect, test } from 'vitest'
import { step } from '../../src/pull/plan.ts'

const address = { id: 1, installationId: 1, owner: 'acme', name: 'widgets' }
const MEMORY = { address, number: 1, lookAt: null, changedAt: 0, failures: 0, lags: 0 }
const CROWD = { outsiders: ['mallory'] }

const wake = (fields = {}, overtakes = true) => ({
  kind: 'wake',
  wake: { address, number: 1, ...fields },
  overtakes,
})
const passed = (end, memory = {}) => ({ kind: 'passed', end, memory: { ...MEMORY, ...memory } })
const alarm = { kind: 'alarm' }
const idle = { kind: 'idle', outboxAt: null }

/** Each line is `[time, event, what must follow]`. A minus marks a key that is deleted. */
function play(lines, state = {}) {
  const trace = lines.map(([now, event]) => {
    const { store = {}, clear, action, ...next } = step(state, event, now)
    state = next.state
    const keys = Object.entries(store).map(([key, value]) => (value ? key : `-${key}`))
    const overtaken = state.running?.overtaken && 'overtaken'
    return [...keys, clear && 'delete-all', action?.kind, action?.at, overtaken]
      .filter(Boolean)
      .join(' ')
  })
  expect(trace).toEqual(lines.map(([, , expected]) => expected))
  return state
}

test('a burst of wakes costs one write and one pass', () => {
  play([
    [1, wake(), 'mail ring-by 1'],
    [2, wake(), 'ring-by 2'],
    [3, alarm, 'pass'],
    [4, passed('done', { lookAt: 99 }), 'memory -mail answer'],
    [4, idle, 'ring-at 99'],
  ])
})

test('a wake during a pass overtakes it, and outlasts it', () => {
  play([
    [1, wake(), 'mail ring-by 1'],
    [1, alarm, 'pass'],
    [2, wake({ facts: [{ key: 'hold' }] }), 'fact:hold mail ring-by 2 overtaken'],
    [3, passed('unfinished'), 'memory'],
    [3, idle, 'ring-at 4'],
    [4, alarm, 'pass'],
  ])
})

test.each([
  ['a quiet wake', wake({}, false), 'mail ring-by 2'],
  ["an outsider's post", wake({ by: { login: 'mallory', posted: true } }), 'mail ring-by 2'],
  ["the webhook of Clearhead's own write", wake({ sender: 'clearhead[bot]' }), ''],
])('%s overtakes no pass', (_, event, expected) => {
  const memory = { ...MEMORY, lookAt: 1, crowd: CROWD, app: { login: 'clearhead[bot]' } }
  play(
    [
      [1, alarm, 'pass'],
      [2, event, expected],
    ],
    { memory },
  )
})

test('a wake whose pass is put off keeps what it asked for, and a newer one brings it forward', () => {
  const { mail } = play([
    [1, wake({ retry: true }), 'mail ring-by 1'],
    [1, alarm, 'pass'],
    [2, passed({ until: 5000 }), 'memory mail'],
    [2, idle, 'ring-at 5000'],
    [2000, wake(), 'mail ring-by 2000'],
  ])
  expect(mail).toMatchObject({ retry: true, dueAt: 2000 })
})

test('while a pass is put off, wakes ask the quota once a second, unless they ask for more', () => {
  play([
    [1, wake({ background: true }), 'mail ring-by 1'],
    [1, alarm, 'pass'],
    [2, wake({ background: true }), 'mail ring-by 2 overtaken'],
    [3, passed({ until: 5000 }), 'memory mail'],
    [3, idle, 'ring-at 1003'],
    [4, wake({ background: true }), 'ring-by 1003'],
    [5, wake(), 'mail ring-by 5'],
  ])
})

test('a wake outlasts a failure of storage during its pass', () => {
  const { running } = play([
    [1, wake(), 'mail ring-by 1'],
    [1, alarm, 'pass'],
  ])
  play(
    [
      [2, { kind: 'crashed', mail: running.mail }, ''],
      [3, alarm, 'pass'],
    ],
    { running },
  )
})

test('a poll leads to a pass only once the reactions have changed', () => {
  play(
    [
      [5, alarm, 'poll'],
      [5, { kind: 'polled', changed: false }, ''],
      [5, idle, 'ring-at 15005'],
      [15_005, alarm, 'poll'],
      [15_005, { kind: 'polled', changed: true }, 'pass'],
    ],
    { memory: { ...MEMORY, poll: { since: 0, at: 5 } } },
  )
})

test('the object forgets a merged pull request only when it owes nothing and nobody has woken it', () => {
  const memory = { ...MEMORY, forgetAt: 10 }
  const forget = { kind: 'forget', owes: false }
  play(
    [
      [9, forget, ''],
      [10, idle, 'try-forgetting'],
      [10, { kind: 'forget', owes: true }, ''],
      [10, forget, 'delete-all'],
    ],
    { memory },
  )
  play(
    [
      [10, wake(), 'mail ring-by 10'],
      [10, forget, ''],
    ],
    { memory },
  )
})
