import fc from 'fast-check'
import { expect, test } from 'vitest'
import { globProblem, matchesPath } from '../../src/policy/matching/globs.ts'
import { PathIndex } from '../../src/policy/matching/path-index.ts'

const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((all) => all.join(''))
const NAMES = ['a', 'B', 'ab', '.', '/', '/', 'é', 'É', '-']
const SYNTAX = [
  '*',
  '**',
  '**/',
  '/**',
  '?',
  '{a,b}',
  '{a/b,}',
  '@(a|b)',
  '?(a)',
  '(a)?',
  '[ab]',
  '|',
  '+',
  '\\.',
  '"a"',
  '!(a)',
  './',
]

test('the index finds a path for a glob exactly when a plain search does', () => {
  const globs = joined([...NAMES, ...NAMES, ...SYNTAX], 5).filter((glob) => !globProblem(glob))
  const lists = fc.array(joined(NAMES, 5), { minLength: 20, maxLength: 40 })
  let found = 0
  fc.assert(
    fc.property(globs, lists, (glob, paths) => {
      const expected = paths.some((path) => matchesPath([glob], path))
      expect(new PathIndex(paths).find([glob]) !== undefined).toBe(expected)
      const pair = [glob, '*a*']
      expect(new PathIndex(paths).findOutside(pair)).toBe(
        paths.find((one) => !matchesPath(pair, one)),
      )
      found += +expected
    }),
    { seed: 3, numRuns: 2000 },
  )
  expect(found).toBeGreaterThan(200)
})
