import { expect, test } from 'vitest'
import { gate } from '../builders.ts'

const policy = { title: { block: ['WIP*', '*[hold]*'], require: ['feat*: *', 'fix: *'] } }

test.each([
  ['feat(api): add a route', 'pass', 'title-accepted'],
  ['fix: a typo', 'pass', 'title-accepted'],
  ['Fix: a typo', 'fail', 'title-unmatched'],
  ['a fix: a typo', 'fail', 'title-unmatched'],
  ['WIP fix: a typo', 'fail', 'title-blocked'],
  ['fix: [hold] a typo', 'fail', 'title-blocked'],
  ['fix: h', 'pass', 'title-accepted'],
])('the title %j gives %s', (title, status, code) => {
  expect(gate('title', { policy, pull: { title } })).toMatchObject({ status, code })
})

test('the gate is listed only where the policy sets it', () => {
  expect(gate('title')).toBeUndefined()
})
