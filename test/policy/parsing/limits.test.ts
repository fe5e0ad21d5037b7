import { expect, test } from 'vitest'
import { matchesPath, parsePolicy } from '../../../src/policy/index.ts'
import { importMergepath } from '../../../src/policy/mergepath.ts'

const many = (n, each, joint = '\n') => Array.from({ length: n }, (_, i) => each(i)).join(joint)
const paths = (...globs) => `external_review: { paths: ${JSON.stringify(globs)} }`
const folders = (n) => Array.from({ length: n }, (_, i) => `services/s${i}/**`)

test.each([
  ['lines', '#\n'.repeat(30_000), 'more than 10,000 lines'],
  ['aliases', `a: &a x\nb: [${'*a,'.repeat(1000)}]`, 'more than 100 aliases'],
  ['keys', many(2500, (i) => `k${i}: 1`), 'more than 2,000 keys'],
  ['keys without values', `{${many(6000, (i) => `k${i}`, ',')}}`, 'more than 10,000'],
  ['stray punctuation', ']'.repeat(20_000), 'more than 10,000'],
  ['nested brackets', '['.repeat(5000), 'more than 20 levels'],
  ['nested lists', `${'- '.repeat(2000)}a`, 'more than 20 levels'],
  ['nested maps', many(100, (i) => `${' '.repeat(i)}a:`), 'more than 20 levels'],
  [
    'a long list, used again and again',
    `merge:\n  rules:\n  - &r { bases: [${many(900, (i) => `b${i}`, ',')}] }\n${'  - *r\n'.repeat(90)}`,
    'at most 5,000 values',
  ],
  [
    'a long text, used again and again',
    `ci: { required: [&a ${'x'.repeat(30_000)}, ${'*a,'.repeat(90)}] }`,
    '256 KB',
  ],
  ['an alias inside itself', 'ci: &a\n  required: *a', 'at most 5,000 values'],
  ['globs', paths(...folders(1001)), 'more than 1,000 entries'],
  ['a long glob', paths('a'.repeat(501)), 'more than 500 characters'],
])('%s: refused, with the limit', (_, text, words) => {
  expect(parsePolicy(text)).toEqual({ ok: false, problem: expect.stringContaining(words) })
})

test('a large, honest policy is within every limit', () => {
  const rules = many(60, (i) => `  - { name: r${i}, labels: [l${i}], authors: *team }`)
  const text = `${paths(...folders(1000))}
authority: { owners: &team [${many(40, (i) => `person${i}`, ', ')}] }
merge:\n  rules:\n${rules}\n${'# A comment.\n'.repeat(2000)}`
  expect(parsePolicy(text)).toMatchObject({ ok: true })
})

test.each([
  ['{src,lib}/**/*.{ts,{c,m}js}', 'lib/a/b.mjs'],
  ['**/*.@(yml|yaml)', 'a/b.yaml'],
  ['db/+([0-9])_*.sql', 'db/001_users.sql'],
  ['**/*.+(js|ts)', 'a.ts'],
  ['src/!(*.test).ts', 'src/a.ts'],
  ['app/\\(shop\\)/\\[id\\]/**', 'app/(shop)/[id]/page.tsx'],
  ['**/*secret*/**/*.*', 'a/secrets/b/c.pem'],
])('%s is accepted, and matches %s', (glob, path) => {
  expect(parsePolicy(paths(glob))).toMatchObject({ ok: true })
  expect(matchesPath([glob], path)).toBe(true)
})

test('the import refuses an endless pattern', () => {
  expect(importMergepath(`external_review_paths: ['${'('.repeat(600)}']`)).toEqual({
    ok: false,
    problem: expect.stringContaining('more than 500 characters'),
  })
})
