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

test.each(Array.from({ length: 15 }, (_, ticks) => ticks))(
  'a wake that arrives %i microtasks into forgetting is kept',
  async (ticks) => {
    const values = new Map()
    const storage = {
      get: async (key) => values.get(key),
      put: async (key, value) => void values.set(key, value),
      deleteAll: async () => values.clear(),
      getAlarm: async () => null,
      setAlarm: async () => {},
    }
    const object = new PullInstance({ storage, services: { now: () => NOW, settings: {} } })
    const forgotten = object.forget()
    for (let tick = 0; tick < ticks; tick++) await null
    await Promise.all([forgotten, object.wake({ address, number: 1, facts: [{ key: 'hold' }] })])
    expect([...values.keys()]).toEqual(['fact:hold', 'mail'])
  },
)
