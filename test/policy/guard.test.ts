import { expect, test } from 'vitest'
import { DEFAULT_POLICY, parsePolicy } from '../../src/policy/index.ts'
import { policyWarnings } from '../../src/policy/warnings.ts'

function under(parent: string, child: string) {
  const parsed = parsePolicy(`extends: acme/.github\n${child}`, parent)
  if (!parsed.ok) throw new Error(parsed.problem)
  return parsed.policy
}

const WAIVER = "scopes: [{ when: { authors: ['renovate[bot]'] }, waive: [guard, body] }]"

test('the guard is on by default', () => {
  expect(DEFAULT_POLICY.guard).toEqual({ enabled: true, paths: [], ignore: [] })
})

test('only a scope with authors may waive the guard', () => {
  expect(parsePolicy(WAIVER).ok).toBe(true)
  expect(parsePolicy("scopes: [{ when: { only_paths: ['test/**'] }, waive: guard }]")).toEqual({
    ok: false,
    problem: expect.stringMatching(/^Line 1: scopes.waive is unsafe with guard.*Add "authors"/),
  })
})

test.each([
  ['guard.enabled', 'guard: { enabled: false }'],
  ['guard.ignore', "guard: { ignore: ['vendor/**', '**'] }"],
  ['waive: [guard]', WAIVER],
])("a child's %s does not loosen its parent's guard, and is warned of", (setting, child) => {
  const policy = under("guard: { ignore: ['vendor/**'] }", child)
  expect(policy.guard).toEqual({ enabled: true, paths: [], ignore: ['vendor/**'] })
  expect(policy.scopes.flatMap(({ waive }) => waive)).not.toContain('guard')
  expect(policyWarnings(policy)).toMatchObject([{ problem: expect.stringContaining(setting) }])
})

test('a child may add paths and ignore less, and keeps the waivers of its parent', () => {
  const parent = `guard: { paths: [a], ignore: [b, c] }\n${WAIVER}`
  const policy = under(parent, 'guard: { paths: [d], ignore: [c] }')
  expect(policy.guard).toEqual({ enabled: true, paths: ['a', 'd'], ignore: ['c'] })
  expect(policy.scopes[0]?.waive).toEqual(['guard', 'body'])
  expect(policyWarnings(policy)).toEqual([])
})

test('where the parent has no guard, the child sets its own', () => {
  const policy = under(
    'guard: { enabled: false }',
    `guard: { enabled: true, ignore: [a] }\n${WAIVER}`,
  )
  expect(policy.guard).toEqual({ enabled: true, paths: [], ignore: ['a'] })
  expect(policy.scopes[0]?.waive).toContain('guard')
})
