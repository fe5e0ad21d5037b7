import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DEFAULT_POLICY, parsePolicy } from '../../src/policy/index.ts'
import { TEMPLATES } from '../../src/policy/templates.ts'
import { decodePolicy } from '../../src/receipts/decode.ts'

const policyOf = (text) => structuredClone(parsePolicy(text).policy)

/** No value in it is the default, so that a value which was wrongly replaced shows. */
const CUSTOM = `
ci: { required: [a], allow_none: true, reporters: [jenkins], trust_draft_skips: true }
review: { reviewers: [rita], approvals: 0, outsiders_need_person: false }
authority: { allow_author: true, apps: ['mergify[bot]'] }
labels: { block: [] }
merge: { rules: [], settle_seconds: 0 }`

test.each([
  ['ci', 'reporters', []],
  ['ci', 'trust_draft_skips', false],
  ['review', 'outsiders_need_person', true],
  ['authority', 'apps', []],
])('a policy stored without %s.%s gains %j', (section, key, value) => {
  const stored = policyOf(CUSTOM)
  delete stored[section][key]
  expect(decodePolicy(stored)[section][key]).toEqual(value)
})

test.each(Object.entries({ ...TEMPLATES, CUSTOM }))('the %s policy needs no upgrade', (_, text) => {
  expect(decodePolicy(policyOf(text))).toStrictEqual(policyOf(text))
})

test("a stored bot gains a bot's defaults, and no bot is added", () => {
  const { bots } = decodePolicy({ ...DEFAULT_POLICY, bots: { gemini: { role: 'advises' } } })
  expect(bots).toStrictEqual(policyOf('bots: { gemini: { role: advises } }').bots)
})

test('an upgrade fills exactly what is missing, and leaves its input alone', () => {
  const keys = ['ci', 'review', 'authority', 'labels', 'merge'].flatMap((section) =>
    Object.keys(DEFAULT_POLICY[section]).map((key) => [section, key]),
  )
  fc.assert(
    fc.property(fc.subarray(keys), (missing) => {
      const [stored, expected] = [policyOf(CUSTOM), policyOf(CUSTOM)]
      for (const [section, key] of missing) {
        delete stored[section][key]
        expected[section][key] = DEFAULT_POLICY[section][key]
      }
      const before = structuredClone(stored)
      expect(decodePolicy(stored)).toStrictEqual(expected)
      expect(stored).toStrictEqual(before)
    }),
    { seed: 5 },
  )
})
