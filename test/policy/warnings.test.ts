import { expect, test } from 'vitest'
import { parsePolicy } from '../../src/policy/index.ts'
import { policyWarnings } from '../../src/policy/warnings.ts'

test.each([
  ['merge', '{ enabled: true, batch: 4 }', []],
  ['merge', '{ enabled: false }', []],
  ['merge', '{ batch: 4 }', ['train-not-enabled']],
  ['check', '{ enabled: true }', ['train-unused']],
  ['merge', '{ enabled: true, checks: [ci, Clearhead] }', ['train-own-check']],
])('in %s mode, the train %s draws the warnings %j', (mode, train, ids) => {
  const { policy } = parsePolicy(`mode: ${mode}\nmerge: { train: ${train} }`)
  expect(policyWarnings(policy).map(({ id }) => id)).toEqual(ids)
})
