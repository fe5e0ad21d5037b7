import { expect, test } from 'vitest'
import { matchesBranch, matchesPath } from '../../src/policy/index.ts'

test.each([
  ['.github/**', '.github/.hidden', true],
  ['.github/**', '.github/a\nb/c.yml', true],
  ['**/auth/**', 'auth/login.ts', true],
  ['**/auth/**', '.config/AUTH/login.ts', true],
  ['**/auth/**', 'src/author/login.ts', false],
  ['**/*secret*', '.secrets', true],
  ['**/*secret*', 'secrets/key.pem', false],
  ['**/*secret*/**', 'secrets/key.pem', true],
  ['*.sql', 'db/up.sql', false],
  ['app/\\[id\\]/**', 'app/[id]/page.tsx', true],
])('%s against %j is %s', (glob, path, expected) => {
  expect(matchesPath([glob], path)).toBe(expected)
})

test('branches match in their own letter case only', () => {
  const names = ['release/1', 'Release/1', 'release/1/fix']
  expect(names.map((name) => matchesBranch(['release/*'], name))).toEqual([true, false, false])
})
