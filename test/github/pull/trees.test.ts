import { expect, test } from 'vitest'
import { digestOfChange } from '../../../src/github/pull/comparisons.ts'

const tree = (files, truncated = false) => ({
  truncated,
  tree: Object.entries(files).map(([path, entry]) => {
    const [sha, mode = '100644', type = 'blob'] = entry.split(' ')
    return { path, sha, mode, type }
  }),
})
const reviewed = digestOfChange(tree({ a: '1' }), tree({ a: '2' }))

test.each([
  [
    'other files and folders moved on',
    { a: '1', b: '7', d: '8 040000 tree' },
    { a: '2', b: '7', d: '9 040000 tree' },
    true,
  ],
  ['the file was different before', { a: '0' }, { a: '2' }, false],
  ['the file is different after', { a: '1' }, { a: '3' }, false],
  ['the file became executable', { a: '1' }, { a: '2 100755' }, false],
  ['another file is deleted', { a: '1', b: '7' }, { a: '2' }, false],
  ['a submodule moves', { a: '1', s: '5 160000 commit' }, { a: '2', s: '6 160000 commit' }, false],
])('compares a change in which %s', (_, before, after, same) => {
  expect(digestOfChange(tree(before), tree(after)) === reviewed).toBe(same)
})

test('a cut tree, a missing tree and an empty change have no digest', () => {
  const one = tree({ a: '1' })
  for (const other of [tree({ a: '2' }, true), null, one]) {
    expect(digestOfChange(one, other)).toBeNull()
    expect(digestOfChange(other, one)).toBeNull()
  }
})
