import { expect, test } from 'vitest'
import { PullInstance } from '../../src/pull/instance.ts'

const NOW = 1_000_000
const address = { id: 1, installationId: 1, owner: 'acme', name: 'widgets' }

function objectWith(memory, alarm) {
  const set = []
  const storage = {
    get: async (key) => (key === 'memory' ? { address, number: 1, ...memory } : undefined),
    put: async () => {},
    getAlarm: async () => alarm,
    setAlarm: async (at) => void set.push(at),
  }
  const services = { now: () => NOW, settings: {} }
  return { set, coordinator: new PullInstance({ storage, services }) }
}

test('the next alarm is a whole millisecond after the running one, or workerd never fires it', async () => {
  const { set, coordinator } = objectWith({ lookAt: NOW + 0.5 }, null)
  await coordinator.alarm()
  expect(set).toEqual([NOW + 1])
})

test.each([
  ['is about to fire', NOW - 1000, []],
  ['is later', NOW + 1000, [NOW]],
  ['was lost', NOW - 61_000, [NOW]],
])('a wake, when the alarm %s', async (_, alarm, expected) => {
  const { set, coordinator } = objectWith({}, alarm)
  await coordinator.wake({ address, number: 1 })
  expect(set).toEqual(expected)
})
