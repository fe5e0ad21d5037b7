import { expect, test } from 'vitest'
import { DEFAULT_POLICY, parsePolicy } from '../../src/policy/index.ts'
import { policyWarnings } from '../../src/policy/warnings.ts'
import { decodePolicy } from '../../src/receipts/decode.ts'

const scope = (...lines) =>
  `scopes:\n  - name: one\n${lines.map((line) => `    ${line}\n`).join('')}`
const TWO = 'require: { approvals: 2 }'

test.each([
  [
    scope('when: { path: [a] }', TWO),
    /^Line 3: scopes.when has the unknown key "path". Did you mean "paths"/,
  ],
  [scope('when: { paths: [/a] }', TWO), /^Line 3: .*drop the leading/],
  [scope('when: { paths: [] }', TWO), /^Line 3: scopes.when.paths is an empty list/],
  [scope('when:', TWO), /^Line 3: scopes.when must be a map/],
  [scope('when: {}', TWO), /^Line 3: scopes.when is empty/],
  [
    scope('when:', '  authors:', '  only_paths: [a]', 'waive: [body]'),
    /^Line 4: scopes.when.authors must be/,
  ],
  [
    scope('when: { labels: [a] }', 'waive: [approval]'),
    /^Line 4: scopes.waive is unsafe.*Add "authors" or "only_paths"/,
  ],
  [
    scope('when: { authors: [a] }', 'waive: [ci]'),
    /^Line 4: scopes.waive cannot be "ci". Valid here: body/,
  ],
  [scope('when: { bases: [a] }'), /^Line 2: scopes has a scope that does nothing/],
  [scope('when: { titles: [a] }', TWO), /^Line 3: scopes.when.titles is unsafe/],
  [scope('unless: { paths: [a] }', TWO), /^Line 3: scopes.unless is unsafe/],
  [scope('require: { from_count: 2 }'), /^Line 3: .*needs "from"/],
  [scope('method: fast'), /^Line 3: scopes.method cannot be "fast"/],
  [`${scope(TWO)}  - { name: one, method: merge }`, /^Line 4: scopes.name "one" is used twice/],
  [`scopes:\n${'  - method: merge\n'.repeat(201)}`, /^Line 202: scopes has more than 200 scopes/],
  [
    `scopes:\n${`  - require: { checks: [${'a,'.repeat(600)}] }\n`.repeat(2)}`,
    /more than 1,000 patterns/,
  ],
])('bad scope %# is refused with its line and a fix', (text, problem) => {
  expect(parsePolicy(text).problem).toMatch(problem)
})

test('200 scopes of a usual size fit within the limits of a file', () => {
  const one = (n) =>
    `  - name: team-${n}\n    when: { paths: ['services/s${n}/**', 'libs/s${n}/**'] }\n    require: { approvals: 2, from: ['@acme/t${n}'], checks: [test-${n}] }\n`
  const text = `scopes:\n${Array.from({ length: 200 }, (_, n) => one(n)).join('')}`
  expect(parsePolicy(text)).toMatchObject({ ok: true })
})

const NEVER = 'scope-never-matches'
const IDLE = 'waiver-never-applies'
test.each([
  [scope("when: { paths: ['a/**'], only_paths: ['b/**'] }", TWO), NEVER],
  [scope("when: { paths: ['a.md'], only_paths: ['b/**'] }", TWO), NEVER],
  [scope("when: { paths: ['a/**'], only_paths: ['a/b/**'] }", TWO), null],
  [scope("when: { paths: ['**/*.md'], only_paths: ['b/**'] }", TWO), null],
  [scope('when: { min_lines: 9, max_lines: 1 }', TWO), NEVER],
  [scope("when: { paths: ['^src/.*'] }", TWO), NEVER],
  [scope('when: { bases: [refs/heads/main] }', TWO), NEVER],
  [scope('when: { authors: [renovate] }', TWO), NEVER],
  [scope('when: { bases: [main] }', 'unless: { bases: [main, dev] }', TWO), NEVER],
  [scope('when: { authors: [a] }', 'waive: [approval]', TWO), IDLE],
  [scope('when: { authors: [a] }', 'waive: [approval]', 'require: { person: true }'), IDLE],
  [`${scope('when: { authors: [a] }', 'waive: [approval]')}  - ${TWO}`, IDLE],
  [scope('when: { only_paths: [.github/clearhead.yml] }', 'waive: [approval]'), IDLE],
  [
    `extends: a/b\n${scope("when: { only_paths: ['.github/workflows/*'] }", 'waive: [body]')}`,
    IDLE,
  ],
  [`extends: a/b\n${scope("when: { only_paths: ['docs/**'] }", 'waive: [body]')}`, null],
  [scope("when: { only_paths: ['**'] }", 'waive: [approval]'), 'waiver-for-all'],
  [`review: { reviewers: [rita] }\n${scope('require: { from: [paul] }')}`, 'scope-never-approved'],
  ["ci: { required: [cov/patch], ignore: ['cov/*'] }", 'ignored-and-required'],
  ["ci: { required: ['test *'], ignore: ['test win'] }", 'ignored-and-required'],
  [`ci: { ignore: [e2e] }\n${scope('require: { checks: [e2e] }')}`, 'ignored-and-required'],
  ["ci: { required: [build], ignore: ['cov/*'] }", null],
])('%j earns the warning %s', (text, id) => {
  const warnings = policyWarnings(parsePolicy(text, '').policy)
  expect(warnings.map((warning) => warning.id)).toEqual(id ? [id] : [])
})

test('a policy that was stored before scopes existed has none', () => {
  const { scopes: _, title: __, ...stored } = DEFAULT_POLICY
  const ci = { required: [], allow_none: false }
  expect(decodePolicy({ ...stored, ci })).toEqual(DEFAULT_POLICY)
})
