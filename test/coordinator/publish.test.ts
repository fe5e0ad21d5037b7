import { expect, test } from 'vitest'
import { decide } from '../../src/clearance/decide.ts'
import { publish } from '../../src/coordinator/publish/publish.ts'
import { inputs } from '../clearance/builders.ts'

// News can come while the decision is being stored, where no simulated request gives a test a hook.
test.each([
  ['a current pass turns the check green', false, [], ['success']],
  ['an outdated pass does not', true, [], []],
  ['an outdated pass still turns it red', true, ['do-not-merge'], ['failure']],
])('%s', async (_, outdated, labels, expected) => {
  const given = inputs({ labels })
  const [activePolicy, snapshot, , now] = given
  const written = []
  const pass = {
    context: { outdated: () => outdated },
    memory: { address: { owner: 'acme', name: 'widgets' } },
    actions: { writeCheck: async (_sha, _id, { conclusion }) => written.push(conclusion) },
    sharing: [],
    facts: [],
  }
  await publish(pass, { activePolicy, snapshot, inputs: { now }, decision: decide(...given) })
  expect(written).toEqual(expected)
})
