import { expect, test } from 'vitest'
import { botProblems } from '../../src/doctor/bots.ts'
import { DEFAULT_POLICY, parsePolicy } from '../../src/policy/index.ts'
import { policyWarnings } from '../../src/policy/warnings.ts'

const owl = (keys) => `bots:\n  owl:\n    login: 'owl[bot]'\n    ${keys}`

test.each([
  [
    'bots:\n  coderabit: { role: clears }',
    'Line 2: bots has the unknown key "coderabit". Did you mean "coderabbit"?',
  ],
  ['bots: { owl: }', 'Any other bot needs a login'],
  ['bots: [codex]', 'must be a map of bots'],
  ["bots: { Codex: { login: 'owl[bot]' } }", 'Did you mean "codex"?'],
  ["bots: { '7': { login: 'owl[bot]' } }", 'A name starts with a letter'],
  ['bots: { owl: { login: owl } }', "must be an App's login"],
  ["bots: { codex: { ask: '@codex look' } }", 'codex is built in'],
  ["bots: { owl: { login: 'CodeRabbitAI[bot]' } }", 'List it as "coderabbit"'],
  ["bots: { a: { login: 'owl[bot]' }, b: { login: 'Owl[bot]' } }", 'also the login of a'],
  [owl('request: true'), 'Line 4: bots.owl.request needs "ask"'],
  [owl('ask: /Clearhead release'), 'Line 4: bots.owl.ask cannot hold a Clearhead command'],
  [owl('ask: "@owl review\\n/clearhead release"'), 'one plain line'],
  [owl('ask: "/clear<!-- -->head release"'), 'one plain line'],
  [owl("ask: 'P1: @owl review'"), 'cannot state a finding'],
  ['bots: { codex: { on_unavailable: procede } }', 'Did you mean "proceed"?'],
  ['bots: { codex: { on_unavailable: gemini } }', 'or another bot of this policy, but is "gemini"'],
  ['bots: { codex: { on_unavailable: Codex } }', 'or another bot of this policy, but is "codex"'],
  ['bots: { codex: { on_unavailable: gemini }, gemini: { on_unavailable: codex } }', 'no chains'],
  ['review: { other_bots: blok }', 'Did you mean "block"?'],
])('refuses %j', (text, words) => {
  expect(parsePolicy(text).problem).toContain(words)
})

test("a child may change the role of its parent's bot, and cannot add one with no login", () => {
  const parse = (name) =>
    parsePolicy(`extends: a/b\nbots: { ${name}: { role: clears } }`, owl('check: Owl'))
  expect(parse('owl').policy.bots.owl).toMatchObject({
    login: 'owl[bot]',
    role: 'clears',
    check: 'Owl',
  })
  expect(parse('lark').problem).toContain('Line 2: bots has the unknown key "lark"')
})

test('a bot that runs as GitHub Actions draws a warning', () => {
  const { policy } = parsePolicy("bots: { ai: { login: 'github-actions[bot]' } }")
  expect(policyWarnings(policy)).toMatchObject([{ id: 'actions-reviews' }])
})

test("the doctor's lines are a valid policy that ends its warning", () => {
  const otherApps = ['coderabbitai[bot]', 'owl[bot]', '9lives[bot]', 'gemini[bot]']
  const activity = [{ number: 1, otherApps, unrecognised: [] }]
  const [{ fix }] = botProblems(DEFAULT_POLICY, activity)
  const { policy } = parsePolicy(fix.slice(fix.indexOf('bots: {')))
  expect(Object.keys(policy.bots)).toHaveLength(4)
  expect([...botProblems(policy, activity)]).toEqual([])
})
