import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DEFAULT_POLICY, matchesLabel } from '../../src/policy/index.ts'
import { matchesName } from '../../src/policy/matching/globs.ts'

test.each([
  ['do-not-merge/*', 'do-not-merge/hold', true],
  ['do-not-merge/*', 'Do Not Merge/a/b', true],
  ['do-not-merge/*', 'do-not-merge', false],
  ['do-not-merge', 'DO_NOT MERGE', true],
  ['do not merge', 'do-not-merge', true],
  ['do-not-merge', 'donotmerge', false],
  ['wip', 'wip-done', false],
  ['*wip*', '🚧 WIP', true],
  ['ab*ba', 'aba', false],
  ['v1.?', 'v1.2', false],
  ['[a]+', '[a]+', true],
])('the label pattern %j against %j is %s', (pattern, label, expected) => {
  expect(matchesLabel([pattern], label)).toBe(expected)
})

test.each(['do not merge', 'do-not-merge/work-in-progress'])('%j blocks by default', (label) => {
  expect(matchesLabel(DEFAULT_POLICY.labels.block, label)).toBe(true)
})

test('a pattern agrees with the regular expression that it stands for', () => {
  const of = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 })
  fc.assert(
    fc.property(of('ab.**'), of('aab.*'), (pattern, name) => {
      const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`)
      expect(matchesName(pattern, name)).toBe(expression.test(name))
    }),
    { seed: 5, numRuns: 3000 },
  )
})

test('a label that blocked when entries were literal still blocks', () => {
  fc.assert(
    fc.property(fc.string(), (label) => matchesLabel([label], label.toUpperCase())),
    { seed: 5 },
  )
})
