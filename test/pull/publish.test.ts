import { expect, test } from 'vitest'
import { decide } from '../../src/core/decide.ts'
import { publish } from '../../src/pull/pass/publish.ts'
import { inputs } from '../core/builders.ts'

// An event can arrive while the decision is being stored, where no simulated request gives a test a hook.
test.each([
  ['a current pass turns the check green', false, [], ['success']],
  ['an overtaken pass does not', true, [], []],
  ['an overtaken pass still turns it red', true, ['do-not-merge'], ['failure']],
])('%s', async (_, overtaken, labels, expected) => {
  const given = inputs({ labels })
  const [activePolicy, snapshot, , now] = given
  const written = []
  const memory = { address: { owner: 'acme', name: 'widgets' } }
  const pass = {
    context: {
      overtaken: () => overtaken,
      memory,
      storage: { put() {} },
      services: { now: () => now },
    },
    memory,
    name: { owner: 'acme', repo: 'widgets' },
    key: { repoId: 1, number: 1 },
    github: { rest: async (_route, { conclusion }) => ({ id: written.push(conclusion) }) },
    sharing: [],
    facts: [],
  }
  await publish(pass, { activePolicy, snapshot, inputs: { now }, decision: decide(...given) })
  expect(written).toEqual(expected)
})
