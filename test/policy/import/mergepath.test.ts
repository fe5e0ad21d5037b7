import fc from 'fast-check'
import { expect, test } from 'vitest'
import { matchesPath, parsePolicy } from '../../../src/policy/index.ts'
import { globProblem } from '../../../src/policy/matching/globs.ts'
import { globsForShellPattern, importMergepath } from '../../../src/policy/mergepath.ts'

function imported(source: string) {
  const result = importMergepath(source)
  const parsed = result.ok ? parsePolicy(result.text) : result
  if (!result.ok || !parsed.ok) throw new Error(JSON.stringify(parsed))
  return { ...result, policy: parsed.policy }
}

test('a full file carries over, and the rest is reported', () => {
  const { policy, unmapped, warnings } = imported(`
    external_review_threshold: 0
    external_review_paths: ['db/*.sql']
    available_reviewers: [acme-claude, acme-codex, acme-ci]
    non_reviewer_identities: [Acme-CI]
    author_identity: olga
    default_external_reviewer: acme-codex
    feedback_policy: { priorities: { p2: required } }
    codex: { max_review_rounds: 4, review_timeout_seconds: 600, cli_login: x }
    coderabbit: { enabled: true, severity_gate: { enabled: true } }
    dependabot: { reviewer_gate: { enabled: true } }`)
  expect(policy).toMatchObject({
    mode: 'observe',
    body: { require_agent: true, require_sections: ['Self-Review'] },
    agents: { claude: 'acme-claude', codex: 'acme-codex' },
    review: { reviewers: ['acme-claude', 'acme-codex'], block_at: 'minor', max_rounds: 4 },
    bots: { codex: { role: 'clears', timeout_seconds: 1800 }, coderabbit: { role: 'blocks' } },
    dependabot: { auto: [] },
    external_review: { lines: 0, paths: ['db/**/*.sql'] },
    authority: { shared: ['olga'], apps: [], allow_author: false },
    ci: { reporters: [], trust_draft_skips: false },
  })
  expect(policy.review.outsiders_need_person).toBe(true)
  expect(unmapped).toEqual(['default_external_reviewer', 'codex.cli_login', 'dependabot'])
  expect(warnings).toEqual([])
})

test.each([
  ['{ mode: address-all }', 'nit'],
  ['{ priorities: { nitpick: required } }', 'nit'],
  ['{ priorities: { p0: ignore } }', 'major'],
  ['{ priorities: { p1: discretionary } }', 'critical'],
])('feedback_policy %s blocks at %s', (feedback, severity) => {
  expect(imported(`feedback_policy: ${feedback}`).policy.review.block_at).toBe(severity)
})

test('what cannot be kept is a warning', () => {
  const { policy, warnings } = imported('codex: { allow_phase_4b_substitute: false, bot_login: x }')
  expect(
    warnings.map((warning) => /available_reviewers|substitute|bot_login/.exec(warning)?.[0]),
  ).toEqual(['available_reviewers', 'substitute', 'bot_login'])
  expect(policy.bots.codex?.role).toBe('blocks')
})

test('an advisory CodeRabbit is no longer awaited, and the report says so', () => {
  const { policy, warnings } = imported('available_reviewers: a\ncoderabbit: { enabled: true }')
  expect(policy.bots.coderabbit?.role).toBe('advises')
  expect(warnings).toEqual([expect.stringContaining('will not wait')])
})

test.each([
  ['name: other', "none of Mergepath's keys"],
  ['external_review_threshold: many', 'Line 1: external_review_threshold must be a whole number'],
  ['available_reviewers: [a]\nnon_reviewer_identities: [a]', 'leaves nobody'],
])('%j is refused', (source, words) => {
  expect(importMergepath(source)).toEqual({ ok: false, problem: expect.stringContaining(words) })
})

test.each([
  ['.github/**', ['.github/**']],
  ['*.sql', ['**/*.sql']],
  ['**/*secret*', ['**/*secret*', '**/*secret*/**']],
  ['*.*', ['**/*[.]*', '**/*[.]*/**']],
  ['package.json', ['package.json']],
])('%s becomes %j', (pattern, globs) => expect(globsForShellPattern(pattern)).toEqual(globs))

test('every path that a shell pattern matches stays protected', () => {
  // Each piece is some pattern text, with a string that the shell would match to it.
  const character = fc.constantFrom(...'ab./-B/é😀 (\n')
  const literal = fc.constantFrom(...'ab./-/é+@!,$^| ]}').map((text) => [text, text])
  const piece = fc.oneof(
    { arbitrary: literal, weight: 5 },
    { arbitrary: fc.tuple(fc.constantFrom('*', '**'), fc.string({ unit: character })), weight: 4 },
    fc.tuple(fc.constantFrom('?', '[!x]'), character),
    fc.constantFrom(
      ['[a/]', '/'],
      ['[]a]', ']'],
      ['\\*', '*'],
      ['@(a|b/c)', 'b/c'],
      ['{a,b}', '{a,b}'],
    ),
  )
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 12, size: 'max' }), (pieces) => {
      const path = pieces.map(([, text]) => text).join('')
      fc.pre(path.split('/').every((name) => !['', '.', '..'].includes(name)))
      const globs = globsForShellPattern(pieces.map(([pattern]) => pattern).join(''))
      expect(globs.map(globProblem).filter(Boolean)).toEqual([])
      expect(matchesPath(globs, path), `${globs} against ${path}`).toBe(true)
    }),
    { seed: 7, numRuns: 1500 },
  )
})
